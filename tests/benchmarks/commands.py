"""Time what surrounds an audit: start-up, the PDF, render, verify, a history and a warehouse.

    python -m tests.benchmarks.commands

The warehouse needs REPORTGEN_TEST_POSTGRES, the URL of a server where it may create a table.
"""

import os
import shutil
from contextlib import contextmanager

from sqlalchemy import create_engine, make_url

from tests.benchmarks.processes import REPORTGEN, WORK, median_seconds, peak_megabytes, seconds
from tests.benchmarks.race import table

SCORED = ("--target", "label", "--score", "score")
HTML = ("--format", "html")
PREDICTIONS = 10_000_000


def show(name, *arguments, runs=5, status=0):
    command = [REPORTGEN, *arguments]
    memory = f"{peak_megabytes(command):,.0f} MB" if status == 0 else ""
    print(f"| {name} | {median_seconds(command, runs, status):.2f} s | {memory} |", flush=True)


def history(runs):
    """A history of copies of one run."""
    folder = WORK / "history"
    shutil.rmtree(folder, ignore_errors=True)
    arguments = ["run", table("scores", 1_000), *SCORED, *HTML, "--history", folder]
    seconds([REPORTGEN, *arguments])
    results = next(folder.glob("*/results.json"))
    for number in range(runs - 1):
        (folder / f"copy-{number}").mkdir()
        os.link(results, folder / f"copy-{number}" / results.name)
    return arguments


@contextmanager
def warehouse(url):
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    name = f"reportgen_bench_{os.getpid()}"
    with engine.begin() as connection:
        connection.exec_driver_sql(
            f"create unlogged table {name} as select (random() < score)::int as label, score "
            f"from (select random() as score from generate_series(1, {PREDICTIONS})) scores"
        )
    try:
        yield name
    finally:
        with engine.begin() as connection:
            connection.exec_driver_sql(f"drop table {name}")


def main():
    tables = {rows: table("scores", rows) for rows in (1_000, 1_000_000)}
    print("| Command | Median time | Peak memory |\n|---|--:|--:|")
    for arguments in (["--version"], ["--help"], ["run", "--help"]):
        show(f"`{' '.join(arguments)}`", *arguments)
    show("A misspelt column", "run", tables[1_000_000], "--target", "lable", status=2)
    show("The demo, HTML", "demo", *HTML)
    show("The demo, HTML and PDF", "demo")
    for rows, path in tables.items():
        show(f"{rows:,} scores, HTML", "run", path, *SCORED, *HTML)
        show(f"{rows:,} scores, HTML and PDF", "run", path, *SCORED)
        show("`verify` of that", "verify", "report", "--root", WORK, runs=3)
        show("`render` of that, HTML", "render", "report", "--out", "again", *HTML)
    for runs in (1_000, 10_000):
        show(f"1,000 scores, HTML, into a history of {runs:,} runs", *history(runs), runs=3)
    if url := os.environ.get("REPORTGEN_TEST_POSTGRES"):
        with warehouse(url) as name:
            rows = f"select label, score from {name}"
            counted = (
                "select label, floor(score * 10000) / 10000 as score, count(*) as n "
                f"from {name} group by 1, 2"
            )
            audit = "run", url, *SCORED, *HTML, "--sql"
            show(f"{PREDICTIONS:,} rows from PostgreSQL", *audit, rows, runs=1)
            show("The same with `GROUP BY` and `--count`", *audit, counted, "--count", "n", runs=3)


if __name__ == "__main__":
    main()
