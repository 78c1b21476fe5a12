"""What the checks that judge each slice have in common."""

import math
from collections import Counter
from collections.abc import Sequence

from reportgen.checks.check import ONE_CLASS, BySlice, Found, Inconclusive, NotRun
from reportgen.results.audit import Results
from reportgen.results.probes import Slice
from reportgen.results.review import Parts
from reportgen.stats.tolerance import Weighed
from reportgen.wording.numbers import counted

Named = tuple[str, Slice]
"""With words such as "region is North"."""


def compared_slices(results: Results) -> list[Named] | NotRun:
    slicings = results.models[0].slices
    if not slicings:
        return NotRun("no slice column was given")
    if max(results.test_shares) == 1:
        return ONE_CLASS
    return [
        (f"{slicing.column} is {part.value}", part)
        for slicing in slicings
        if len(slicing.shown) > 1
        for part in slicing.shown
    ] or NotRun("no slice column has two slices to compare")


def by_slice(weighed: Sequence[Weighed], outcome: Found | str) -> BySlice:
    """Where nothing is found, `outcome` is a clause on the most doubtful slice."""
    counts = Counter(each.status for each in weighed)
    unsettled = counts["inconclusive"]
    parts = Parts(passed=counts["passed"], found=counts["found"], inconclusive=unsettled)
    if isinstance(outcome, Found):
        return BySlice(outcome, parts)
    if not unsettled:
        return BySlice(None, parts)
    # For half of them. The smallest slice would decide for all, by a number out of all reach.
    times = sorted(each.times or math.inf for each in weighed if each.status == "inconclusive")
    tally = f"{unsettled:,} of {counted(len(weighed), 'slice')} {'is' if unsettled == 1 else 'are'}"
    return BySlice(
        Inconclusive(f"{tally} inconclusive: {outcome}", times[(unsettled - 1) // 2]), parts
    )
