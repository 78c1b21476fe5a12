"""Slices give no person away: not by name, not by their figures, and not by subtraction."""

import json

import numpy as np
import pandas as pd
import pytest

import reportgen


def table(**sizes):
    ward = np.repeat(list(sizes), list(sizes.values()))
    rng = np.random.default_rng(0)
    risk = rng.random(len(ward)).round(6)
    return pd.DataFrame({"y": (rng.random(len(ward)) < risk).astype(int), "s": risk, "ward": ward})


def audit(rows, **settings):
    return reportgen.audit(rows, target="y", scores="s", **{"slices": "ward", **settings})


def hidden(results):
    return {each.value for each in results.models[0].slices[0].slices if each.hidden}


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ({"a": 5, "b": 40}, set()),
        ({"a": 1, "b": 40, "c": 90}, {"a", "b"}),
        ({"a": 2, "b": 3, "c": 90}, {"a", "b"}),
        ({"a": 4, "b": 90}, {"a", "b"}),
    ],
)
def test_hidden_slices_hold_five_rows_together_and_show_their_size(sizes, expected):
    results = audit(table(**sizes))
    assert hidden(results) == expected
    for name in expected:
        rows = results.metrics.query(f"slice == 'ward={name}'")
        assert rows[["value", "low", "high"]].isna().all(axis=None)
        assert set(rows.n) == {sizes[name]}


def test_entities_count_and_not_their_rows():
    rows = table(a=40, b=60, c=90).assign(who=[1, 2] * 20 + list(range(10, 160)))
    assert hidden(audit(rows, group="who")) == {"a", "b"}


def test_counted_rows_count_in_full():
    assert not hidden(audit(table(a=2, b=40).assign(n=3), count="n"))


def test_the_hidden_slices_are_still_compared_as_one():
    rows = table(a=1, b=400, c=900)
    rows.loc[rows.ward == "b", "s"] = 1 - rows.s
    results = audit(rows)
    pooled = results.models[0].slices[0].pooled
    own = rows[rows.ward != "c"]
    assert pooled.figures["accuracy"].value == pytest.approx(((own.s >= 0.5) == own.y).mean())
    assert "ward is b or a" in next(f.title for f in results.findings if f.id == "slice_gap")


@pytest.mark.parametrize(("score", "verdict"), [(0.987654, "pass"), (0.123456, "fail")])
def test_a_gate_judges_a_hidden_slice_and_tells_only_the_outcome(score, verdict, tmp_path):
    rows = table(a=1, b=40, c=90)
    rows.loc[0, ["y", "s"]] = 1, score
    results = audit(rows, gates=["brier[ward=a] <= 0.5", "accuracy[ward] >= 0.5"])
    assert [gate.status for gate in results.gates] == [f"{verdict}ed"] * 2
    assert (results.gates[0].figure.value, results.gates[0].compared) == (None, None)
    written = "".join(path.read_text("utf-8") for path in results.save(tmp_path, "html,md,junit"))
    assert repr((1 - score) ** 2)[:8] not in written
    assert "Undefined counts" not in written


def test_parity_leaves_a_lone_rows_decision_unknown():
    rows = table(a=1, b=40, c=90)
    rows.loc[0, "s"] = 0.1
    results = audit(rows, gates="demographic_parity_ratio[ward] >= 0.5")
    rates = (rows.s >= 0.5).groupby(rows.ward == "c").mean()
    shown = results.models[0].slices[0].figures["demographic_parity_ratio"].value
    assert shown == pytest.approx(rates.min() / rates.max())
    assert (results.verdict, results.gates[0].figure.value) == ("fail", None)


@pytest.mark.parametrize(
    ("name", "value"),
    [("contact", "p{}@example.org"), ("customer_email", "p{}"), ("Name", "p{}"), ("Phone", "{}")],
)
def test_a_column_that_names_people_is_no_slice(name, value):
    rows = table(a=120).assign(**{name: [value.format(row % 12) for row in range(120)]})
    with pytest.raises(reportgen.InputError, match="identify people") as caught:
        audit(rows, slices=name)
    assert "@" not in str(caught.value)


@pytest.mark.parametrize(("name", "settings"), [("patient", {}), ("who", {"group": "key"})])
def test_a_slice_for_each_person_is_refused(name, settings):
    people = np.arange(300) % 30
    rows = table(a=300).assign(key=people, **{name: [f"Lee {each}" for each in people]})
    with pytest.raises(reportgen.InputError, match=r"people|entities alone"):
        audit(rows, slices=name, **settings)


@pytest.mark.parametrize("name", ["store_id", "product_code", "product_name", "email_domain"])
def test_codes_of_shops_and_products_are_slices(name):
    rows = table(a=300).assign(**{name: [f"S{1001 + row % 30}" for row in range(300)]})
    assert len(audit(rows, slices=name).models[0].slices[0].slices) == 30


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_nothing_tells_which_of_the_hidden_rows_is_a_slices_own(prevalence):
    rows = table(a=2, b=200, c=400, d=500)
    # Every slice is miscalibrated, so that the checks have something to say of each.
    rows["s"] = rows.s**2
    # A limit just under a slice's accuracy lies within its interval.
    accuracy = ((rows.s >= 0.5) == rows.y).groupby(rows.ward).mean()
    gates = ["brier[ward] <= 0.99", "brier[ward=a] <= 0.99"]
    gates += [f"accuracy[ward={name}] >= {accuracy[name] - 0.02:.3f}" for name in "bc"]
    moved = rows.assign(ward=[*["b"] * 200, "a", "a", *rows.ward[202:]])
    first, second = (audit(each, gates=gates, prevalence=prevalence) for each in (rows, moved))
    assert hidden(first) == {"a", "b"}
    assert first.models[0].slices[0].pooled.calibration and first.models[0].calibration.curve
    assert [gate.is_close for gate in first.gates] == [False, False, False, True]
    apart = {"provenance": True, "fingerprint": True, "data": {"sources"}}
    stored = [json.loads(each.model_dump_json(exclude=apart)) for each in (first, second)]
    assert stored[0] == stored[1]
