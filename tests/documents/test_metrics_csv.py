"""metrics.csv: one figure per row, safe to open in a spreadsheet."""

import csv
import io

import pytest

from reportgen.documents.metrics_csv import metric_rows, to_csv


def rows(results):
    return list(csv.DictReader(io.StringIO(to_csv(results), newline="")))


def test_the_header_is_fixed(documents):
    header = to_csv(documents.results("labels")).partition("\n")[0]
    assert header == "model,sample,class,slice,threshold,metric,value,low,high,n"


def test_no_two_rows_share_their_coordinates(documents, any_case):
    places = [row[:6] for row in metric_rows(documents.results(any_case))]
    assert len(set(places)) == len(places)


def test_values_keep_their_full_precision(documents):
    results = documents.results("trained")
    model = results.models[0]
    areas = {r["sample"]: float(r["value"]) for r in rows(results) if r["metric"] == "roc_auc"}
    samples = {"test": model.test, "train": model.train, "cv": model.cv.mean}
    assert areas == {sample: figures["roc_auc"].value for sample, figures in samples.items()}


def test_an_undefined_value_is_empty(documents):
    recalls = [row for row in rows(documents.results("one class")) if row["metric"] == "recall"]
    assert {row["value"] + row["low"] + row["high"] for row in recalls} == {""}


@pytest.mark.parametrize(
    ("case", "cells"),
    [
        ("scores", {"slice": "region=North", "metric": "recall"}),
        ("scores", {"slice": "region", "metric": "demographic_parity_ratio"}),
        ("scores", {"threshold": "0.3", "metric": "tp"}),
        ("scores", {"metric": "precision_at_prevalence", "slice": "", "threshold": ""}),
        ("scores", {"metric": "observed_expected_at_prevalence", "slice": "region=North"}),
        ("risk model", {"sample": "development", "metric": "gini", "model": "score"}),
        ("risk model", {"sample": "recalibrated", "metric": "brier", "model": "score"}),
        ("3 classes", {"class": "kind 2", "metric": "f1"}),
        ("2 models", {"model": "model 1", "metric": "roc_auc_difference"}),
    ],
)
def test_each_breakdown_has_its_row(documents, case, cells):
    assert sum(cells.items() <= row.items() for row in rows(documents.results(case))) == 1


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("@risk", "'@risk"),
        ("-inf", "'-inf"),
        ("+A1", "'+A1"),
        ("-1", "-1"),
        ("two\rlines", "two\rlines"),
        ('a "b",\nc', 'a "b",\nc'),
    ],
)
def test_names_stay_text(documents, name, cell):
    results = documents.results("labels")
    model = results.models[0]
    renamed = model.model_copy(update={"info": model.info.model_copy(update={"name": name})})
    assert {row["model"] for row in rows(results.model_copy(update={"models": (renamed,)}))} == {
        cell
    }
