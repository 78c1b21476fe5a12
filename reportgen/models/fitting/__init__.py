"""Fit estimators, on local workers or a cluster."""
