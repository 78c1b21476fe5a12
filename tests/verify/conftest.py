import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.verify.scores import table


@dataclass
class Desk:
    """A working folder with a table in it, and the command run there in this process."""

    folder: Path
    command: Callable

    table = staticmethod(table)

    def call(self, *words):
        done = self.command(*words)
        assert done.status != 1, done.err
        return done.status, done.out + done.err

    def run(self, *words, source="scores.csv", formats="md"):
        scored = () if "--model" in words else ("--score", "score")
        status, printed = self.call(
            "run", source, "--target", "label", *scored, "--format", formats, *words
        )
        assert status in (0, 3), printed

    def verify(self, *words, status, report="report"):
        found, printed = self.call("verify", report, *words)
        assert found == status, printed
        assert ("\nVerified" in printed) == (status == 0)
        return printed

    def forge(self, change):
        """Edit the results, and make the documents agree with them."""
        path = self.folder / "report" / "results.json"
        results = json.loads(path.read_bytes())
        change(results)
        path.write_text(json.dumps(results))
        self.call("render", "report", "--format", "md")


@pytest.fixture
def desk(tmp_path, monkeypatch, command):
    desk = Desk(tmp_path / "work", command)
    desk.folder.mkdir()
    monkeypatch.chdir(desk.folder)
    desk.table().to_csv("scores.csv", index=False)
    return desk
