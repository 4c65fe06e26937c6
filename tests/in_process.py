"""Running a script without the second that a new Python takes to import its libraries."""

import runpy
import sys
from contextlib import nullcontext

import pytest

from fishway import db
from support import ROOT


@pytest.fixture
def script(monkeypatch, capsys):
    """Runs a script's `main` in this process, and returns what it printed."""
    monkeypatch.syspath_prepend(ROOT / "bin")

    def run(name, *args, conn=None):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", [name, *map(str, args)])
            if conn:
                patch.setattr(db, "connect", lambda: nullcontext(conn))
            assert runpy.run_path(str(ROOT / "bin" / name))["main"]() == 0
        return capsys.readouterr().out

    return run
