"""What differs between two audits besides their metrics, and what that does to a comparison."""

from collections.abc import Callable, Iterator
from typing import Literal

from reportgen.results.audit import Results
from reportgen.results.baseline import Difference
from reportgen.results.identity import BALANCE_GAP, shares_by_label, subject_of
from reportgen.wording import numbers
from reportgen.wording.prose import setting

Facts = dict[str, str | None]

LONGEST = 200
MOST_OF_A_KIND = 30
_ROW_SETTINGS = ("keep", "sql", "last", "weight", "test_size")


def obstacles(now: Results, then: Results) -> Iterator[str]:
    """Why the two answer different questions."""
    this, that = subject_of(now), subject_of(then)
    if this.target != that.target:
        yield f'its target is "{that.target}", not "{this.target}"'
    if (this.positive is None) != (that.positive is None):
        yield f"it has {len(then.data.classes):,} classes, not {len(now.data.classes):,}"
    elif this.positive != that.positive:
        yield f'its positive class is "{that.positive}", not "{this.positive}"'


def cautions(now: Results, then: Results) -> Iterator[str]:
    """What could move a metric although the model is no better or worse."""
    this, that = now.models[0], then.models[0]
    if this.info.name != that.info.name:
        yield f'the baseline is of another model, "{that.info.name}"'
    if this.info.score_kind != that.info.score_kind:
        yield "the scores are of another kind"
    if _threshold(now) != _threshold(then):
        yield "the threshold differs, which moves every figure that depends on it"
    shares, earlier = shares_by_label(now), shares_by_label(then)
    if shares.keys() != earlier.keys():
        yield "the classes differ, which moves every average over them"
    elif max(abs(shares[label] - earlier[label]) for label in shares) >= BALANCE_GAP:
        yield "the class balance differs, which moves accuracy, precision and the losses"
    settings = now.provenance.settings, then.provenance.settings
    if changed := [key for key in _ROW_SETTINGS if settings[0].get(key) != settings[1].get(key)]:
        yield f"the rows were chosen or weighed differently ({', '.join(changed)})"


def differences(now: Results, then: Results) -> Iterator[Difference]:
    kinds: dict[Literal["data", "model", "setting", "version"], Callable[[Results], Facts]] = {
        "data": _data,
        "model": _model,
        "setting": _settings,
        "version": lambda results: dict(results.provenance.versions),
    }
    for kind, facts in kinds.items():
        after, before = facts(now), facts(then)
        names = [name for name in after | before if after.get(name) != before.get(name)]
        for name in names[:MOST_OF_A_KIND]:
            yield Difference(
                kind=kind, name=name, before=_cut(before.get(name)), after=_cut(after.get(name))
            )


def _threshold(results: Results) -> float | None:
    point = results.models[0].operating_point
    return None if point is None else point.threshold


def _data(results: Results) -> Facts:
    data, test = results.data, results.split.test
    facts: Facts = {}
    for role, name in (("data", "Table"), ("train", "Training table")):
        sources = [f"{s.name} ({s.sha256[:8]})" for s in data.sources if s.role == role]
        # The last files of a glob are the ones that a night adds.
        more = f"{len(sources) - 1:,} files and " if len(sources) > 2 else ""
        facts[name] = more + ", ".join(sources[-1:] if more else sources) or None
    period = test.period or data.period
    facts |= {
        "Rows used": numbers.count(data.rows_used),
        "Test rows": numbers.count(test.rows),
        "Period": " to ".join(map(numbers.moment, (period.start, period.end))) if period else None,
    }
    if data.is_binary:
        facts[f"Share of {data.classes[1].name}"] = f"{results.test_shares[1]:.1%}"
    else:
        facts["Classes"] = ", ".join(each.name for each in data.classes)
    return facts | {f"Feature {feature.name}": feature.kind for feature in data.features}


def _model(results: Results) -> Facts:
    info, threshold = results.models[0].info, _threshold(results)
    return {
        "Name": info.name,
        "Version": results.about.version if results.about else None,
        "Estimator": info.estimator,
        "File": f"{info.file.name} ({info.file.sha256[:8]})" if info.file else None,
        "Threshold": None if threshold is None else numbers.significant(threshold, 6),
        **{f"Parameter {name}": value for name, value in info.params.items()},
    }


def _settings(results: Results) -> Facts:
    return {
        key: _as_text(value)
        for key, value in results.provenance.settings.items()
        if key not in ("data", "train", "models", "template")
    }


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return setting(value)


def _cut(text: str | None) -> str | None:
    return text if text is None or len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"
