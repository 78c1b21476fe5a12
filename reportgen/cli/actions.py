"""What the commands do once their flags are parsed."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import typer

from reportgen.cli.terminal import print_failure, print_summary, print_unguarded, progress_bar
from reportgen.documents.images import warm_up
from reportgen.errors import InputError
from reportgen.progress import Progress
from reportgen.results.audit import RESULTS_FILE
from reportgen.settings.gather import gather, validated
from reportgen.settings.model import MODEL_SUFFIXES, Rendering
from reportgen.settings.spelling import spelt_as
from reportgen.store.publish import publish, warn_of_rows_left, write_again
from reportgen.store.results_file import read_results

GATE_FAILED = 3
EXAMPLE_FILES = ("audit.toml", "diabetes.csv", "README.md")


def run_audit(source: str, flags: dict[str, Any]) -> None:
    quiet = flags.pop("quiet", False)
    if "model" in flags:
        flags["models"] = _named(flags.pop("model"))
    for key in flags.keys() & {"class_scores", "prediction"}:
        flags[key] = _only(flags[key], f"--{key.replace('_', '-')}")
    with progress_bar(quiet) as progress:
        settings = gather(source, flags)
        # A mistake in the settings is reported before pandas has to load.
        from reportgen import pipeline

        with spelt_as(settings.model_fields_set - flags.keys(), " = "):
            pipeline.check_output(settings)
            with _warming_up(settings, progress) as watched:
                outcome = pipeline.run(settings, watched)
            written = publish(*outcome, settings, progress)
    if not quiet:
        print_summary(written.results, written.paths)
    print_unguarded(written.results)
    warn_of_rows_left(settings.out)
    if written.results.verdict == "fail":
        print_failure(written.results, written.paths, written.pdf_failure)
        raise typer.Exit(GATE_FAILED)
    if written.pdf_failure is not None:
        raise written.pdf_failure


def render_again(path: Path, flags: dict[str, Any], quiet: bool) -> None:
    how = validated(Rendering, {"out": flags.get("out") or _beside(path), **flags}, flags)
    changes = how.model_dump(include={"title", "paper"}, exclude_unset=True)
    results = read_results(path).model_copy(update=changes)
    with progress_bar(quiet) as progress:
        written = write_again(results, how, progress)
    if not quiet:
        print_summary(results, written.paths)
    warn_of_rows_left(how.out)
    if written.pdf_failure is not None:
        raise written.pdf_failure


def copy_example(folder: Path) -> Path:
    """Put the diabetes example in a folder, and return its audit file."""
    example = files("reportgen.examples") / "diabetes"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in EXAMPLE_FILES:
            if not (folder / name).exists():
                (folder / name).write_bytes((example / name).read_bytes())
    except OSError as error:
        raise InputError(
            f"The example cannot be written to {folder}: {error.strerror}. Name another folder."
        ) from None
    return folder / "audit.toml"


def _beside(path: Path) -> Path:
    """The folder of a results file, unless writing there would replace other results."""
    if path.is_dir():
        return path
    other = path.with_name(RESULTS_FILE)
    if path.is_file() and other.is_file() and other.read_bytes() != path.read_bytes():
        raise InputError(
            f"Rendering {path} beside itself would replace {other}, which holds other results. "
            "Give --out a folder."
        )
    return path.parent


@contextmanager
def _warming_up(how: Rendering, progress: Progress) -> Iterator[Progress]:
    """Get ready to draw while the statistics run, since NumPy leaves the interpreter free."""
    with ThreadPoolExecutor(1) as spare:

        def watched(stage: str, done: int, total: int) -> None:
            if (stage, done) == ("Measuring", 0) and {"html", "pdf"} & set(how.formats):
                spare.submit(warm_up)
            progress(stage, done, total)

        yield watched


def _named(models: list[str]) -> dict[str, str]:
    """Each model under its preset, class or file stem, numbered where two would share a name."""
    named: dict[str, str] = {}
    for model in dict.fromkeys(models):
        is_file = model.lower().endswith(MODEL_SUFFIXES)
        name = Path(model).stem if is_file else model.replace(":", ".").rpartition(".")[2]
        named[f"{name} ({len(named) + 1})" if name in named else name] = model
    return named


def _only(values: list[str], flag: str) -> str:
    """Were the last to win, someone who means to compare two models would audit the wrong one."""
    if len(set(values)) > 1:
        raise InputError(
            f"{flag} can be given only once. To compare two such models, give them as saved "
            "files with --model, or audit one and name its results as the other's --baseline."
        )
    return values[0]
