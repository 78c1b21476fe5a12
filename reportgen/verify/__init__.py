"""Recompute a report from its inputs and compare. The report itself is never trusted."""
