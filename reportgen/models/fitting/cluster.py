"""Send fits to an existing Dask cluster."""

import logging
import operator
import pickle
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from reportgen.errors import InputError, missing_extra
from reportgen.logs import logging_from
from reportgen.models.fitting.workers import Task, one_thread, run_task
from reportgen.models.import_paths import LIBRARIES
from reportgen.models.problems import gist

Runner = Callable[[Sequence[Task]], Iterator[Any]]
"""Gives each task's result, in order."""

PATIENCE = 5
"""Seconds to wait for the scheduler, and then for its first worker."""
RESTART_PATIENCE = 60
"""Seconds to wait for a result, and then for a worker if none is left."""

_DECIDE_FIGURES = ("reportgen", "numpy", "scipy", "pandas", *LIBRARIES)
_TURN = threading.Lock()


@contextmanager
def cluster_runner(
    address: str | None, tables: Sequence[object], threads: bool
) -> Iterator[Runner | None]:
    """Runs tasks on the cluster, which already holds the tables; None without an address."""
    if address is None:
        yield None
        return
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    shown = re.sub(r"[^/]*@", "", address)
    with _hushed(), _connect(distributed, address, shown) as client:
        try:
            _check_workers(client, shown)
            distinct = {id(table): table for table in tables}
            held = {key: _send(client, table) for key, table in distinct.items()}
            yield partial(_run_tasks, client, held, threads)
        except ImportError as error:
            raise InputError(
                f"A worker of {shown} lacks the model's code: {gist(error)} Install it there."
            ) from None
        except distributed.KilledWorker:
            raise InputError(
                f"One fit brought down several workers of {shown}, most often for lack of "
                "memory. Give the workers more, or fewer threads each."
            ) from None
        except (CancelledError, OSError):
            raise InputError(
                f"The connection to the Dask scheduler at {shown} was lost. Run the audit again."
            ) from None


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs every retry, and warns of a table in a task, which here is the point."""
    with (
        logging_from("distributed", logging.CRITICAL + 1),
        # This one has a level of its own.
        logging_from("distributed.client", logging.CRITICAL + 1),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", module="distributed")
        yield


def _connect(distributed: Any, address: str, shown: str) -> Any:
    try:
        return distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {shown}. Check the address, such as tcp://host:8786, "
            "or leave --cluster out to fit on this machine."
        ) from None


def _check_workers(client: Any, shown: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise InputError(
            f"The Dask scheduler at {shown} has no workers. Start some with: dask worker {shown}"
        ) from None

    for module in filter(sys.modules.__contains__, _DECIDE_FIGURES):
        name = f"{module}:__version__"
        here = resolve_name(name)
        if any(
            there != here for there in client.run(resolve_name, name, on_error="return").values()
        ):
            raise InputError(
                f"Every worker of {shown} needs {module} {here}, as this machine has. "
                "Install it there, so that the figures equal a local run's."
            )


def _send(client: Any, value: object) -> Any:
    """The value as the result of a task, which unlike scattered data outlives its worker.

    It travels as bytes, so the scheduler needs none of the code that defines it.
    """
    import cloudpickle

    try:
        content = cloudpickle.dumps(value)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"A model cannot be sent to the cluster: {gist(error)} Leave --cluster out."
        ) from None
    return client.submit(pickle.loads, content, pure=False)


def _run_tasks(
    client: Any, held: dict[int, Any], threads: bool, tasks: Sequence[Task]
) -> Iterator[Any]:
    futures = []
    for function, table, *arguments in tasks:
        call = _send(client, partial(_on_worker, function, arguments, threads))
        futures.append(client.submit(operator.call, call, held[id(table)], pure=False))
    return (_result(client, future) for future in futures)


def _result(client: Any, future: Any) -> Any:
    """Dask itself would wait for ever for a worker to run the task, or to run it again."""
    while True:
        try:
            return future.result(timeout=RESTART_PATIENCE)
        except TimeoutError:
            if future.status == "error":
                raise
        try:
            client.wait_for_workers(1, timeout=RESTART_PATIENCE)
        except TimeoutError:
            raise InputError(
                "Every worker of the Dask cluster has gone. Start some, and run the audit again."
            ) from None


def _on_worker(
    function: Callable[..., Any], arguments: list[Any], threads: bool, table: object
) -> Any:
    # Never lifted, or one task's end would lift it for those in the worker's other threads.
    # Dask's own default is the same limit.
    one_thread()
    with nullcontext() if threads else _TURN:
        return run_task(function, table, *arguments)
