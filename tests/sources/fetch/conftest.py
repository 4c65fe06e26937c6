import warnings
from collections import namedtuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from fishway import db
from fishway.sources.fetch import remote
from fishway.sources.fetch.fetching import fetch_sources
from fishway.synthetic import write_basin
from public_hosts import PublicHosts
from publishers import CODES, GROUP, published_files
from sources.fetch.kit import ASKED, RIDGE_DAM
from support import scratch_database

Upstream = namedtuple("Upstream", "basin files hosts fetched_url fetched warnings")


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which are noted instead of being sat through."""
    asked = []
    monkeypatch.setattr(remote, "sleep", asked.append)
    return asked


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "downloads"


@pytest.fixture(autouse=True)
def hosts(monkeypatch, folder, waits):
    """Every test here has a mirror on loopback, empty until the test fills it."""
    with PublicHosts({}) as server:
        monkeypatch.setenv("SOURCES_MIRROR", server.url)
        monkeypatch.setenv("DOWNLOAD_DIR", str(folder))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


def edit(path, change):
    pq.write_table(change(pq.read_table(path)), path)


def put_a_dam_over_the_ridge(basin):
    """One of SYAD's creeks is moved to end 40 m from one of the asked group's, and is dammed there."""
    path = basin.folder / "whse_basemapping.fwa_stream_networks_sp.parquet"
    streams = pq.read_table(path)
    rows = streams.to_pylist()
    ours, theirs = (
        next(
            row for row in reversed(rows) if (row[GROUP], row["stream_order"]) == (group, 1) and row[CODES[1]]
        )
        for group in (ASKED, "SYAD")
    )
    dam = shapely.get_coordinates(shapely.from_wkb(ours["geom"]))[-1] + [40, 0]
    shift = dam - shapely.get_coordinates(shapely.from_wkb(theirs["geom"]))[1]
    points = shapely.get_coordinates(shapely.from_wkb(theirs["geom"]), include_z=True, include_m=True)
    text = ", ".join(" ".join(map(str, point)) for point in points + np.append(shift, [0, 0]))
    theirs["geom"] = shapely.to_wkb(shapely.from_wkt(f"LINESTRING ZM ({text})"), flavor="iso")
    pq.write_table(pa.Table.from_pylist(rows, streams.schema), path)
    row = {"cabd_id": RIDGE_DAM, "passability_status_code": 1, "geom": shapely.Point(dam).wkb}
    edit(
        basin.folder / "cabd.dams.parquet",
        lambda dams: pa.Table.from_pylist([*dams.to_pylist(), row], dams.schema),
    )


def file_precipitation_under_another_group(basin):
    """As fwapg does for a reach that two groups share."""
    path = basin.folder / "whse_basemapping.fwa_stream_networks_mean_annual_precip.parquet"
    edit(path, lambda reaches: reaches.append_column(GROUP, pa.repeat(basin.groups[-1], len(reaches))))


@pytest.fixture(scope="session")
def upstream(tmp_path_factory):
    """A basin as its publishers would hold it, and a database into which one group has been fetched."""
    scratch = tmp_path_factory.mktemp("upstream")
    basin = write_basin(scratch / "basin", features=400, groups=8)
    put_a_dam_over_the_ridge(basin)
    file_precipitation_under_another_group(basin)
    files = published_files(basin.folder)
    with PublicHosts(files) as hosts, scratch_database() as url:
        with pytest.MonkeyPatch.context() as patch, db.connect(url) as conn:
            patch.setenv("SOURCES_MIRROR", hosts.url)
            patch.setenv("DOWNLOAD_DIR", str(scratch / "downloads"))
            patch.setenv("no_proxy", "127.0.0.1")
            with warnings.catch_warnings(record=True, action="always") as caught:
                fetched = fetch_sources(conn, [ASKED.lower()])
        yield Upstream(basin, files, hosts, url, fetched, [str(warning.message) for warning in caught])


@pytest.fixture
def published(upstream, monkeypatch):
    """The server that the group was fetched from, as it was then."""
    upstream.hosts.files = dict(upstream.files)
    upstream.hosts.faults.clear()
    upstream.hosts.requests.clear()
    monkeypatch.setenv("SOURCES_MIRROR", upstream.hosts.url)
    return upstream.hosts


@pytest.fixture
def fetched_url(upstream, published, new_database):
    return new_database(copy_of=upstream.fetched_url)


@pytest.fixture
def fetched(fetched_url):
    with db.connect(fetched_url) as connection:
        yield connection


@pytest.fixture
def untouched(upstream, published):
    """The fetched database itself, for tests that only read it."""
    with db.connect(upstream.fetched_url) as connection:
        connection.execute("SET default_transaction_read_only = on")
        yield connection
