"""Cells as labels, numbers and dates."""
