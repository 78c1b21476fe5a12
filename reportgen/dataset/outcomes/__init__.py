"""The classes, and the predictions that come with the table."""
