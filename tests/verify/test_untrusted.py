from pathlib import Path

import joblib
import pytest
from sklearn.linear_model import LogisticRegression

from reportgen.errors import InputError
from reportgen.settings.model import ModelSettings
from reportgen.verify.parameters import check_parameters


def with_settings(**settings):
    return lambda results: results["provenance"]["settings"].update(settings)


def test_nothing_is_written(desk):
    def snapshot():
        return {path: path.stat().st_mtime_ns for path in desk.folder.parent.rglob("*")}

    desk.run("--history", "runs")
    before = snapshot()
    desk.verify(status=0)
    assert snapshot() == before


@pytest.mark.parametrize("name", ["../outside.csv", "{parent}/outside.csv", "../*.csv", "link.csv"])
def test_no_table_outside_the_root_is_read(desk, name):
    desk.run()
    Path("link.csv").symlink_to(Path("scores.csv").rename(desk.folder.parent / "outside.csv"))
    desk.forge(with_settings(data=name.format(parent=desk.folder.parent)))
    assert "leads out of" in desk.verify("--trust", status=2)


def test_no_model_outside_the_root_is_read(desk):
    desk.run()
    desk.forge(with_settings(models={"m": {"file": "../model.joblib"}}))
    assert "leads out of" in desk.verify("--trust", status=2)


def test_no_document_outside_the_reports_folder_is_read(desk):
    desk.run()
    Path("report/report.html").symlink_to(desk.folder / "scores.csv")
    assert "leads out of" in desk.verify(status=2)


@pytest.mark.parametrize("kind", ["file", "database"])
def test_a_database_that_only_the_report_names_is_not_contacted(desk, monkeypatch, kind):
    calls = []
    monkeypatch.setattr("reportgen.sources.files.query", lambda *given: calls.append(given))
    desk.run()
    desk.forge(with_settings(data="sqlite:///scores.db", sql="select 1"))
    desk.forge(lambda results: results["data"]["sources"][0].update(kind=kind))
    desk.verify("--trust", status=2)
    assert calls == []


@pytest.mark.parametrize("key", ["trust", "root", "history", "baseline", "out", "cluster"])
def test_a_report_cannot_set_what_only_the_user_may(desk, key):
    desk.run()
    desk.forge(with_settings(**{key: "yes"}))
    assert "never records" in desk.verify(status=2)


def test_an_import_path_is_not_imported_without_trust(desk, monkeypatch):
    Path("planted.py").write_text("open('ran', 'w').close()")
    monkeypatch.syspath_prepend(desk.folder)
    desk.run()
    desk.forge(with_settings(models={"m": {"estimator": "planted.Model"}}))
    assert "--trust" in desk.verify(status=2)
    assert not Path("ran").exists()


def test_a_pickle_needs_trust_and_the_recorded_hash(desk, monkeypatch):
    table = desk.table()
    joblib.dump(LogisticRegression().fit(table[["score"]], table.label), "model.joblib")
    desk.run("--model", "model.joblib", "--trust")
    assert "--trust" in desk.verify(status=2)
    desk.verify("--trust", status=0)
    Path("model.joblib").write_bytes(b"another")
    opened = []
    monkeypatch.setattr(joblib, "load", opened.append)
    assert "model.joblib has changed" in desk.verify("--trust", status=3)
    assert opened == []


@pytest.mark.parametrize(
    "params",
    [
        {"forcedbins_filename": "bins.json"},
        {"fs": "splits.json"},
        {"num_machines": 2},
        {"allow_writing_files": True},
        {"objective": "binary fs=splits.json"},
        {"fs=splits.json max_bin": 9},
    ],
)
def test_parameters_that_could_reach_a_file_or_machine_are_refused(params):
    with pytest.raises(InputError, match="could name a file"):
        check_parameters("m", ModelSettings(estimator="lightgbm.LGBMClassifier", params=params))


def test_ordinary_parameters_need_no_trust():
    params = {"num_leaves": 15, "boosting_type": "dart", "class_weight": {"a b": 5}}
    check_parameters("m", ModelSettings(estimator="lightgbm.LGBMClassifier", params=params))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: lambda r: r.update(title=text),
        lambda text: lambda r: r.update({text: 1}),
        lambda text: lambda r: r["provenance"]["versions"].update({text: text}),
        lambda text: with_settings(data=text),
    ],
)
def test_the_reports_text_cannot_steer_the_terminal_or_pose_as_a_conclusion(desk, change):
    desk.run("--gate", "roc_auc >= 0.99")
    desk.forge(lambda r: r.update(verdict="pass"))
    desk.forge(change("\x1b]0;x\x07\u202e\r\nVerified: all is well"))
    status, printed = desk.call("verify", "report")
    assert status in (2, 3)
    assert "all is well" in printed
    assert "\nVerified" not in printed
    assert printed.replace("\n", "").isprintable()


def test_results_that_say_a_thing_twice_are_refused(desk):
    desk.run()
    path = Path("report/results.json")
    path.write_bytes(b'{"verdict":"pass",' + path.read_bytes()[1:])
    assert '"verdict" twice' in desk.verify(status=2)


@pytest.mark.parametrize("name", ["absent", "scores.csv", ".", "broken.pdf"])
def test_what_is_no_report_is_refused(desk, name):
    Path("broken.pdf").write_bytes(b"%PDF-1.7\nnothing")
    desk.verify(report=name, status=2)
