"""Real dispatcher processes, caught at a known moment by a lock instead of by the clock."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from fishway import db
from fishway.config import load_config
from fishway.store import output_schema
from fishway.store.layout import STAGE_TABLES
from fishway.table_io import column_types
from support import script_command

PATIENCE_SECONDS = 90  # only so that a fault fails the test instead of hanging it


def stored_rows(url):
    """For every table of results, a digest of each group's rows. An upgrade adds its columns in another order."""
    with db.connect(url) as conn:
        return {
            table: conn.execute(
                "SELECT watershed_group_code, count(*), md5(string_agg(t::text, '' ORDER BY t::text))"
                f" FROM (SELECT {', '.join(sorted(column_types(conn, 'fresh', table)))} FROM fresh.{table}) t"
                " GROUP BY 1 ORDER BY 1"
            ).fetchall()
            for tables in STAGE_TABLES.values()
            for table in tables
        }


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def started(command, **settings):
    """A process in a group of its own, as a shell would start it. It does not outlive the test."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # Tests started in the background ignore Ctrl-C, and a child would inherit that, though not a handler.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)
    with psutil.Popen(command, env=os.environ | settings, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def dispatcher(*options, **settings):
    return started(script_command("wsgs_dispatch.sh", "--wsgs=all", "--json", *options), **settings)


def finished(process):
    """A dispatcher's exit status, summary and standard error."""
    output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    assert "Traceback" not in errors, errors
    return process.returncode, json.loads(output or "[]"), errors


class Gate:
    """Holds every writer of a model just before its commit, with its segments already written."""

    def __init__(self, url):
        self.url = url

    def __enter__(self):
        self.holder, self.watcher = db.connect(self.url), db.connect(self.url)
        output_schema.ensure(self.holder, load_config())
        self.holder.execute(f"BEGIN; LOCK fresh.{STAGE_TABLES['model'][-1]} IN SHARE MODE")
        return self

    def __exit__(self, *_):
        self.holder.close()
        self.watcher.close()

    def open(self):
        self.holder.execute("ROLLBACK")

    def others(self, condition="true"):
        """The server processes of everyone else in this database."""
        rows = self.watcher.execute(
            "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
            f" AND backend_type = 'client backend' AND pid NOT IN (pg_backend_pid(), %s) AND {condition}",
            [self.holder.info.backend_pid],
        )
        return {pid for (pid,) in rows}

    def catch(self, writers, *dispatchers):
        """Wait until that many are held."""

        def are_held():
            for process in dispatchers:
                assert process.poll() is None, process.communicate()
            return len(self.others("wait_event = 'relation'")) >= writers

        until(are_held)
