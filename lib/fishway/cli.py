"""What every script shares: common options, progress on standard error, and exit statuses."""

import argparse
import gc
import io
import logging
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from fishway import settings, urls
from fishway.errors import FishwayError, UsageError
from fishway.urls import without_passwords


class SafeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        record.label = "Warning: " if record.levelno == logging.WARNING else ""
        return without_passwords(super().format(record))


class _SafeParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(without_passwords(message))  # it quotes the arguments that it does not know


def parser(description: str | None, *, bundle: bool = False, writes: bool = False) -> argparse.ArgumentParser:
    """An argument parser. With `bundle` it takes --config and --schema, and with `writes` --dry-run."""
    result = _SafeParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    if bundle:
        result.add_argument(
            "--config",
            help="a bundle's name or path (default: CONFIG; or else standard, or generic on an import)",
        )
        result.add_argument("--schema", help="the output schema (default: the bundle's)")
    if writes:
        result.add_argument(
            "--dry-run", action="store_true", help="say what would change, and change nothing"
        )
    return result


def add_replace(parser: argparse.ArgumentParser, what: str) -> None:
    """Add --replace=all, by which the user lets `what` be written over. `args.replace` is true or false."""
    parser.add_argument(
        "--replace", type=_all_or_none, default=False, metavar="all", help=f"write over {what}"
    )


def _all_or_none(text: str) -> bool:
    # Groups are let through, since `make load dispatch REPLACE=BULK` gives them to both targets.
    return text.strip().lower() == "all"


def comma_list(text: str) -> list[str]:
    """The distinct words of `A,B`, as people type them."""
    return list(dict.fromkeys(word for word in re.split(r"[,;\s]+", text) if word))


def path(text: Path | str) -> Path:
    """A file or folder that the user typed. Make hands `~` on as it is."""
    if urls.is_url(str(text)):  # never repeated, since it may hold a password
        raise UsageError("What you gave is a URL, where a file or folder on this machine is needed.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on `~plan.csv`)


def table(rows: list[dict[str, Any]]) -> str:
    from tabulate import tabulate

    return tabulate(rows, headers="keys", floatfmt=".1f")


def log_to_stderr() -> None:
    log = logging.getLogger("fishway")
    if not log.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(SafeFormatter("%(label)s%(message)s"))
        handler.setLevel(logging.INFO)
        log.addHandler(handler)
        log.setLevel(logging.DEBUG)


def describe(error: BaseException) -> str:
    """An error in a line or two, fit for an operator and for a log."""
    text = str(error).strip()
    if _is_database_error(error):
        text = f"Database error: {text.splitlines()[0] if text else type(error).__name__}"
    elif not isinstance(error, FishwayError | OSError):
        text = f"{type(error).__name__}: {text}"
    return without_passwords(text)


def _is_database_error(error: BaseException) -> bool:
    return type(error).__module__.startswith("psycopg")


def tune_process() -> None:
    # numpy's BLAS threads only add start-up time: nothing here multiplies large matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Rows arrive as millions of tuples with no cycles, which the collector would scan again and again.
    gc.set_threshold(1_000_000)
    # The thread that talks to the database must not wait 5 ms for its turn at every block.
    sys.setswitchinterval(0.0005)


def run(main: Callable[[], int]) -> NoReturn:
    """Run a script's `main` and exit with its status, or with a message and the error's status."""
    tune_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Stream and road names must print under any locale, as they do on standard error.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log_to_stderr()
    try:
        settings.load_env_file()
        status = main()
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except Exception as error:
        is_foreseen = isinstance(error, FishwayError | OSError) or _is_database_error(error)
        print(describe(error) if is_foreseen else without_passwords(traceback.format_exc()), file=sys.stderr)
        status = getattr(error, "exit_status", 1)
    gc.freeze()  # or the interpreter spends a tenth of a second collecting what it is about to drop
    sys.exit(status)
