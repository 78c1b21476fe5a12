"""The whole audit as one frozen, versioned value. It holds aggregates only."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from reportgen.results.about import About
from reportgen.results.baseline import Baseline
from reportgen.results.data import DataSummary
from reportgen.results.estimate import Frozen
from reportgen.results.fingerprint import Fingerprint
from reportgen.results.gates import Gate, Requirement
from reportgen.results.history import History
from reportgen.results.performance import ModelResults
from reportgen.results.probes import Probes
from reportgen.results.review import Check, Finding
from reportgen.results.split import Split

RESULTS_FILE = "results.json"


class Provenance(Frozen):
    created: datetime
    """The only clock in a report, in UTC."""
    seed: int
    resamples: int
    settings: dict[str, JsonValue]
    """Those that differ from the defaults, with whatever is private withheld."""
    versions: dict[str, str]
    build: str | None = None
    """A digest of reportgen's own code and templates."""


class Results(Frozen):
    schema_version: Literal[2] = 2
    verdict: Literal["pass", "fail", "ungated"] = "ungated"
    findings: tuple[Finding, ...] = ()
    """Worst first; accepted ones last."""
    checks: tuple[Check, ...] = ()
    gates: tuple[Gate, ...] = ()
    """In the order given."""
    title: str
    about: About | None = None
    paper: Literal["A4", "Letter"] = "A4"
    data: DataSummary
    split: Split
    test_shares: tuple[float, ...]
    """Each class's share of the test rows, weighted if there are weights."""
    test_effective_rows: tuple[float, ...]
    """The independent rows that each class's test rows are worth; with entities, at the least."""
    test_entities: tuple[int, ...] = ()
    """With a group column, how many entities have test rows of each class."""
    prevalence_in_use: float | None = None
    is_risk_model: bool = False
    """Whether the report leads with ranking and calibration, as an assumed 0.5 flags too few."""
    headline: tuple[str, ...]
    """The metrics of page one."""
    models: tuple[ModelResults, ...] = Field(min_length=1)
    """The first is the one under audit."""
    probes: Probes = Probes()
    requirements: tuple[Requirement, ...] = ()
    """What each of `gates` is judged on."""
    accepted: dict[str, str] = {}
    """The reason for accepting a finding, by its id."""
    fingerprint: Fingerprint | None = None
    baseline: Baseline | None = None
    history: History | None = None
    interval_methods: dict[str, str | None]
    """For every metric that the results hold."""
    provenance: Provenance


def to_json(results: Results) -> bytes:
    return f"{results.model_dump_json()}\n".encode()
