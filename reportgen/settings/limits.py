"""The sizes past which an audit is refused."""

CLASSES = 2_000
COLUMNS = 20_000
MODELS = 100
FOLDS = 1_000
"""Folds times repeats."""
SLICES = 5_000
"""Over all slice columns."""
THRESHOLDS = 100
COUNTED_ROWS = 1e15
"""Beyond this, floating point can no longer count every row."""
WEIGHT = 1e50
"""And its reciprocal, so that squares of sums of weights stay finite."""
