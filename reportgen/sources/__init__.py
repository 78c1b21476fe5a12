"""A file, a DataFrame or a query in; a table of Arrow columns out."""
