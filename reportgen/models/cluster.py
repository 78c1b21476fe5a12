"""Send fits to an existing Dask cluster, through joblib's backend."""

import logging
import pickle
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from reportgen import __version__
from reportgen.errors import InputError, missing_extra
from reportgen.logs import logging_from
from reportgen.models.workers import Crew

PATIENCE = 5
"""Seconds to wait for the scheduler, and then for its first worker."""


@contextmanager
def cluster_crew(
    address: str | None, tables: Sequence[object], threads: bool
) -> Iterator[Crew | None]:
    """The cluster as a crew that already holds the tables; None without an address."""
    if address is None:
        yield None
        return
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    shown = re.sub(r"[^/]*@", "", address)
    with _hushed(), _connect(distributed, address, shown) as client:
        _check_workers(client, shown)
        try:
            yield Crew(-1, threads, _backend(client, tables))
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
    with logging_from("distributed", logging.CRITICAL + 1), warnings.catch_warnings():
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

    # Defined here so that it travels by value, to workers that may lack reportgen.
    def installed() -> tuple[str, ...]:
        from importlib.metadata import PackageNotFoundError, version

        try:
            return version("reportgen"), version("scikit-learn")
        except PackageNotFoundError:
            return ()

    here = __version__, import_module("sklearn").__version__
    if any(there != here for there in client.run(installed).values()):
        raise InputError(
            f"Every worker of {shown} needs reportgen {here[0]} and scikit-learn {here[1]}, as "
            "this machine has. Install them there, so that the figures equal a local run's."
        )


def _backend(client: Any, tables: Sequence[object]) -> Any:
    import cloudpickle
    from joblib._dask import DaskDistributedBackend

    class Backend(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            # With one, joblib would run the tasks here.
            return max(2, int(super().effective_n_jobs(n_jobs)))

        def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
            # joblib waits for ever on a task that Dask itself gives up on, unless it is told.
            def pass_on(done: Future[Any]) -> None:
                if (error := done.exception()) is not None:
                    callback(error)

            future = super().submit(func, callback)
            future.add_done_callback(pass_on)
            return future

    backend = Backend(client=client)
    # Scattered data dies with the workers that hold it. The result of a task can be made again.
    backend.data_futures = {
        key: client.submit(pickle.loads, cloudpickle.dumps(table), pure=False)
        for key, table in {id(table): table for table in tables}.items()
    }
    return backend
