"""What every connection does: it keeps its password, waits aloud and not for ever, and knows a pooler."""

import os
import random
import shutil
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from dispatching import started, until
from fishway import db, waits
from fishway.embedded.postgres import free_port
from fishway.errors import UsageError


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(waits, "QUIET_SECONDS", 0.1)
    monkeypatch.setenv("LOCK_WAIT", "1.5")


def test_no_piece_of_any_password_is_in_a_message(monkeypatch):
    def refuse_as_libpq_does(**parts):
        quoted = [parts.get(key) for key in ("host", "port", "dbname", "user")]
        raise psycopg.OperationalError(f"connection failed: no luck with {quoted}")

    monkeypatch.setattr(waits.WatchedConnection, "connect", refuse_as_libpq_does)
    rng = random.Random(1)
    pieces = ["zq", "9876", "zq", "9876", *"/@:?#%&=[], '\\é", "%40", "%ff", "?user=", "?host=", "://"]
    for _ in range(3000):
        password = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        for typed in (password, quote(password, safe="")):
            url = f"postgresql://me:{typed}@127.0.0.1:5/fish"
            with pytest.raises(UsageError) as refusal:
                db.connect(url)
            said = f"{refusal.value} {db.label(url)}"
            assert "zq" not in said and "9876" not in said, url
        assert "127.0.0.1:5/fish" in str(refusal.value)
        assert db.without_password(url) == "host=127.0.0.1 port=5 dbname=fish user=me"


def test_a_setting_that_the_server_rejects_as_windows_does_is_left_out(database_url, monkeypatch):
    monkeypatch.setitem(db._SESSION_IF_POSSIBLE, "client_connection_check_interval", "-1")
    with db.connect(database_url) as conn:
        assert [db.value(conn, f"SHOW {name}") for name in ("client_connection_check_interval", "jit")] == [
            "0",
            "off",
        ]


def test_any_wait_names_the_holder_and_ends(database_url, impatient, caplog):
    with db.connect(make_conninfo(database_url, application_name="QGIS")) as holder:
        holder.execute("SELECT pg_advisory_lock(1)")
        named = rf"process {holder.info.backend_pid} \(QGIS"
        with db.connect(database_url) as conn, pytest.raises(waits.LockWaitError, match=named):
            conn.execute("SELECT pg_advisory_lock(1)")
    assert caplog.text.count("Waiting up to 1.5 s for a lock, held by process") == 1


def test_a_fishway_command_at_work_is_waited_for_past_the_limit_and_an_idle_one_is_not(
    database_url, impatient, monkeypatch, caplog
):
    monkeypatch.setenv("LOCK_WAIT", "0.6")
    statement = "SELECT pg_advisory_lock(1)"
    with db.connect(database_url) as holder, db.connect(database_url) as conn, ThreadPoolExecutor() as pool:
        holder.execute(statement)
        waiter = pool.submit(waits.take_lock, conn, statement)
        until(lambda: holder.execute("SELECT 1") and "goes on waiting" in caplog.text)
        holder.execute("SELECT pg_advisory_unlock(1)")
        waiter.result()
        with pytest.raises(waits.LockWaitError):
            waits.take_lock(holder, statement)


def test_readers_pass_a_writer_that_waits_for_the_whole_table(database_url, impatient, caplog):
    def alter():
        with db.connect(database_url) as conn, conn.transaction():
            waits.lock_out_readers(conn, "public", ["free", "held", "absent"])
            return db.value(conn, "SHOW lock_timeout")

    with db.connect(database_url) as holder, db.connect(database_url) as reader, ThreadPoolExecutor() as pool:
        holder.execute("CREATE TABLE free (); CREATE TABLE held ()")
        with holder.transaction():
            holder.execute("SELECT FROM held")
            writer = pool.submit(alter)
            until(lambda: "Waiting up to" in caplog.text)
            reader.execute("SELECT FROM free, held")
            assert not writer.done()
            with pytest.raises(waits.LockWaitError, match=f"process {holder.info.backend_pid} "):
                writer.result()
        assert alter() == "1500ms"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("round_robin", [0, 1])
def test_pgbouncer_is_refused_in_transaction_mode_and_works_in_session_mode(database_url, round_robin):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("pgbouncer is not installed")
    server, port = conninfo_to_dict(database_url), free_port()
    target = " ".join(f"{key}={server[key]}" for key in ("host", "port", "dbname", "user", "password"))
    with tempfile.TemporaryDirectory() as folder:
        ini = Path(folder, "pgbouncer.ini")
        ini.write_text(
            f"[databases]\nshared = {target} pool_mode=transaction\nown = {target} pool_mode=session\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            f"server_round_robin = {round_robin}\n" + "user = nobody\n" * (os.geteuid() == 0)
        )
        with started([program, "--quiet", str(ini)]):
            until(lambda: is_listening(port))
            pooled = f"postgresql://anyone@127.0.0.1:{port}"
            with (
                db.connect(f"{pooled}/shared", allow_pooler=True) as one,
                db.connect(f"{pooled}/shared", allow_pooler=True) as two,
                one.transaction(),
            ):
                assert db.value(one, "SHOW lock_timeout") == db.value(two, "SHOW lock_timeout") == "0"
            with pytest.raises(db.PoolerError, match="pool_mode = session"):
                db.connect(f"{pooled}/shared")
            with db.connect(f"{pooled}/own") as conn:
                assert db.value(conn, "SHOW lock_timeout") == "1min"
