"""A report gets forwarded, so nothing private may reach a document, the terminal or an error."""

import io
import os
import sqlite3
from contextlib import closing

import joblib
import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.linear_model import LogisticRegression

SECRETS = ("hunter2", "PATIENT-7", "private-home")


@pytest.fixture
def home(tmp_path):
    """A folder outside the audit's own, with a table, a database and a model."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1200, 2)), columns=["a", "b"])
    table["who"] = [f"PATIENT-7{number % 40}" for number in range(len(table))]
    flipped = table.who == "PATIENT-71"
    table["label"] = ((table.a + rng.normal(size=len(table)) > 0) ^ flipped).astype(int)
    folder = tmp_path / "private-home"
    folder.mkdir()
    table.to_csv(folder / "rows.csv", index=False)
    with closing(sqlite3.connect(folder / "rows.db")) as connection:
        table.to_sql("rows", connection, index=False)
    joblib.dump(LogisticRegression().fit(table[["a", "b"]], table.label), folder / "m.joblib")
    (tmp_path / "job").mkdir()
    return folder


def everything_in(folder):
    texts = []
    for path in (path for path in folder.rglob("*") if path.is_file()):
        texts.append(path.read_bytes().decode(errors="replace"))
        if path.suffix == ".pdf":
            pdf = PdfReader(io.BytesIO(path.read_bytes()))
            texts += [page.extract_text() for page in pdf.pages]
            texts += [str(pdf.metadata), pdf.attachments["results.json"][0].decode()]
    return "\n".join(texts)


@pytest.mark.parametrize(
    "flags",
    [
        "sqlite:///{home}/rows.db|--sql|select * from rows where 'hunter2' != ''|--format|html,pdf",
        "{home}/rows.csv|--train|{home}/rows.csv|--model|{home}/m.joblib|--trust",
        "../private-home/row*.csv|--feature|a|--feature|who|--format|html,md,junit,svg,predictions",
    ],
    ids=["query", "saved model", "glob"],
)
def test_no_secret_reaches_an_output(command, home, flags, monkeypatch):
    monkeypatch.chdir(home.parent / "job")
    common = ["--target", "label", "--group", "who", "--keep", "who != PATIENT-73", "--folds", "2"]
    common += ["--history", "runs", "--gate", "roc_auc >= 0.5", "--format", "html"]
    done = command("run", *flags.format(home=home).split("|"), *common)
    assert done.status == 0, done.err
    written = everything_in(home.parent / "job") + done.out + done.err
    assert "ROC AUC" in written
    assert [secret for secret in (*SECRETS, str(home.parent)) if secret in written] == []


def test_ids_that_are_learnt_from_without_a_group_are_not_named(command, home, tmp_path):
    flags = "--target", "label", "--folds", "0", "--format", "html", "--out", tmp_path / "job"
    assert command("run", home / "rows.csv", *flags).status == 0
    written = everything_in(tmp_path / "job")
    assert "who = (withheld)" in written
    assert "PATIENT-7" not in written


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("rows.csv|--group|who|--keep|who == PATIENT-7", "No rows"),
        ("rows.csv|--group|who|--keep|who > PATIENT-7", "compares numbers"),
        ("rows.csv|--group|who|--weight|who", "cannot also hold weights"),
        ("sqlite:///rows.db|--sql|select * from rows where who 'PATIENT-7'", "syntax error"),
        ("sqlite:///rows.db|--sql|select *, who as user_id from rows|--slice|user_id", "people"),
    ],
)
def test_no_id_reaches_an_error(command, home, monkeypatch, flags, said):
    monkeypatch.chdir(home)
    done = command("run", *flags.split("|"), "--target", "label")
    assert done.status == 2
    assert said in done.err
    assert "PATIENT-7" not in done.err


def test_a_run_from_above_the_home_folder_records_no_path_through_it(command, home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.chdir(home.parent)
    flags = "--target", "label", "--score", "a", "--format", "html", "--out", "job"
    assert command("run", "private-home/rows.csv", *flags).status == 0
    assert "private-home" not in everything_in(home.parent / "job")


def test_a_credential_among_parameters_is_withheld_and_verify_takes_it_from_the_audit_file(
    command, home, monkeypatch
):
    monkeypatch.chdir(home)
    monkeypatch.syspath_prepend(home)
    (home / "hosted_model.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Hosted(GaussianNB):\n"
        "    def __init__(self, api_key=None):\n"
        "        assert api_key == 'hunter2'\n"
        "        super().__init__()\n"
        "        self.api_key = api_key\n"
    )
    (home / "audit.toml").write_text(
        'data = "rows.csv"\ntarget = "label"\nfeatures = ["a"]\nfolds = 0\nformats = ["html"]\n'
        '[models.m]\nestimator = "hosted_model.Hosted"\nparams = { api_key = "hunter2" }\n'
    )
    assert command("run", "audit.toml", "--trust").status == 0
    assert "hunter2" not in everything_in(home / "report")
    assert command("verify", "report", "--audit", "audit.toml", "--trust").status == 0


def test_a_path_among_a_models_parameters_is_not_recorded(command, home, monkeypatch):
    path = f"{home}/Ann O'Private/m.txt"
    monkeypatch.chdir(home.parent / "job")
    (home.parent / "job" / "audit.toml").write_text(
        f'data = "{home}/rows.csv"\ntarget = "label"\nfeatures = ["a"]\nfolds = 0\n[models.m]\n'
        f'estimator = "lightgbm.LGBMClassifier"\nparams = {{ output_model = "{path}" }}\n'
    )
    assert command("run", "audit.toml", "--format", "html").status == 0
    assert "private" not in everything_in(home.parent / "job" / "report").lower()


@pytest.mark.parametrize(
    "url",
    [
        "nosuchdatabase://me:hunter2@127.0.0.1/db",
        "postgresql://me:hunter2@127.0.0.1:notaport/db",
        "postgresql+nosuchdriver://me:hunter2@127.0.0.1/db?password=hunter2",
        "postgresql:/me:hunter2@127.0.0.1/db",
    ],
)
@pytest.mark.parametrize("query", [[], ["--sql", "select 1"]])
def test_no_password_reaches_an_error(command, url, query):
    done = command("run", url, "--target", "label", *query)
    assert done.status == 2
    assert "hunter2" not in done.out + done.err


@pytest.mark.parametrize(
    "url", ["postgresql://me:hunter2@127.0.0.1/db", "mssql://127.0.0.1/db?user=me&PWD=hunter2"]
)
@pytest.mark.parametrize("place", [[], ["run", "rows.csv"], ["verify"], ["render"], ["schedule"]])
def test_a_url_in_the_wrong_place_is_not_repeated_with_its_password(command, url, place):
    done = command(*place, url)
    assert done.status == 2
    assert "hunter2" not in done.out + done.err


def test_an_unexpected_failure_shows_where_and_quotes_nothing(command, monkeypatch):
    def fail(*given, **options):
        raise KeyError(SECRETS)

    monkeypatch.setattr("reportgen.pipeline.load", fail)
    done = command("run", "rows.csv", "--target", "label")
    assert done.status == 1
    assert "reportgen.pipeline, line" in done.err
    assert "KeyError" in done.err
    assert [secret for secret in (*SECRETS, os.sep) if secret in done.err] == []


def test_the_home_folder_is_in_no_file_and_no_message(command, home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    (home / "house").mkdir()
    (home / "house/summary.md").write_text("{{ results.verdict }}")
    (home / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    paths = {"data": "rows.csv", "models.m": "m.joblib", "about.logo": "logo.svg"}
    paths |= {"template": "house", "out": "made/report", "history": "made/runs"}
    audit = home.parent / "job" / "audit.toml"
    audit.write_text("".join(f'{key} = "{home / name}"\n' for key, name in paths.items()))
    flags = "--trust", "--target", "label", "--format", "html,md", "--gate", "roc_auc > 0.99"
    failed = command("run", audit, *flags)
    (home / "rows.csv").unlink()
    refused = command("run", audit, *flags)
    assert "See ~/made/report/report.html" in failed.err
    assert "~/rows.csv" in refused.err
    assert home.name not in everything_in(home / "made") + failed.out + failed.err + refused.err


def test_a_home_folder_at_the_root_changes_no_message(command, monkeypatch):
    monkeypatch.setenv("HOME", "/")
    assert "//srv/a.toml cannot be read" in command("run", "//srv/a.toml").err
