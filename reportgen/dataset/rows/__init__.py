"""Which rows are audited, and why the others are not."""
