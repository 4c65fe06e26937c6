import os
import runpy
import secrets
import sys
from functools import cache
from unittest import mock

import boto3
import botocore.session
import pytest

from buckets import Store, summary, write_export
from fishway.embedded import minio
from fishway.publish.bucket.local_bucket import local_bucket
from support import ROOT

_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


@pytest.fixture(scope="session")
def s3_server():
    with minio.server() as server:
        yield server


@cache
def _service_descriptions():
    return botocore.session.get_session().get_component("data_loader")


@cache
def _session(*_credentials):
    """One for each set of credentials: making one, and parsing S3's description, would take much of the time."""
    core = botocore.session.get_session()
    core.register_component("data_loader", _service_descriptions())
    return boto3.session.Session(botocore_session=core)


@pytest.fixture
def store(s3_server, monkeypatch):
    """A new public bucket on loopback, which the settings name for the length of the test."""
    monkeypatch.setattr(boto3, "Session", lambda: _session(*map(os.environ.get, _CREDENTIALS)))
    with local_bucket(s3_server, f"bucket-{secrets.token_hex(4)}"):
        yield Store()


@pytest.fixture
def export_of(tmp_path):
    """Makes small exports: the same words give the same bytes."""

    def make(words, km=None, **options):
        files = {"streams.fgb": f"streams of {words:20}\n".encode() * 20, "summary.csv": summary(km)}
        return write_export(tmp_path / secrets.token_hex(4), files, **options)

    return make


@pytest.fixture
def script(store, capsys, monkeypatch):
    """Runs bin/<name> in this process, to save its start-up, and returns its exit status and output."""
    monkeypatch.syspath_prepend(ROOT / "bin")

    def run(name, *args, **settings):
        capsys.readouterr()
        with mock.patch.dict(os.environ, settings), mock.patch.object(sys, "argv", [name, *map(str, args)]):
            status = runpy.run_path(ROOT / "bin" / name)["main"]()
        return status, capsys.readouterr().out

    return run
