"""A script's exit status and output, from a run in the test's own process, which saves its start-up."""

import io
import logging
import os
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

from fishway import cli
from fishway.errors import FishwayError
from support import ROOT


def run_in_process(name, *args, **settings):
    """As `support.run_script`, for a test that is not about the process itself."""
    out, errors, log = io.StringIO(), io.StringIO(), logging.getLogger("fishway")
    handler = logging.StreamHandler(errors)
    handler.setFormatter(cli.SafeFormatter("%(label)s%(message)s"))
    level = log.level
    with (
        mock.patch.dict(os.environ, {key: str(value) for key, value in settings.items()}),
        mock.patch.object(sys, "argv", [name, *map(str, args)]),
        mock.patch.object(sys, "path", [str(ROOT / "bin"), *sys.path]),
        mock.patch.object(log, "handlers", [handler]),
        redirect_stdout(out),
        redirect_stderr(errors),
    ):
        log.setLevel(logging.INFO)
        try:
            status = runpy.run_path(str(ROOT / "bin" / name))["main"]()
        except FishwayError as error:
            print(cli.describe(error), file=sys.stderr)
            status = error.exit_status
        finally:
            log.setLevel(level)
    return CompletedProcess([name, *args], status, out.getvalue(), errors.getvalue())
