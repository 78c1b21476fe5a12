"""The checks, by subject. The report lists them in the order of these imports."""

from reportgen.review.checks import data, skill, soundness, subgroups

# isort: split
from reportgen.review.checks import nightly

__all__ = ["data", "nightly", "skill", "soundness", "subgroups"]
