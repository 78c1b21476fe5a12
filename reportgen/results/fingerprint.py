"""What lets a later run recognise these test rows and predictions, without holding any row."""

from reportgen.results.estimate import Frozen

QUANTILES = tuple(k / 40 for k in range(1, 40))


class Fingerprint(Frozen):
    """Of the test rows and the model under audit."""

    labels: str | None = None
    """A digest of the true labels in their order. None if they are sorted, and so say little."""
    ids: str | None = None
    """A digest of each id with its label, blind to row order. None without a column of ids."""
    rows: str | None = None
    """A digest of labels, features and times, blind to row order. None without the last two."""
    predictions: str
    """A digest of each label with its score and predicted label, blind to row order."""
    score_quantiles: tuple[float, ...] = ()
    """At `QUANTILES`. With more than two classes, of each row's highest score."""
