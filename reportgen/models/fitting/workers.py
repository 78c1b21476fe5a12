"""Run tasks through joblib, on as many workers as pay for themselves."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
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


def choose_workers(
    jobs: int | None, tasks: int, seconds: float, table_bytes: int, threads: bool
) -> int:
    """How many workers to start for tasks that would take about `seconds` one after another."""
    if seconds < (_WORTH_THREADS if threads else _WORTH_PROCESSES):
        return 1
    if jobs is None:
        jobs = min(cpu_count(), max(2, _COPIES_BUDGET // max(1, table_bytes)))
    return max(1, min(jobs, tasks))


def run_tasks(tasks: Sequence[Task], workers: int = 1, threads: bool = False) -> Iterator[Any]:
    """Each task's result, in order. `threads` says that the tasks can share a process."""
    parallel = Parallel(
        n_jobs=workers,
        prefer="threads" if threads else "processes",
        return_as="generator",
        batch_size=1,
    )
    done = 0
    try:
        # BLAS has one limit for the whole process, which must outlast every thread's task.
        with one_thread():
            for result in parallel(delayed(run_task)(*task) for task in tasks):
                done += 1
                yield result
    except PicklingError:
        if workers == 1:
            raise
        # An estimator that holds a lock or a connection cannot travel, but can be fitted here.
        yield from run_tasks(tasks[done:])
    except BrokenExecutor as error:
        raise InputError(
            "A worker process stopped while fitting, most often for lack of memory. "
            "Run again with --jobs 1."
        ) from error


def run_task(function: Callable[..., Any], *arguments: Any) -> Any:
    """The number of threads changes the order of sums, so it must not depend on `jobs`."""
    with one_thread(), parallel_config(backend="threading"):
        return function(*arguments)


def one_thread() -> Any:
    """Limit BLAS and OpenMP from now on, or in a `with` statement until it ends."""
    loaded = tuple(name for name in LIBRARIES if name in sys.modules)
    return _find_thread_pools(loaded).limit(limits=1)


@cache
def _find_thread_pools(loaded: tuple[str, ...]) -> Any:
    """The search is slow, so it is repeated only when another library has been loaded."""
    return ThreadpoolController()
