import csv
import json
import os
import shutil
import socket
import warnings
from collections import namedtuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely

from fishway import db
from fishway import waits as lock_waits
from fishway.compare.snapshot import loaded_groups
from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.frame import Frame, record_frame
from fishway.pipeline.dispatch import dispatch
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.audit.database import check_database
from fishway.sources.fetch import account, download_folder, remote
from fishway.sources.fetch import published_files as catalogue
from fishway.sources.fetch.fetching import fetch_sources
from fishway.sources.fetch.versions import check_versions, recorded_versions
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin
from public_hosts import (
    BCHAMP,
    CABD,
    COMMIT,
    OBSERVATIONS,
    REFERENCE,
    REPOSITORY,
    STREAMS,
    PublicHosts,
)
from publishers import CODES, GROUP, parquet_bytes, published_files, reference_file
from support import reference_data, run_script, scratch_database

# The group above the one at the mouth.
ASKED = "SYAB"
METHOD = f"{REPOSITORY}/{COMMIT}/parameters/example_newgraph/parameters_habitat_method.csv"
ROADS = f"{BCHAMP}/bcdata/whse_basemapping.transport_line.parquet"
RIDGE_DAM = "00000000-0000-0000-0000-0000000000aa"
Upstream = namedtuple("Upstream", "basin files hosts fetched_url fetched warnings")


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


@pytest.fixture(scope="module")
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


def all_but(*datasets):
    """What to skip, since every table that a fetch loads takes time."""
    return set(catalogue.datasets()) - {catalogue.REFERENCE, *datasets}


def column(conn, statement):
    return sorted(value for (value,) in conn.execute(statement))


def stream_groups(conn):
    return column(conn, "SELECT DISTINCT watershed_group_code FROM whse_basemapping.fwa_stream_networks_sp")


def run_groups(conn):
    return column(conn, "SELECT watershed_group_code FROM bcfishpass.parameters_habitat_method")


def table_versions(conn):
    return dict(conn.execute("SELECT table_name, version FROM fishway.source_tables").fetchall())


def keep_rows(hosts, path, rows):
    hosts.files[path] = parquet_bytes(pq.ParquetFile(pa.BufferReader(hosts.files[path])).read()[rows])


def observation_count(conn):
    return db.value(conn, "SELECT count(*) FROM bcfishobs.observations")


def test_a_group_brings_those_below_it_and_their_neighbours(upstream, untouched):
    assert account.of_groups(upstream.fetched.groups).splitlines() == [
        "Groups: SYAB",
        "Below: SYAA",
        "Neighbours upstream: SYAC, SYAF, SYAG",
        "Neighbours over a ridge: SYAD",
    ]
    assert stream_groups(untouched) == sorted(upstream.fetched.groups.codes) != upstream.basin.groups
    assert column(untouched, "TABLE fishway.context_groups") == ["SYAC", "SYAD", "SYAF", "SYAG"]
    assert upstream.warnings == []


def test_the_drainage_of_the_whole_province_is_recorded(upstream, untouched):
    drains_into, pairs = upstream.basin.drains_into, set()
    for group in drains_into:
        lower = group
        while lower := drains_into.get(lower):
            pairs.add((group, lower))
    assert set(untouched.execute("TABLE fishway.published_drainage")) == pairs
    assert column(untouched, "SELECT watershed_group_code FROM fishway.published_outlets") == sorted(
        drains_into
    )


def test_every_table_has_the_rows_that_were_published_for_it(upstream, untouched):
    def rows_of(path):
        return (
            pq.read_table(path).to_pylist()
            if path.suffix == ".parquet"
            else [*csv.DictReader(path.read_text().splitlines())]
        )

    given = {
        path.stem.rpartition(".")[2]: rows_of(path)
        for path in upstream.basin.folder.rglob("*.*")
        if path.suffix in (".csv", ".parquet")
    }
    groups = upstream.fetched.groups
    features = {
        row["linear_feature_id"] for row in given["fwa_stream_networks_sp"] if row[GROUP] in groups.codes
    }
    for source in catalogue.sources().values():
        name = source.table.partition(".")[2]
        if name not in given:
            continue
        count, rows = db.value(untouched, f"SELECT count(*) FROM {source.table}"), given[name]
        if source.dataset == "roads" and source.by_group:  # chosen by nearness to the streams
            assert min(len(rows), 1) <= count <= len(rows), name
            continue
        if source.by_group or "{group}" in source.url:
            rows = [
                row
                for row in rows
                if row.get(GROUP) in groups.codes or row.get("linear_feature_id") in features
            ]
        assert count == len(rows), name
    assert catalogue.sources().keys() - table_versions(untouched).keys() == {"bcfishpass.streams_vw"}


def test_a_dry_run_says_what_is_due_and_changes_nothing(fetched, conn, published, folder):
    before = table_versions(fetched), recorded_versions(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    result = fetch_sources(fetched, [ASKED], dry_run=True)
    assert [line.partition(" (")[0] for line in account.of_dry_run(result.due, 0).splitlines()] == [
        "Would download and load bcfishobs.observations",
        "Would download cabd.dams, and load it unless it is unchanged",
        "Would download cabd.waterfalls, and load it unless it is unchanged",
        "Files: 3 to download",
    ]
    assert (table_versions(fetched), recorded_versions(fetched)) == before
    assert len(fetch_sources(conn, [ASKED], dry_run=True).due) == len(result.due) + len(result.unchanged)
    assert db.value(conn, "SELECT to_regnamespace('fishway')") is None
    assert not folder.exists()
    assert all(span for method, _, span in published.requests if method == "GET")


def test_a_fetch_names_the_one_that_it_waits_for_and_gives_up(conn, monkeypatch, caplog):
    monkeypatch.setattr(lock_waits, "QUIET_SECONDS", 0)
    monkeypatch.setenv("LOCK_WAIT", "0.2")
    holder = rf"another fetch \(process {os.getpid()}\)"
    with download_folder.held(), pytest.raises(lock_waits.LockWaitError, match=holder):
        fetch_sources(conn, [ASKED])
    assert "Waiting up to 0.2 s" in caplog.text


def test_an_ltree_without_binary_input_is_named_before_any_request(conn, published):
    conn.execute("DROP EXTENSION ltree; CREATE EXTENSION ltree VERSION '1.1'")
    with pytest.raises(FishwayError, match=r"version 1\.1 .* ALTER EXTENSION ltree UPDATE"):
        fetch_sources(conn, [ASKED])
    assert published.requests == []
    first = check_database(conn, load_config())[0]
    assert (first.place, first.stops_a_run) == ("ltree", True)
    conn.execute(first.cure.partition("run: ")[2])
    assert fetch_sources(conn, [ASKED], dry_run=True).due


def test_precipitation_that_was_loaded_by_group_is_loaded_whole_once(fetched):
    fetched.execute(
        f"UPDATE fishway.downloads SET watershed_group_code = '{ASKED}' WHERE table_name ~ 'precip'"
    )
    assert [update.source.dataset for update in fetch_sources(fetched, [ASKED]).loaded] == ["precipitation"]
    assert fetch_sources(fetched, [ASKED]).loaded == []


def test_a_fetched_group_is_modelled_as_it_is_with_the_whole_basin_loaded(
    upstream, fetched_url, fetched, database_url, conn
):
    load_sources(conn, [upstream.basin.folder])
    for url in (fetched_url, database_url):
        assert [result.model for result in dispatch(url, load_config(), [ASKED], jobs=1)] == ["ran"]
    segments = """SELECT concat_ws(' ', segmented_stream_id, gradient, channel_width, upstream_area_ha, map_upstream,
        barriers_bt_dnstr, crossings_dnstr, obsrvtn_species_codes_upstr, mapping_code_bt, mapping_code_co)
        FROM fresh.streams_vw"""
    assert column(fetched, segments) == column(conn, segments)
    assert db.value(fetched, "SELECT bool_or(NOT totals_complete) FROM fresh.crossings_vw")
    assert db.value(fetched, "SELECT count(map_upstream) * count(upstream_area_ha) FROM fresh.streams_vw") > 0


def test_neighbours_take_the_dam_over_the_ridge_and_are_modelled_only_once_named(fetched_url, fetched):
    def modelled():
        return [result.wsg for result in dispatch(fetched_url, load_config(), ["all"], jobs=1)]

    dammed = f"SELECT watershed_group_code FROM fresh.crossings_vw WHERE dam_id = '{RIDGE_DAM}'"
    assert sorted(modelled()) == ["SYAA", ASKED]
    assert column(fetched, dammed) == []
    fetch_sources(fetched, ["SYAD"], skip=["roads"])
    assert sorted(modelled()) == ["SYAA", ASKED, "SYAC", "SYAD"]
    assert column(fetched, dammed) == ["SYAD"]
    without_area = (
        "SELECT watershed_group_code FROM fresh.streams_vw GROUP BY 1 HAVING count(upstream_area_ha) = 0"
    )
    assert column(fetched, without_area) == []
    fetch_sources(fetched, [ASKED], skip=all_but("atlas"))
    assert not {"SYAC", "SYAD"} & set(column(fetched, "TABLE fishway.context_groups"))


def test_each_files_address_version_and_size_are_recorded(untouched, published):
    statement = "SELECT url, version, size_bytes, row_count FROM fishway.downloads WHERE table_name = %s"
    assert untouched.execute(statement, ["bcfishobs.observations"]).fetchall() == [
        (
            published.url + OBSERVATIONS,
            remote.stamp(published.url + OBSERVATIONS).version,
            len(published.files[OBSERVATIONS]),
            observation_count(untouched),
        )
    ]


def test_a_second_fetch_loads_nothing_even_with_the_downloads_gone(fetched, published):
    before = table_versions(fetched)
    assert fetch_sources(fetched, [ASKED]).loaded == []
    assert table_versions(fetched) == before
    whole_files = {path for method, path, span in published.requests if method == "GET" and not span}
    assert whole_files == {CABD.format("dams"), CABD.format("waterfalls")}


def test_only_what_moved_is_reported_and_fetched(fetched, published):
    before, observations = table_versions(fetched), observation_count(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    published.files[CABD.format("dams")] = json.dumps(json.loads(published.files[CABD.format("dams")])[1:])
    moved = {
        version.name for version in check_versions(recorded_versions(fetched)) if version.state != "current"
    }
    fetch_sources(fetched, [ASKED])
    written = {name for name, version in table_versions(fetched).items() if version != before[name]}
    assert moved == written == {"bcfishobs.observations", "cabd.dams"}
    assert observation_count(fetched) == observations - 1
    assert {version.state for version in check_versions(recorded_versions(fetched))} == {"current"}


def test_the_province_fetched_after_one_group_is_what_a_load_gives_and_a_dropped_table_comes_back(
    upstream, fetched, conn
):
    fetch_sources(fetched, ["all"])
    load_sources(conn, [path for path in upstream.basin.folder.iterdir() if "_order_" not in path.name])
    for table in SOURCE_TABLES.values():
        if table.is_expected and table.name not in (
            "parameters_habitat_thresholds",
            "fwa_streams_watersheds_lut",
        ):
            # Dams and falls make a trip through degrees, and measures are worked out again from geometry.
            values = [
                "ST_AsText(ST_ForcePolygonCW(ST_Force2D(ST_GeometryN(geom, 1))), 2)"
                if name == "geom"
                else name
                for name, kind in table.columns.items()
                if kind != "float8" or table.name != "fwa_stream_networks_sp"
            ]
            rows = f"SELECT ROW({', '.join(values)})::text FROM {table.qualified}"
            assert column(fetched, rows) == column(conn, rows), table.name

    crossings = "SELECT modelled_crossing_id FROM bcfishpass.modelled_stream_crossings"
    before = column(fetched, crossings)
    fetched.execute("DROP TABLE bcfishpass.modelled_stream_crossings")
    for wsgs in ([ASKED], ["all"]):
        fetch_sources(fetched, wsgs, skip=all_but("atlas", "modelled_crossings"))
    assert column(fetched, crossings) == before


def test_a_source_that_stays_down_leaves_the_database_as_it_was(fetched, published):
    before = table_versions(fetched), recorded_versions(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    published.fail(CABD.format("dams"), *[500] * remote.ATTEMPTS)
    with pytest.raises(FishwayError, match=r"(?s)answered 500.*Nothing was loaded.*SKIP=cabd"):
        fetch_sources(fetched, [ASKED])
    assert (table_versions(fetched), recorded_versions(fetched)) == before
    published.requests.clear()
    assert [update.source.dataset for update in fetch_sources(fetched, [ASKED], skip=["CABD"]).loaded] == [
        "observations"
    ]
    assert published.paths_got() == set()


def test_a_file_that_cannot_be_loaded_is_not_recorded_as_fetched(fetched, published):
    before = recorded_versions(fetched)
    published.files[OBSERVATIONS] = parquet_bytes(pa.table({"renamed": range(1000)}))
    with pytest.raises(UsageError, match="has no column observation_key"):
        fetch_sources(fetched, [ASKED], skip=all_but("observations"))
    assert recorded_versions(fetched) == before


def test_every_missing_file_is_named_before_anything_is_downloaded(conn, published):
    del published.files[OBSERVATIONS], published.files[METHOD]
    with pytest.raises(
        FishwayError, match=r"(?s)observations\.parquet.*404.*method\.csv.*SKIP=observations,fixes"
    ):
        fetch_sources(conn, ["all"])
    assert not any(path.endswith("lakes_poly.parquet") for path in published.paths_got())


def test_missing_roads_are_only_a_warning(fetched, published, caplog):
    del published.files[ROADS]
    fetch_sources(fetched, [ASKED], skip=all_but("roads"))
    assert "transport_line.parquet: the server answered 404" in caplog.text


def test_a_source_that_has_shrunk_sharply_is_loaded_only_by_force(fetched, published):
    before = observation_count(fetched)
    keep_rows(published, OBSERVATIONS, slice(0, 3))
    with pytest.raises(FishwayError, match=f"has 3 rows, where the loaded version had {before}"):
        fetch_sources(fetched, [ASKED], skip=all_but("observations"))
    assert observation_count(fetched) == before
    fetch_sources(fetched, [ASKED], force=True, skip=all_but("observations"))
    assert observation_count(fetched) == 3


def test_streams_that_were_deleted_in_sql_are_named_and_come_back_on_request(upstream, fetched, caplog):
    fetched.execute(
        "DELETE FROM whse_basemapping.fwa_stream_networks_sp WHERE watershed_group_code = %s", [ASKED]
    )
    fetch_sources(fetched, [ASKED], skip=all_but("atlas"))
    assert ASKED not in stream_groups(fetched)
    assert f"fetch with REPLACE={ASKED}" in caplog.text
    fetch_sources(fetched, [ASKED], replace=[ASKED], skip=all_but("atlas"))
    assert stream_groups(fetched) == sorted(upstream.fetched.groups.codes)


def test_the_users_rows_lie_over_a_change_upstream_until_replace_says_otherwise(fetched, published, tmp_path):
    own = tmp_path / "user_pscis_barrier_status.csv"
    own.write_text("stream_crossing_id,user_barrier_status\n7,PASSABLE\n")
    load_sources(fetched, [own])
    fetched.execute("INSERT INTO bcfishpass.user_pscis_barrier_status VALUES (9, 'POTENTIAL')")
    widths = "whse_basemapping.fwa_stream_networks_channel_width"
    fetched.execute(f"UPDATE {widths} SET channel_width = 7.77 WHERE ctid = (SELECT min(ctid) FROM {widths})")
    published.files[f"{REPOSITORY}/{COMMIT}/data/{own.name}"] = (
        b"stream_crossing_id,user_barrier_status\n7,BARRIER\n8,BARRIER\n"
    )
    statuses = "SELECT stream_crossing_id || user_barrier_status FROM bcfishpass.user_pscis_barrier_status"
    skip = all_but("fixes", "channel_width")
    for options, edited_widths in [({"force": True}, 1), ({"replace": ["all"]}, 0)]:
        fetch_sources(fetched, [ASKED], skip=skip, **options)
        assert column(fetched, statuses) == ["7PASSABLE", "8BARRIER", "9POTENTIAL"]
        assert db.value(fetched, f"SELECT count(*) FROM {widths} WHERE channel_width = 7.77") == edited_widths
    with pytest.raises(UsageError, match="REPLACE names SYAH, which this fetch does not load"):
        fetch_sources(fetched, [ASKED], replace=["syah"])


def test_a_table_that_fishway_did_not_load_is_never_replaced(fetched, published):
    fetched.execute("CREATE TABLE bcfishobs.own AS SELECT * FROM bcfishobs.observations LIMIT 1")
    fetched.execute("DROP TABLE bcfishobs.observations; ALTER TABLE bcfishobs.own RENAME TO observations")
    fetch_sources(fetched, [ASKED], force=True, skip=all_but("observations", "cabd"))
    assert observation_count(fetched) == 1
    assert OBSERVATIONS not in published.paths_got()


def test_a_fetch_adds_to_plain_fwapg_what_it_lacks(fetched_url, fetched, published):
    fetched.execute("DROP SCHEMA fishway, bcfishobs, bcfishpass, cabd, whse_fish CASCADE")
    loaded = {update.source.dataset for update in fetch_sources(fetched, [ASKED]).loaded}
    assert loaded == {"observations", "pscis", "cabd", "modelled_crossings", "fixes"}
    assert not any(table.startswith("whse_basemapping") for table in table_versions(fetched))
    assert [result.model for result in dispatch(fetched_url, load_config(), [ASKED], jobs=1)] == ["ran"]


def test_run_groups_are_bcfishpasss_and_those_asked_for_by_name(upstream, conn, published):
    mouth, *_, last = upstream.basin.groups
    published.files[METHOD] = f"watershed_group_code,model\n{last},cw\n".encode()
    fetch_sources(conn, [ASKED], skip=all_but("atlas", "fixes"))
    assert run_groups(conn) == [mouth, ASKED, last]
    fetch_sources(conn, ["all"], skip=all_but("atlas", "fixes"))
    assert stream_groups(conn) == upstream.basin.groups
    assert run_groups(conn) == [mouth, ASKED, last]


def test_bcfishpasss_own_fix_files_pass_the_row_count(fetched, published):
    for path in reference_data("fixes").glob("*.csv"):
        published.files[f"{REPOSITORY}/{COMMIT}/data/{path.name}"] = path.read_bytes()
    fetch_sources(fetched, [ASKED], skip=all_but("fixes"))
    assert db.value(fetched, "SELECT count(*) FROM bcfishpass.wsg_species_presence") == 246


@pytest.mark.parametrize(
    ("wsgs", "skip", "message"),
    [
        ([], [], "Name the watershed groups"),
        (["SYAB", "SYABB", "../x"], [], r'"SYABB" is not a watershed group. Did you mean SYAB\?\n"../X"'),
        (["SYAB"], ["raods"], 'Cannot skip "raods": it is not one of atlas, '),
    ],
)
def test_a_mistyped_request_is_refused_before_any_streams_are_asked_for(conn, published, wsgs, skip, message):
    with pytest.raises(UsageError, match=message):
        fetch_sources(conn, wsgs, skip=skip)
    assert STREAMS.format(ASKED) not in {path for _, path, _ in published.requests}


def test_a_full_disk_is_found_before_the_downloads_begin(conn, published, monkeypatch):
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    with pytest.raises(FishwayError, match="Make room, or set DOWNLOAD_DIR"):
        fetch_sources(conn, ["all"])
    assert OBSERVATIONS not in published.paths_got()


def test_a_host_that_is_down_is_never_taken_to_be_unchanged(untouched, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/{COMMIT}"
        versions = check_versions([entry | {"url": url} for entry in recorded_versions(untouched)])
    assert {version.state for version in versions} == {"unreachable"}
    assert len(waits) <= remote.CONNECTIONS * remote.ATTEMPTS


def test_the_check_script_tells_moved_from_pinned(fetched_url, published):
    published.files[f"{REPOSITORY}/main/data/cabd_exclusions.csv"] += b"another\n"
    pinned = run_script("sources_check.py", DATABASE_URL=fetched_url)
    assert pinned.returncode == 0, pinned.stderr
    assert "cabd_exclusions" in pinned.stdout
    assert "1 pinned" in pinned.stdout

    keep_rows(published, STREAMS.format(ASKED), slice(1, None))
    moved = run_script("sources_check.py", "--json", DATABASE_URL=fetched_url)
    assert moved.returncode == 1
    assert [version["groups"] for version in json.loads(moved.stdout) if version["state"] == "moved"] == [
        [ASKED]
    ]


def test_the_fetch_script_adds_bcfishpasss_results_as_the_reference(upstream, fetched_url, published):
    streams = pq.read_table(upstream.basin.folder / "whse_basemapping.fwa_stream_networks_sp.parquet")
    for name, value in {
        "access_bt": 1,
        "spawning_bt": 0,
        "rearing_bt": 0,
        "mapping_code_bt": "ACCESS;NONE",
    }.items():
        streams = streams.append_column(name, pa.repeat(value, len(streams)))
    published.files[REFERENCE] = reference_file(streams)
    for outcome in ("loaded", "unchanged"):
        result = run_script("sources_fetch.py", f"--wsgs={ASKED}", "--reference", DATABASE_URL=fetched_url)
        assert result.returncode == 0, result.stderr
        assert result.stdout.startswith(f"Groups: {ASKED}\nBelow: SYAA\n")
        assert result.stdout.endswith(f"Reference: {outcome}\n")
        assert "site-packages" not in result.stderr, "a library's warning"
    assert published.ranges_asked(REFERENCE) == [None]
    with db.connect(fetched_url) as conn:
        assert loaded_groups(conn) == ["SYAA", ASKED]


def test_the_check_does_not_ask_for_the_groups_below_a_neighbour(fetched):
    def outlets_missing():
        return [
            finding.problem
            for finding in check_database(fetched, load_config())
            if "not loaded" in finding.problem
        ]

    fetched.execute(
        "UPDATE whse_basemapping.fwa_stream_networks_sp SET stream_order = 3, wscode_ltree = '100.200000'"
        " WHERE watershed_group_code = 'SYAD'"
    )
    assert outlets_missing() == []
    fetched.execute("DELETE FROM fishway.context_groups")
    assert "group SYAD" in outlets_missing()[0]


def test_the_check_names_the_users_unmatched_fixes_and_not_the_provinces(fetched, published):
    path = f"{REPOSITORY}/{COMMIT}/data/cabd_exclusions.csv"
    published.files[path] += b"00000000-0000-0000-0000-00000000000a,dams,,,,\n"
    fetch_sources(fetched, [ASKED], skip=all_but("fixes"))
    fetched.execute("INSERT INTO bcfishpass.cabd_exclusions (cabd_id) VALUES ('mistyped')")
    findings = check_database(fetched, load_config())
    [problem] = [finding.problem for finding in findings if "match nothing" in finding.problem]
    assert problem.endswith("(1: cabd_id mistyped).")


def test_a_database_that_holds_another_river_is_refused_before_any_request(conn, hosts):
    record_frame(conn, Frame("Tasmania", 32755, 146, -43, 148, -41))
    with pytest.raises(UsageError, match="holds Tasmania"):
        fetch_sources(conn, ["BULK"])
    assert not hosts.requests
