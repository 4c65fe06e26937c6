"""What the tests of a fetched basin share."""

import pyarrow as pa
import pyarrow.parquet as pq

from fishway import db
from fishway.sources.fetch import published_files as catalogue
from public_hosts import COMMIT, REPOSITORY
from publishers import parquet_bytes

# The group above the one at the mouth.
ASKED = "SYAB"
METHOD = f"{REPOSITORY}/{COMMIT}/parameters/example_newgraph/parameters_habitat_method.csv"
RIDGE_DAM = "00000000-0000-0000-0000-0000000000aa"


def all_but(*datasets):
    """What to skip, since every table that a fetch loads takes time."""
    return set(catalogue.datasets()) - {catalogue.REFERENCE, *datasets}


def column(conn, statement):
    return sorted(value for (value,) in conn.execute(statement))


def stream_groups(conn):
    return column(conn, "SELECT DISTINCT watershed_group_code FROM whse_basemapping.fwa_stream_networks_sp")


def table_versions(conn):
    return dict(conn.execute("SELECT table_name, version FROM fishway.source_tables").fetchall())


def keep_rows(hosts, path, rows):
    hosts.files[path] = parquet_bytes(pq.ParquetFile(pa.BufferReader(hosts.files[path])).read()[rows])


def observation_count(conn):
    return db.value(conn, "SELECT count(*) FROM bcfishobs.observations")
