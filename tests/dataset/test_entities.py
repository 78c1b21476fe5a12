"""Ids: those that repeat are entities, and the rest recognise another run's rows."""

import numpy as np
import pandas as pd
import pytest

import reportgen


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    risk = 1 / (1 + np.exp(-2 * rng.normal(size=300)))
    return pd.DataFrame({"y": (rng.random(300) < risk).astype(int), "s": risk})


def audit(table, **settings):
    return reportgen.audit(table, target="y", **{"scores": "s", **settings})


def width(results):
    area = results.models[0].test["roc_auc"]
    return area.high - area.low


def findings(results):
    return {found.id: found for found in results.findings}


def copied(table, name, times=4):
    return pd.concat([table.assign(**{name: 7 * table.index + 1000})] * times, ignore_index=True)


@pytest.mark.parametrize(
    ("name", "settings"), [("id", {}), ("Patient ID", {}), ("case", {"id": "case"})]
)
def test_copies_of_a_row_do_not_narrow_its_interval(table, name, settings):
    results = audit(copied(table, name), **settings)
    assert width(results) == pytest.approx(width(audit(table)), rel=0.03)
    assert (results.data.roles["group"], results.data.entities) == (name, 300)
    assert "taken as the group" in " ".join(results.data.notes)


def test_drop_overrides_that_and_leaves_the_warning(table):
    results = audit(copied(table, "id"), drop="id")
    assert width(results) == pytest.approx(width(audit(table)) / 2, rel=0.03)
    assert "repeated_entities" in findings(results)


@pytest.mark.parametrize("name", ["rowIndex", "case_id", "Unnamed: 0"])
def test_any_other_repeated_key_is_a_warning(table, name):
    results = audit(copied(table, name))
    assert "group" not in results.data.roles
    assert name in findings(results)["repeated_entities"].title


def test_an_id_of_few_values_or_of_shops_is_left_alone(table):
    results = audit(pd.concat([table] * 4).assign(id=[1, 2] * 600, shop_id=np.arange(1200) % 30))
    assert "group" not in results.data.roles
    assert "repeated_entities" not in findings(results)


def test_two_repeated_ids_are_a_question(table):
    both = copied(table, "id").assign(patient_id=lambda rows: rows.id // 21)
    with pytest.raises(reportgen.InputError, match=r'"id" and "patient_id".*group'):
        audit(both)


def test_ids_that_start_again_in_each_file_do_not_repeat(table, tmp_path):
    for name in "ab":
        table.assign(id=table.index).to_csv(tmp_path / f"{name}.csv", index=False)
    assert "group" not in audit(tmp_path / "*.csv").data.roles


def test_a_row_without_an_id_is_kept_as_its_own_entity(table):
    rows = copied(table, "id", 2).astype({"id": object})
    rows.loc[:9, "id"] = [None] * 5 + ["NA"] * 5
    data = audit(rows).data
    assert (data.rows_used, data.entities) == (600, 310)


def test_a_repeated_id_is_not_learnt_from_and_stays_on_one_side(table):
    results = audit(copied(table, "id", 2), scores=(), folds=0)
    assert [feature.name for feature in results.data.features] == ["s"]
    assert results.split.shared_entities == 0


def test_the_id_is_only_in_the_file_of_rows(table, tmp_path):
    keyed = table.assign(case=[f"=K{number}Z" for number in table.index])
    audit(keyed, id="case", scores=(), folds=0, out=tmp_path, formats="html,predictions")
    rows = pd.read_csv(tmp_path / "predictions.csv")
    assert rows.id.tolist() == [f"'=K{row - 1}Z" for row in rows.row]
    for name in ("report.html", "results.json", "metrics.csv"):
        assert "=K" not in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize("ids", [range(300), [f"k{number}" for number in range(300)]])
def test_the_baselines_rows_are_recognised_in_another_order(table, ids, tmp_path):
    table["id"] = ids
    audit(table).save(tmp_path, "md")
    worse = table.assign(s=(table.s + 0.3 * np.sin(table.index)).clip(0, 1)).sample(frac=1)
    results = audit(worse, baseline=tmp_path, gates="roc_auc.change.high >= 0")
    assert (results.baseline.overlap, results.verdict) == ("same_rows", "fail")


def test_numbered_rows_with_sorted_labels_are_not_taken_for_the_same(table, tmp_path):
    table = table.sort_values("y").assign(id=range(300))
    audit(table).save(tmp_path, "md")
    assert audit(table.assign(s=table.s**2), baseline=tmp_path).baseline.overlap == "independent"


def test_a_few_large_groups_are_counted_and_not_called_rows(table):
    regions = pd.concat([table] * 10, ignore_index=True).assign(region=lambda rows: rows.index % 16)
    message = findings(audit(regions, group="region"))["small_sample"].message
    assert 'come from 16 values of "region"' in message
    assert "independent row" not in message
