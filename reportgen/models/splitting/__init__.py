"""The hold-out and the folds."""
