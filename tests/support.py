"""Helpers that many tests share."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest

from fishway import db
from fishway.embedded import postgres, programs

ROOT = Path(__file__).resolve().parents[1]
REFERENCE_DATA = Path(os.environ.get("FISHWAY_TEST_DATA") or ROOT.parent / "shared" / "data")


def reference_data(*parts):
    """A path in the reference datasets, read in place. The test is skipped, visibly, without them."""
    path = REFERENCE_DATA.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"reference data not found: {path}")
    return path


def reference_case(*parts):
    """A path among the small faulty inputs that lie beside the reference datasets."""
    return reference_data("..", "cases", *parts).resolve()


@cache
def _postgis_template():
    with programs.locked(ROOT / ".fishway" / "tests.lock"):
        url = postgres.url("test_template")
        with db.connect(postgres.url("postgres")) as admin:
            if not db.value(admin, "SELECT datistemplate FROM pg_database WHERE datname = 'test_template'"):
                with db.connect(url) as conn:
                    conn.execute(
                        "CREATE EXTENSION IF NOT EXISTS postgis; CREATE EXTENSION IF NOT EXISTS ltree"
                    )
                admin.execute("ALTER DATABASE test_template IS_TEMPLATE true ALLOW_CONNECTIONS false")
    return url


@contextmanager
def scratch_database(copy_of=None):
    """The URL of a new database on the embedded server. Nobody may be connected to `copy_of`."""
    server, _, template = (copy_of or _postgis_template()).rpartition("/")
    name = f"test_{secrets.token_hex(6)}"
    with db.connect(f"{server}/postgres") as admin:
        admin.execute(f'CREATE DATABASE {name} TEMPLATE "{template}"')
        admin.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
    try:
        yield f"{server}/{name}"
    finally:
        with db.connect(f"{server}/postgres") as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def script_command(name, *args):
    path = str(ROOT / "bin" / name)
    return [*([sys.executable] if name.endswith(".py") else []), path, *map(str, args)]


def run_script(name, *args, **settings):
    """Run bin/<name> as an operator would, with `settings` in its environment."""
    environment = os.environ | {key: str(value) for key, value in settings.items()}
    return subprocess.run(script_command(name, *args), env=environment, capture_output=True, text=True)
