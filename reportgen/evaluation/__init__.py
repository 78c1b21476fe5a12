"""Turn a dataset and an experiment into the metrics of the results."""
