"""The checks, by subject."""

from reportgen.review.checks import data, skill, soundness, subgroups

__all__ = ["data", "skill", "soundness", "subgroups"]
