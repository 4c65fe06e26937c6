"""Loading a folder of sources: all or nothing, group by group, and only what differs."""

import hashlib
import shutil
import signal
import subprocess
import time
from os import environ

import pytest

from fishway import db
from fishway.errors import UsageError
from fishway.sources.kinds import KINDS, STREAMS
from fishway.sources.load import load_sources
from sources.load import kit
from support import reference_data, script_command

WIDTHS = "fwa_stream_networks_channel_width"


def assert_stored_exactly(conn, folder):
    kinds = [kind for kind in KINDS.values() if (folder / f"{kind.qualified}.parquet").exists()]
    assert len(kinds) > 20
    for kind in kinds:
        given = kit.table(folder, kind.name)
        names = [name for name in kind.columns if name in given.column_names]
        columns = ", ".join("ST_AsBinary(geom)" if name == "geom" else name for name in names)
        expected = sorted((tuple(row.values()) for row in given.select(names).to_pylist()), key=str)
        assert kit.rows(conn, kind.name, columns) == expected, kind.name


def test_every_value_arrives_to_the_last_bit(loaded, small_basin):
    assert_stored_exactly(loaded, small_basin)


def test_every_value_of_the_reference_inputs_arrives_to_the_last_bit(empty):
    folder = reference_data("bulkley", "inputs")
    load_sources(empty, [folder])
    assert_stored_exactly(empty, folder)


def test_streams_are_stored_group_by_group_with_their_type_and_indexes(empty, small_basin, tmp_path):
    streams = kit.table(small_basin, STREAMS.name).sort_by("length_metre")
    load_sources(empty, [kit.save(streams, tmp_path, STREAMS.name)])
    order_on_disk = (
        "SELECT correlation FROM pg_stats WHERE tablename = %s AND attname = 'watershed_group_code'"
    )
    assert db.value(empty, order_on_disk, [STREAMS.name]) > 0.95
    declared = "SELECT type, coord_dimension, srid FROM geometry_columns WHERE f_table_name = %s"
    assert empty.execute(declared, [STREAMS.name]).fetchall() == [("LINESTRING", 4, 3005)]
    assert db.value(empty, "SELECT count(*) FROM pg_indexes WHERE tablename = %s", [STREAMS.name]) == 5


def test_the_same_rows_are_not_written_again_wherever_they_come_from(loaded, small_basin, tmp_path):
    before = kit.versions(loaded)
    copy = shutil.copytree(small_basin, tmp_path / "a copy")
    kit.save(kit.table(copy, STREAMS.name).sort_by("length_metre"), copy, STREAMS.name)
    load_sources(loaded, [copy])
    assert kit.written_since(loaded, before) == set()


def test_a_table_edited_by_hand_moves_its_version_and_is_restored_by_the_next_load(loaded, small_basin):
    widths, before = kit.rows(loaded, WIDTHS), kit.versions(loaded)
    loaded.execute(f"UPDATE whse_basemapping.{WIDTHS} SET channel_width = 1")
    assert kit.written_since(loaded, before) == {WIDTHS}
    load_sources(loaded, [small_basin])
    assert kit.rows(loaded, WIDTHS) == widths


def test_a_table_records_the_file_that_made_it(loaded, small_basin):
    path = small_basin / "cabd.dams.parquet"
    recorded = (
        "SELECT origin, source_version, row_count FROM fishway.source_tables WHERE table_name = 'cabd.dams'"
    )
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    assert loaded.execute(recorded).fetchall() == [(str(path.resolve()), checksum, kit.count(loaded, "dams"))]


def test_a_provider_can_limit_a_file_to_groups_or_declare_it_whole(loaded, small_basin, tmp_path):
    loaded.execute(f"TRUNCATE bcfishobs.observations, whse_basemapping.{WIDTHS}")
    observations = kit.table(small_basin, "observations")
    for rows in (observations, kit.in_groups(observations, "SYAB")):
        load_sources(loaded, [kit.published(kit.save(rows, tmp_path, "observations"), whole=True)])
    assert kit.rows(loaded, "observations", "DISTINCT watershed_group_code") == [("SYAB",)]

    load_sources(
        loaded, [kit.published(small_basin / f"whse_basemapping.{WIDTHS}.parquet", groups=("SYAC",))]
    )
    with_width = f"linear_feature_id IN (SELECT linear_feature_id FROM whse_basemapping.{WIDTHS})"
    assert kit.rows(loaded, STREAMS.name, "DISTINCT watershed_group_code", with_width) == [("SYAC",)]


@pytest.mark.parametrize(
    ("kept", "words"), [(0, "is empty: no barrier is lifted"), (3, "has shrunk sharply")]
)
def test_an_empty_or_sharply_shrunken_source_is_called_out(
    loaded, small_basin, tmp_path, caplog, kept, words
):
    loaded.execute("TRUNCATE bcfishobs.observations")
    observations = kit.table(small_basin, "observations")
    for rows in (observations, observations.slice(0, kept)):
        load_sources(loaded, [kit.save(rows, tmp_path, "observations")])
    assert words in caplog.text


def test_areas_in_square_metres_and_the_widths_that_follow_are_called_out(
    loaded, small_basin, tmp_path, caplog
):
    lakes, widths = kit.table(small_basin, "fwa_lakes_poly"), kit.table(small_basin, WIDTHS)
    kit.save(kit.with_column(lakes, "area_ha", lakes["area_ha"].to_numpy() * 1e4), tmp_path, "fwa_lakes_poly")
    kit.save(kit.with_column(widths, "channel_width", [100.0] * len(widths)), tmp_path, WIDTHS)
    load_sources(loaded, [tmp_path])
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert any("fwa_lakes_poly" in text for text in warnings)
    assert any(WIDTHS in text for text in warnings)


def test_null_local_codes_are_loaded_and_counted(loaded, small_basin, tmp_path, caplog):
    streams = kit.table(small_basin, STREAMS.name)
    codes = [None] * 17 + [code or "999" for code in streams["localcode_ltree"].to_pylist()[17:]]
    load_sources(
        loaded, [kit.save(kit.with_column(streams, "localcode_ltree", codes), tmp_path, STREAMS.name)]
    )
    assert kit.count(loaded, STREAMS.name, "localcode_ltree IS NULL") == 17
    assert any("17" in text and "no local watershed code" in text for text in caplog.messages)


@pytest.mark.parametrize(
    "theirs",
    [
        "DROP TABLE cabd.dams; CREATE TABLE cabd.dams AS SELECT 1 AS mine",
        "DROP TABLE cabd.dams; CREATE VIEW cabd.dams AS SELECT 1 AS mine",
        "DROP SCHEMA fishway CASCADE; DROP TABLE cabd.dams; CREATE TABLE cabd.dams AS SELECT 1 AS mine",
    ],
)
def test_a_table_that_the_loader_did_not_create_is_never_replaced(loaded, small_basin, theirs):
    loaded.execute(theirs)
    with pytest.raises(UsageError, match=r"did not create cabd\.dams"):
        load_sources(loaded, [small_basin / "cabd.dams.parquet"])
    assert kit.rows(loaded, "dams", "mine") == [(1,)]


def test_fixes_can_be_loaded_beside_streams_that_are_read_in_place(loaded, small_basin):
    loaded.execute("DROP SCHEMA fishway, bcfishpass CASCADE")
    load_sources(loaded, [small_basin / "overrides"])
    assert {name.partition(".")[0] for name in kit.versions(loaded)} == {"bcfishpass"}


def test_a_fault_in_a_later_file_undoes_the_earlier_ones(loaded, small_basin, tmp_path):
    before = kit.versions(loaded)
    kit.save(kit.table(small_basin, STREAMS.name).slice(5), tmp_path, STREAMS.name)
    observations = kit.table(small_basin, "observations")
    kit.save(
        kit.with_column(observations, "wscode", ["not a code"] * len(observations)), tmp_path, "observations"
    )
    with pytest.raises(UsageError, match=r"observations\.parquet, row 1, column wscode.*Nothing was loaded"):
        load_sources(loaded, [tmp_path], replace=["all"])
    assert (kit.versions(loaded), kit.count(loaded, STREAMS.name)) == (before, 600)


def test_a_missing_column_is_named(loaded, small_basin, tmp_path):
    path = kit.save(kit.table(small_basin, STREAMS.name).drop_columns("edge_type"), tmp_path, STREAMS.name)
    with pytest.raises(UsageError, match="has no column edge_type"):
        load_sources(loaded, [path])


def test_a_load_that_is_killed_half_way_leaves_the_data_whole_and_no_lock(
    small_basin, small_basin_url, loaded, tmp_path
):
    kit.save(kit.table(small_basin, STREAMS.name).slice(5), tmp_path, STREAMS.name)
    kit.save(kit.table(small_basin, "dams").slice(1), tmp_path, "dams")
    loaders = """SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND wait_event_type = 'Lock'"""

    def wait_for(count):
        deadline = time.monotonic() + 60
        while db.value(watcher, loaders) != count:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    loaded.execute("LOCK TABLE cabd.dams")  # so that it stops there, with the streams written
    command = script_command("sources_load.py", "--replace=all", tmp_path)
    with (
        db.connect(small_basin_url) as watcher,
        subprocess.Popen(command, env=environ | {"DATABASE_URL": small_basin_url}) as load,
    ):
        try:
            wait_for(1)
        finally:
            load.send_signal(signal.SIGKILL)
        wait_for(0)
        assert kit.count(watcher, STREAMS.name) == 600
