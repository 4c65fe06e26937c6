"""What a fetch puts in the tables, and what it leaves of the rows already there."""

import csv

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fishway import db
from fishway.compare.snapshot import loaded_groups
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.fetch import published_files as catalogue
from fishway.sources.fetch.fetching import fetch_sources
from fishway.sources.load import load_sources
from public_hosts import COMMIT, OBSERVATIONS, REFERENCE, REPOSITORY
from publishers import GROUP, reference_file
from sources.fetch.kit import ASKED, all_but, column, observation_count, stream_groups, table_versions
from support import reference_data, run_script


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


def test_precipitation_that_was_loaded_by_group_is_loaded_whole_once(fetched):
    fetched.execute(
        f"UPDATE fishway.downloads SET watershed_group_code = '{ASKED}' WHERE table_name ~ 'precip'"
    )
    assert [update.source.dataset for update in fetch_sources(fetched, [ASKED]).loaded] == ["precipitation"]
    assert fetch_sources(fetched, [ASKED]).loaded == []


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


def test_bcfishpasss_own_fix_files_pass_the_row_count(fetched, published):
    for path in reference_data("fixes").glob("*.csv"):
        published.files[f"{REPOSITORY}/{COMMIT}/data/{path.name}"] = path.read_bytes()
    fetch_sources(fetched, [ASKED], skip=all_but("fixes"))
    assert db.value(fetched, "SELECT count(*) FROM bcfishpass.wsg_species_presence") == 246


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
