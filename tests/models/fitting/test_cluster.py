"""Fits on a real Dask scheduler and workers, all on loopback."""

import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import reportgen

distributed = pytest.importorskip("distributed")
DASK = Path(sys.executable).with_name("dask")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def cluster(workers):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    lines = [[DASK, "scheduler", "--port", str(port), *local]]
    lines += [[DASK, "worker", address, "--nthreads", "2", "--no-nanny", *local]] * workers
    processes = [subprocess.Popen(line, **QUIET) for line in lines]
    try:
        with distributed.Client(address, timeout=90, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def table():
    points, label = make_classification(300, 6, flip_y=0.1, random_state=0)
    return pd.DataFrame(points, columns=list("abcdef")).assign(label=label)


def deadly(marker):
    """A model whose third fit kills the process that runs it, once."""

    class Deadly(LogisticRegression):
        def fit(self, X, y):
            import os
            import signal

            with marker.open("a") as fits:
                fits.write(".")
                fits.flush()
                if fits.tell() == 3:
                    os.kill(os.getpid(), signal.SIGKILL)
            return super().fit(X, y)

    return Deadly()


def test_a_cluster_gives_the_local_figures_even_if_a_worker_dies(table, tmp_path):
    liblinear = LogisticRegression(solver="liblinear", dual=True, max_iter=50_000)
    models = {"plain": "logistic", "liblinear": liblinear}
    settings = {"target": "label", "folds": 5, "repeats": 2, "learning_curve": True}
    with cluster(workers=2) as (address, workers):
        remote = reportgen.audit(table, models=models, cluster=address, **settings)
        survived = reportgen.audit(
            table, models={"m": deadly(tmp_path / "fits")}, cluster=address, **settings
        )
        assert sorted(worker.poll() is None for worker in workers) == [False, True]

    assert remote.models == reportgen.audit(table, models=models, **settings).models
    assert "127.0.0.1" not in remote.model_dump_json()
    local = reportgen.audit(table, models={"m": LogisticRegression()}, **settings)
    pd.testing.assert_frame_equal(survived.metrics, local.metrics, check_exact=True)


def test_an_audit_ends_when_the_last_worker_has_died(table, tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.models.fitting.cluster.RESTART_PATIENCE", 1)
    models = {"m": deadly(tmp_path / "fits")}
    with cluster(workers=1) as (address, _), pytest.raises(reportgen.InputError, match="has gone"):
        reportgen.audit(table, target="label", models=models, cluster=address)


def test_an_unreachable_or_empty_cluster_is_named(table, monkeypatch):
    monkeypatch.setattr("reportgen.models.fitting.cluster.PATIENCE", 1)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(reportgen.InputError, match=f"No Dask scheduler answers at {address}"):
        reportgen.audit(table, target="label", cluster=address)
    with (
        cluster(workers=0) as (address, _),
        pytest.raises(reportgen.InputError, match="no workers"),
    ):
        reportgen.audit(table, target="label", cluster=address)


@pytest.fixture(scope="module")
def address():
    with cluster(workers=1) as (address, _):
        yield address


@pytest.mark.parametrize("module", ["sklearn", "scipy"])
def test_a_worker_with_another_version_is_refused(module, address, table, monkeypatch):
    monkeypatch.setattr(f"{module}.__version__", "99.0")
    with pytest.raises(reportgen.InputError, match=rf"needs {module} 99\.0"):
        reportgen.audit(table, target="label", cluster=address)


def test_a_worker_without_the_models_code_is_named(address, table, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nclass Local(GaussianNB): pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    model = import_module("only_here").Local()
    with pytest.raises(reportgen.InputError, match=r"lacks the model's code.*only_here"):
        reportgen.audit(table, target="label", models={"m": model}, cluster=address)


def test_a_model_that_cannot_travel_is_refused(address, table):
    lock = threading.Lock()

    class Locked(LogisticRegression):
        def fit(self, X, y):
            with lock:
                return super().fit(X, y)

    with pytest.raises(reportgen.InputError, match="cannot be sent to the cluster"):
        reportgen.audit(table, target="label", models={"m": Locked()}, cluster=address)


def test_a_fit_that_fails_on_a_worker_is_named(address, table):
    model = LogisticRegression(solver="lbfgs", dual=True)
    with pytest.raises(reportgen.InputError, match='"m" failed in the hold-out fit'):
        reportgen.audit(table, target="label", models={"m": model}, cluster=address)
