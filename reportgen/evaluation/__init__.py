"""Turn a dataset and a trial into the figures of the results."""
