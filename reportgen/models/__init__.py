"""Estimators, saved models, splits and fitting: the only importer of scikit-learn."""
