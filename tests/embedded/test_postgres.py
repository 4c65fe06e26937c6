"""The embedded server, driven as real processes from copies of the checkout."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from fishway import db
from fishway.embedded import postgres
from fishway.errors import FishwayError, UsageError
from support import ROOT


class Checkout:
    def __init__(self, path, original=ROOT):
        self.path = path
        for folder in ("bin", "lib", ".fishway"):
            if (original / folder).exists():
                shutil.copytree(original / folder, path / folder)

    def start(self, action):
        environment = os.environ | {"PYTHONPATH": str(self.path / "lib"), "FISHWAY_SERVER": ""}
        command = [sys.executable, self.path / "bin/db_control.py", action]
        # The strictest umask must not lock the server's own user out.
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True, umask=0o077)

    def run(self, action):
        return output_of(self.start(action))


def output_of(process):
    output = process.communicate(timeout=600)[0]
    assert process.returncode == 0
    return output.strip()


def ask(url, statement):
    with db.connect(url) as conn:
        return db.value(conn, statement)


def pid_file(url):
    return Path(ask(url, "SHOW data_directory"), "postmaster.pid")


def postmaster(url):
    return psutil.Process(int(pid_file(url).read_text().split()[0]))


@pytest.fixture(scope="module")
def first_use(tmp_path_factory):
    """A new checkout, and what three commands printed when they all needed its server at once."""
    checkout = Checkout(tmp_path_factory.mktemp("a checkout"))
    try:
        yield checkout, [output_of(process) for process in [checkout.start("url") for _ in range(3)]]
    finally:
        checkout.run("destroy")


@pytest.fixture(scope="module")
def checkout(first_use):
    with db.connect(first_use[0].run("url")) as conn:
        conn.execute("CREATE TABLE kept AS SELECT 'salmon' AS word")
    return first_use[0]


def test_commands_that_start_at_once_share_one_server(first_use):
    _, urls = first_use
    assert len(set(urls)) == 1
    assert urls[0].startswith("postgresql://")


def test_the_server_has_postgis_and_lets_in_only_loopback_clients_with_the_password(checkout):
    url = checkout.run("url")
    with db.connect(url) as conn:
        conn.execute("CREATE EXTENSION postgis")
        assert db.value(conn, "SELECT round(ST_X(ST_Transform(ST_Point(-126, 54, 4326), 3005)))") == 1_000_000
    assert ask(url, "SHOW listen_addresses") == "127.0.0.1"
    assert ask(url, "SHOW fsync") == "on"
    assert postmaster(url).uids().effective != 0
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(url, password="guess")


def test_committed_rows_survive_a_kill_of_the_server_while_a_client_is_connected(checkout):
    url = checkout.run("url")
    with db.connect(url) as conn:
        conn.execute("CREATE TABLE last_words AS SELECT 'coho' AS word")
        postmaster(url).kill()
        assert checkout.run("url") == url
    assert ask(url, "SELECT word FROM last_words") == "coho"


@pytest.mark.parametrize("first_command", ["url", "stop"])
def test_a_lock_left_by_a_reboot_harms_neither_the_server_nor_the_new_owner_of_its_pid(
    checkout, first_command
):
    url = checkout.run("url")
    lock, server = pid_file(url), postmaster(url)
    for process in [server, *server.children()]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        lock.write_text(lock.read_text().replace(str(server.pid), str(bystander.pid), 1))
        checkout.run(first_command)
        assert ask(checkout.run("url"), "SELECT word FROM kept") == "salmon"
        assert bystander.poll() is None


def test_stopping_waits_out_the_workers_of_a_killed_server(checkout):
    server = postmaster(checkout.run("url"))
    worker = server.children()[0]
    worker.send_signal(signal.SIGSTOP)
    server.kill()
    stopping = checkout.start("stop")
    with pytest.raises(subprocess.TimeoutExpired):
        stopping.wait(1)
    worker.kill()
    output_of(stopping)


def test_the_server_moves_when_another_program_has_taken_its_port(checkout):
    port = urlsplit(checkout.run("url")).port
    checkout.run("stop")
    with socket.create_server(("127.0.0.1", port)):
        url = checkout.run("url")
    assert urlsplit(url).port != port
    assert ask(url, "SELECT word FROM kept") == "salmon"


def test_a_copied_checkout_gets_a_server_of_its_own_and_a_moved_one_keeps_its_data(checkout, tmp_path):
    url = checkout.run("url")
    copy = Checkout(tmp_path / "copy", checkout.path)
    try:
        other = copy.run("url")
        assert ask(other, "SELECT to_regclass('kept')") is None
        data = pid_file(other).parent
        copy.path = copy.path.rename(tmp_path / "moved")
        assert copy.run("url") == other
    finally:
        copy.run("destroy")
    assert not data.exists()
    assert ask(url, "SELECT word FROM kept") == "salmon"


def test_nothing_is_installed_or_started_when_database_url_is_set(database_url, monkeypatch, tmp_path):
    monkeypatch.setenv("FISHWAY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATABASE_URL", database_url)
    with db.connect() as conn:
        assert conn.info.dbname == database_url.rpartition("/")[2]
    assert not (tmp_path / "home").exists()


def test_a_server_that_cannot_start_says_why(checkout):
    data = pid_file(checkout.run("url")).parent
    checkout.run("stop")
    settings = data / "postgresql.auto.conf"
    settings.write_text("work_mem = 'plenty'\n")
    try:
        with pytest.raises(FishwayError, match="work_mem"):
            postgres.Server(data.parents[1]).start()
    finally:
        settings.write_text("")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root hands the server to another user")
def test_root_is_told_when_the_servers_user_cannot_reach_fishway_home(monkeypatch, tmp_path):
    monkeypatch.setenv("FISHWAY_HOME", str(tmp_path / "private" / "home"))
    (tmp_path / "private").mkdir(mode=0o700)
    with pytest.raises(UsageError, match=r"may not enter .*private"):
        postgres.url()
