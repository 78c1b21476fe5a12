"""A table in; rows with roles, classes and typed columns out."""
