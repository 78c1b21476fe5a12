"""Running the command in this process, from an empty folder."""

import sys
from dataclasses import dataclass

import pytest

from reportgen.cli import main

pytest_plugins = ["tests.tables"]


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["reportgen", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Finished(stopped.value.code or 0, *capsys.readouterr())

    return command
