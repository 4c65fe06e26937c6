"""The embedded PostgreSQL with PostGIS: one server for each checkout, on loopback, with a password."""

import fcntl
import hashlib
import json
import logging
import os
import pwd
import secrets
import shutil
import signal
import socket
import stat
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from fishway import paths, settings
from fishway.embedded import programs
from fishway.errors import FishwayError, UsageError

log = logging.getLogger(__name__)

ROLE = "modeller"
START_SECONDS = 300  # crash recovery after a provincial run can take minutes

_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "shared_buffers": "1GB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "8GB",
    "checkpoint_timeout": "15min",
    "wal_buffers": "64MB",
    "wal_writer_delay": "10ms",
    "wal_init_zero": "off",
    "shared_preload_libraries": "postgis-3,ltree",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "random_page_cost": "1.1",
    "default_toast_compression": "lz4",
    "max_locks_per_transaction": "256",
}


def url(database: str = "fishway") -> str:
    """Start the server if need be, create the database if need be, and return its URL."""
    server = Server.of_this_checkout()
    with programs.locked(server.lock):
        server.start()
        return server.database(database)


def emptied_url(database: str) -> str:
    """As `url`, but whatever the database held is gone."""
    with psycopg.connect(url("postgres"), autocommit=True) as conn:
        conn.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(database)))
    return url(database)


def stop() -> None:
    server = Server.of_this_checkout()
    with programs.locked(server.lock):
        server.stop()


def destroy() -> None:
    server = Server.of_this_checkout()
    with programs.locked(server.lock):
        server.stop()
        shutil.rmtree(server.folder, ignore_errors=True)


def _checkout_id() -> str:
    """Kept in the checkout, so that the data follows a move and a new clone starts empty."""
    if paths.CHECKOUT is None:
        return "installed"
    marker = paths.CHECKOUT / ".fishway" / "server.json"
    with programs.locked(marker.with_suffix(".lock")):
        saved = json.loads(marker.read_text()) if marker.exists() else {}
        if saved.get("checkout") != str(paths.CHECKOUT):
            original = Path(saved.get("checkout", paths.CHECKOUT)) / ".fishway" / marker.name
            was_moved = saved and not original.exists()
            saved = {
                "id": saved["id"] if was_moved else secrets.token_hex(6),
                "checkout": str(paths.CHECKOUT),
            }
            _write_whole(marker, json.dumps(saved))
    return saved["id"]


def _write_whole(path: Path, text: str) -> None:
    draft = path.with_suffix(".draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Server:
    folder: Path

    @classmethod
    def of_this_checkout(cls) -> "Server":
        name = settings.get("FISHWAY_SERVER")
        folder = hashlib.sha256(name.encode()).hexdigest()[:12] if name else _checkout_id()
        return cls(programs.home() / "servers" / folder)

    @property
    def lock(self) -> Path:
        return self.folder.with_suffix(".lock")

    @property
    def data(self) -> Path:
        return self.folder / "postgres" / "data"

    def url(self, database: str) -> str:
        password, port = ((self.folder / name).read_text() for name in ("password", "port"))
        return f"postgresql://{ROLE}:{password}@127.0.0.1:{port}/{database}"

    def is_alive(self) -> bool:
        """Every server process inherits a lock on one file; unlike a pid, it cannot outlive them."""
        if not (self.folder / "alive").exists():
            return False
        with (self.folder / "alive").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def start(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        launches = 0
        while time.monotonic() < deadline:
            if not self.is_alive():
                if launches == 3:  # more than one, since another program may take the port first
                    break
                self._launch()
                launches += 1
            if self._answers():
                return
            time.sleep(0.05)
        last_words = (self.folder / "server.log").read_text(errors="replace").strip().splitlines()[-3:]
        raise FishwayError(f"The embedded database in {self.folder} did not start:\n" + "\n".join(last_words))

    def stop(self) -> None:
        while self.is_alive():
            # A server that is just starting has no pid yet, and a killed one leaves its workers to notice.
            with suppress(FileNotFoundError, ValueError, ProcessLookupError):
                os.kill(int((self.data / "postmaster.pid").read_bytes().partition(b"\n")[0]), signal.SIGINT)
            time.sleep(0.05)

    def database(self, name: str) -> str:
        with psycopg.connect(self.url("postgres"), autocommit=True) as conn:
            if not conn.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                conn.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        return self.url(name)

    def _answers(self) -> bool:
        return psycopg.pq.PGconn.ping(f"{self.url('postgres')}?connect_timeout=2".encode()) == 0

    def _launch(self) -> None:
        _check_reach(programs.home())
        prefix = programs.install("postgresql-18-postgis-3.6", ["postgresql=18", "postgis=3.6"])
        if not self.data.exists():
            self._initialise(prefix)
        # No server process is alive, so this is left from a crash or a reboot.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        port_file = self.folder / "port"
        port = free_port(int(port_file.read_text()) if port_file.exists() else 0)
        _write_whole(port_file, str(port))
        with (self.folder / "alive").open("a") as alive, (self.folder / "server.log").open("w") as output:
            fcntl.flock(alive, fcntl.LOCK_EX)
            subprocess.Popen(
                [f"{prefix}/bin/postgres", f"-D{self.data}", f"-p{port}"]
                + [f"--{name}={value}" for name, value in _SETTINGS.items()],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[alive.fileno()],
                start_new_session=True,
                **_unprivileged(prefix),
            ).returncode = 0  # it outlives this process, which must not wait for it

    def _initialise(self, prefix: Path) -> None:
        log.info("Creating the embedded database in %s", self.folder)
        owned = self.data.parent
        shutil.rmtree(owned, ignore_errors=True)
        with programs.readable_by_all():
            owned.mkdir(parents=True)
        password = secrets.token_hex(16)
        _write_whole(self.folder / "password", password)
        _write_whole(owned / "password", password)
        identity = _unprivileged(prefix)
        if "user" in identity:
            for path in (owned, owned / "password"):
                os.chown(path, identity["user"], identity["group"])
        options = ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-data-checksums"]
        command = [f"{prefix}/bin/initdb", f"-D{owned}/draft", f"-U{ROLE}", f"--pwfile={owned}/password"]
        result = subprocess.run([*command, *options], capture_output=True, text=True, **identity)
        (owned / "password").unlink()
        if result.returncode:
            raise FishwayError(f"Cannot create the embedded database in {owned}: {result.stderr.strip()}")
        (owned / "draft").rename(self.data)


def _check_reach(home: Path) -> None:
    if os.geteuid() != 0:
        return
    for folder in (home.resolve(), *home.resolve().parents):
        if not folder.stat().st_mode & stat.S_IXOTH:
            raise UsageError(
                f'Under root the embedded database runs as "nobody", who may not enter {folder}. '
                "Set FISHWAY_HOME to a folder that every user can reach, or unset it."
            )


def _unprivileged(prefix: Path) -> dict[str, Any]:
    """How to run a server program. Postgres refuses to run as root."""
    environment = {"PATH": f"{prefix}/bin:{os.defpath}", "PROJ_DATA": f"{prefix}/share/proj", "LC_ALL": "C"}
    if os.geteuid() != 0:
        return {"env": environment, "cwd": "/"}
    nobody = pwd.getpwnam("nobody")
    return {"env": environment, "cwd": "/", "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
