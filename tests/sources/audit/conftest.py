"""Databases shaped as fwapg and bcfishpass make them, on the embedded server and Debian's PostgreSQL 15."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from psycopg.conninfo import make_conninfo

from fishway import db
from fishway.config import load_config
from fishway.embedded import postgres
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.audit.database import check_database
from fishway.sources.load import load_sources
from support import scratch_database

DEBIAN = Path("/usr/lib/postgresql/15/bin")
DEBIAN_POSTGIS = Path("/usr/share/postgresql/15/extension/postgis.control")
SOURCE_SCHEMAS = ", ".join(sorted({table.schema for table in SOURCE_TABLES.values()}))


@dataclass(frozen=True)
class Existing:
    admin_url: str
    role: str
    url: str  # as the role, which may read the sources and create schemas


@contextmanager
def debian_database():
    if not DEBIAN_POSTGIS.exists():
        pytest.skip("PostgreSQL 15 is not installed: apt-get install postgresql-15-postgis-3")
    identity = {"user": "nobody"} if os.geteuid() == 0 else {}
    password, port = secrets.token_hex(8), postgres.free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(password)
        for path in (folder, f"{folder}/password") if identity else ():
            shutil.chown(path, **identity)

        def run(program, *args):
            command = [DEBIAN / program, "-D", "data", *args]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **identity)

        run(
            "initdb",
            "-U",
            "admin",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        options = f"-p {port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "-l", "log", "-o", options)
        try:
            yield f"postgresql://admin:{password}@127.0.0.1:{port}/template1"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def upstream_type(table, column, kind):
    """The type that fwapg, bcfishpass and bcdata's bc2pg give a column."""
    from_catalogue = table.schema.startswith("whse_") and not table.name.startswith(("fwa_", "transport_"))
    if column == "cabd_id":
        return "uuid USING cabd_id::uuid" if table.schema == "cabd" else "text"
    if column == "geom" and table.schema == "cabd":
        return "geometry(Point, 4326) USING ST_Transform(ST_Force2D(geom), 4326)"
    if column == "geom" and from_catalogue:
        return "geometry(Geometry, 3005) USING ST_Multi(ST_Force2D(geom))"
    if kind == "text":
        return "varchar"
    if kind in ("int4", "int8", "float8") and (
        from_catalogue or table.name == "parameters_habitat_thresholds"
    ):
        return "numeric"
    if (table.name, column) == ("fwa_stream_networks_discharge", "linear_feature_id"):
        return "int4"
    if (table.name, column) == ("cabd_additions", "downstream_route_measure"):
        return "int4"
    return "int2" if column == "passability_status_code" else None


def make_foreign(conn):
    """Leave no sign that Fishway loaded the sources."""
    conn.execute("DROP SCHEMA fishway CASCADE; CREATE EXTENSION intarray")
    assert not db.value(conn, "SELECT count(*) FROM pg_trigger WHERE tgname LIKE 'fishway%'")
    for table in SOURCE_TABLES.values():
        types = {column: upstream_type(table, column, kind) for column, kind in table.columns.items()}
        changes = ", ".join(f"ALTER {column} TYPE {kind}" for column, kind in types.items() if kind)
        if changes and db.table_exists(conn, table.schema, table.name):
            conn.execute(f"ALTER TABLE {table.qualified} {changes}")


@contextmanager
def existing_template(server, basin, loaded_url):
    if server == "embedded":
        with scratch_database(loaded_url) as url:
            with db.connect(url) as conn:
                make_foreign(conn)
            yield url
    else:
        with debian_database() as url:
            with db.connect(url) as conn:
                load_sources(conn, [basin.folder])
                make_foreign(conn)
            yield url


@pytest.fixture(scope="session")
def template_url(request, basin, loaded_url):
    """On the embedded server, unless a test names servers for this fixture."""
    with existing_template(getattr(request, "param", "embedded"), basin, loaded_url) as url:
        yield url


@contextmanager
def copy_with_a_reader(template_url):
    role, password = f"reader_{secrets.token_hex(4)}", secrets.token_hex(8)
    with scratch_database(template_url) as url, db.connect(url) as admin:
        database = admin.info.dbname
        admin.execute(
            f"""CREATE ROLE {role} LOGIN PASSWORD '{password}';
            REVOKE TEMPORARY ON DATABASE {database} FROM PUBLIC;
            GRANT CREATE ON DATABASE {database} TO {role};
            GRANT USAGE ON SCHEMA {SOURCE_SCHEMAS} TO {role};
            GRANT SELECT ON ALL TABLES IN SCHEMA {SOURCE_SCHEMAS} TO {role}"""
        )
        yield Existing(url, role, make_conninfo(url, user=role, password=password))
    with db.connect(f"{url.rpartition('/')[0]}/postgres") as admin:
        admin.execute(f"DROP ROLE {role}")


@pytest.fixture
def existing(template_url):
    with copy_with_a_reader(template_url) as copy:
        yield copy


@pytest.fixture(scope="module")
def usual_findings(template_url):
    """What the check tells a reader of the database as it is."""
    with copy_with_a_reader(template_url) as copy, db.connect(copy.url) as connection:
        return check_database(connection, load_config())


@pytest.fixture
def admin(existing):
    with db.connect(existing.admin_url) as connection:
        yield connection


@pytest.fixture
def reader(existing):
    with db.connect(existing.url) as connection:
        yield connection
