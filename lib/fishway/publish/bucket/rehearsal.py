"""Publish, verify, promote and roll back, with the real scripts, on a bucket that lasts for one run."""

import os
import runpy
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from psycopg import sql

from fishway import db
from fishway.embedded import minio, postgres
from fishway.errors import FishwayError
from fishway.publish.bucket.local_bucket import local_bucket
from fishway.publish.bucket.public import Site
from fishway.synthetic import write_basin

BUCKET = "fishway-rehearsal"
FEATURES = 300
PLAN = (
    "A rehearsal would model a synthetic basin in a scratch database, publish it to a bucket on 127.0.0.1, "
    "verify, promote and roll back, and then delete both."
)


def rehearse() -> None:
    """Run the rehearsal, printing each step. A step that fails raises FishwayError."""
    with (
        tempfile.TemporaryDirectory(prefix="fishway-rehearsal-") as folder,
        _scratch_database() as url,
        minio.server() as server,
        local_bucket(server, BUCKET),
    ):
        os.environ |= {"UA_DATABASE_URL": url, "LOG_DIR": f"{folder}/logs"}
        print(f"The bucket is at {os.environ['DATA_BASE_URL']}, for this run only.")
        _heading("Model a synthetic basin in ua's database")
        write_basin(Path(folder, "basin"), features=FEATURES, groups=2)
        _run("ua", "sources_load.py", f"{folder}/basin")
        first = _model_and_publish()

        _heading("Verify it as the public sees it")
        for check in ("deployment_check.py", "published_smoke.py", "release_verify.py"):
            _run(None, check, "--env", "ua")

        _heading("Promote it to production")
        _run("production", "release_promote.py", "--release", "ua", "--allow-synthetic")
        _expect(first)

        _heading("Repair every assessed crossing and publish to ua again; production must not move")
        with db.connect(url) as conn:
            conn.execute("UPDATE whse_fish.pscis_assessment_svw SET current_barrier_result_code = 'PASSABLE'")
        second = _model_and_publish()
        _expect(first)

        _heading("Promote the second release, accepting the changes that ua reported, then roll back")
        _run("production", "release_promote.py", "--release", second, "--accept", second, "--allow-synthetic")
        _expect(second)
        _run("production", "release_promote.py", "--release", "previous", "--allow-synthetic")
        _expect(first)
        _run(None, "release_list.py")
    print("\nThe rehearsal passed. Its bucket and database have been deleted.")


@contextmanager
def _scratch_database() -> Iterator[str]:
    name = f"rehearsal_{secrets.token_hex(4)}"
    url = postgres.url(name)
    try:
        yield url
    finally:
        with db.connect(postgres.url("postgres")) as admin:
            admin.execute(sql.SQL("DROP DATABASE {} WITH (FORCE)").format(sql.Identifier(name)))


def _model_and_publish() -> str:
    _run("ua", "wsgs_run_host.py", "--wsgs=all", "--reference=none", "--jobs=1")
    _run("ua", "data_publish.py")
    return Site(environment="ua").pointer.release


def _heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def _run(environment: str | None, script: str, *args: str) -> None:
    named = {"DATA_ENV": environment} if environment else {}
    print("\n$", *(f"{key}={value}" for key, value in named.items()), script, shlex.join(args), flush=True)
    path = Path(sys.argv[0]).resolve().with_name(script)  # the scripts are installed side by side
    # In this process, since starting each script afresh would take most of the time.
    with mock.patch.dict(os.environ, named), mock.patch.object(sys, "argv", [str(path), *args]):
        status = runpy.run_path(str(path))["main"]()
    sys.stdout.flush()
    if status:
        raise FishwayError(f"The rehearsal failed: {script} exited with status {status}.")


def _expect(release: str) -> None:
    served = Site().pointer.release
    if served != release:
        raise FishwayError(f"The rehearsal failed: production serves {served}, not {release}.")
    print(f"Production serves {served}.", flush=True)
