"""The checks, by subject."""

from reportgen.review.checks import data, nightly, skill, soundness, subgroups

__all__ = ["data", "nightly", "skill", "soundness", "subgroups"]
