"""Time whole processes, and find their peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

WORK = Path(os.environ.get("REPORTGEN_BENCH", Path(tempfile.gettempdir()) / "reportgen-bench"))
REPORTGEN = Path(sys.executable).with_name("reportgen")


def environment(extra=None):
    """This one, with compiled modules cached as they are for users."""
    kept = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    return kept | (extra or {})


def seconds(command, env=None, status=0):
    start = time.perf_counter()
    done = subprocess.run(command, env=environment(env), capture_output=True, cwd=WORK)
    elapsed = time.perf_counter() - start
    if done.returncode != status:
        raise RuntimeError(f"{command} failed:\n{done.stderr.decode()[-2000:]}")
    return elapsed


def median_seconds(command, runs, status=0):
    return statistics.median(seconds(command, status=status) for _ in range(runs))


def peak_megabytes(command, env=None):
    """Of all its processes together, with shared pages counted once. Sampling slows the run."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=environment(env), cwd=WORK, **quiet)
    peak = 0
    while process.poll() is None:
        try:
            family = (process, *process.children(recursive=True))
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        except psutil.Error:
            continue
        time.sleep(0.005)
    if process.returncode:
        raise RuntimeError(f"{command} failed with status {process.returncode}")
    return peak / 1e6
