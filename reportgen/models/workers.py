"""Run tasks through joblib, on as many workers as pay for themselves."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from pickle import PicklingError
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import ThreadpoolController

from reportgen.errors import InputError
from reportgen.models.import_paths import LIBRARIES

Task = tuple[Callable[..., Any], *tuple[Any, ...]]
"""A function, the table and further arguments. A cluster is sent each table only once."""

# The seconds of work from which workers win. A new process must first import scikit-learn.
_WORTH_THREADS = 0.5
_WORTH_PROCESSES = 6.0
_COPIES_BUDGET = 1_000_000_000
"""Bytes. Each worker holds its own training rows."""


@dataclass(frozen=True)
class Crew:
    workers: int = 1
    threads: bool = False
    """Whether the tasks can share a process."""
    cluster: Any = None
    """A joblib backend."""


ALONE = Crew()
_TURN = threading.Lock()


def hire(jobs: int | None, tasks: int, seconds: float, table_bytes: int, threads: bool) -> Crew:
    """The crew for tasks that would take about `seconds` one after another."""
    if seconds < (_WORTH_THREADS if threads else _WORTH_PROCESSES):
        return ALONE
    if jobs is None:
        jobs = min(cpu_count(), max(2, _COPIES_BUDGET // max(1, table_bytes)))
    return Crew(max(1, min(jobs, tasks)), threads)


def run_tasks(tasks: Sequence[Task], crew: Crew = ALONE) -> Iterator[Any]:
    """Each task's result, in order."""
    parallel = Parallel(
        n_jobs=crew.workers,
        backend=crew.cluster,
        prefer="threads" if crew.threads else "processes",
        return_as="generator",
        batch_size=1,
    )
    shared = crew.cluster is not None and not crew.threads
    calls = (
        delayed(_run)(table, _Call(function, rest, shared)) for function, table, *rest in tasks
    )
    done = 0
    try:
        # BLAS has one limit for the whole process, which must outlast every thread's task.
        with _thread_pools().limit(limits=1):
            for result in parallel(calls):
                done += 1
                yield result
    except PicklingError:
        if crew == ALONE:
            raise
        # An estimator that holds a lock or a connection cannot travel, but can be fitted here.
        yield from run_tasks(tasks[done:])
    except BrokenExecutor as error:
        raise InputError(
            "A worker process stopped while fitting, most often for lack of memory. "
            "Run again with --jobs 1."
        ) from error


@dataclass(frozen=True)
class _Call:
    """A task without its table. Dask would scatter a bare array to one worker, which may die."""

    function: Callable[..., Any]
    arguments: list[Any]
    takes_turns: bool
    """Set when a cluster's threads must not run two such fits at once."""


def _run(table: object, call: _Call) -> Any:
    """The number of threads changes the order of sums, so it must not depend on `jobs`."""
    with (
        _TURN if call.takes_turns else nullcontext(),
        _thread_pools().limit(limits=1),
        parallel_config(backend="threading"),
    ):
        return call.function(table, *call.arguments)


def _thread_pools() -> Any:
    return _find_thread_pools(tuple(name for name in LIBRARIES if name in sys.modules))


@cache
def _find_thread_pools(loaded: tuple[str, ...]) -> Any:
    """The search is slow, so it is repeated only when another library has been loaded."""
    return ThreadpoolController()
