"""Race reportgen against its peers: whole processes, in turn, on the same files.

    python -m tests.benchmarks.race [--runs 5] [--job scores] [--rows 1000]

Each peer gets its own environment, kept with the data in the folder that REPORTGEN_BENCH names,
by default under the system's temporary folder.
"""

import argparse
import statistics
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.benchmarks.processes import REPORTGEN, WORK, environment, peak_megabytes, seconds

PEERS = Path(__file__).parent / "peers"
PINS = tomllib.loads((PEERS / "requirements.toml").read_text())
RACES = {
    ("scores", 1_000): {"evidently": 3, "skore": 2},
    ("scores", 1_000_000): {"evidently": 6, "sklearn_evaluation": 2},
    ("model", 1_000): {"skore": 2},
    ("model", 1_000_000): {"skore": 4},
}
"""Per job and size: each peer, and how many times faster reportgen is meant to be."""


def peer_python(peer):
    folder = WORK / "environments" / peer
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *PINS["packages"][peer]]
        subprocess.run(install, check=True, env=environment())
        (folder / "ready").touch()
    return python


def table(job, rows):
    folder = WORK / "data" / str(rows)
    if not (folder / "scores.csv").exists():
        subprocess.run([sys.executable, PEERS / "make_data.py", folder, str(rows)], check=True)
    return folder / f"{job}.csv"


def commands(job, rows):
    data = table(job, rows)
    ours = [REPORTGEN, "run", data, "--target", "label", "--format", "html", "--out", "out/ours"]
    return {
        "reportgen": ours + (["--score", "score"] if job == "scores" else []),
        **{
            peer: [peer_python(peer), PEERS / f"{peer}_{job}.py", data, f"out/{peer}"]
            for peer in RACES[job, rows]
        },
    }


def race(job, rows, runs):
    runners = commands(job, rows)
    # The run that measures memory also warms every cache, and is not timed.
    memory = {name: peak_megabytes(line, PINS["environment"]) for name, line in runners.items()}
    times = {name: [] for name in runners}
    for _ in range(runs):
        for name, line in runners.items():
            times[name].append(seconds(line, PINS["environment"]))
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    for name, median in medians.items():
        ratio = target = ""
        if name != "reportgen":
            ratio, target = f"{median / medians['reportgen']:.1f}×", f"{RACES[job, rows][name]}×"
        cells = job, f"{rows:,}", name, f"{median:.2f} s", f"{memory[name]:,.0f} MB", ratio, target
        print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--job", choices=["scores", "model"])
    parser.add_argument("--rows", type=int, choices=[1_000, 1_000_000])
    options = parser.parse_args()
    print("| Job | Rows | Tool | Median time | Peak memory | Ours is faster by | Target |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for job, rows in RACES:
        if options.job in (None, job) and options.rows in (None, rows):
            race(job, rows, options.runs)


if __name__ == "__main__":
    main()
