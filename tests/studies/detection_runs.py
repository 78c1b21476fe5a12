"""Seeded runs of a study, and the lines that count them."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Runs:
    first_seed: int
    scale: float
    only: str
    """A case is run if its name holds this."""

    def of(self, case, count):
        """One generator per run. No two cases share their draws."""
        if self.only not in case:
            return []
        seeds = range(self.first_seed, self.first_seed + max(1, round(count * self.scale)))
        return [np.random.default_rng([zlib.crc32(case.encode()), seed]) for seed in seeds]


def alarms(results):
    return {finding.id for finding in results.findings if finding.severity != "note"}


def entry(results, name):
    return next(check for check in results.checks if check.id == name)


def report(line, hits, detail=""):
    if len(hits):
        print(
            f"{line:62} {int(sum(hits)):4} of {len(hits):4}  {np.mean(hits):6.1%}  {detail}",
            flush=True,
        )
