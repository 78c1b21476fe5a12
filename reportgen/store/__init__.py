"""The output folder and the history."""
