"""Whose rows are in force, what a load may remove, and what comes back."""

import json
import shutil

import openpyxl
import pytest

import released
from fishway import db
from fishway.errors import UsageError
from fishway.sources.kinds import KINDS, STREAMS
from fishway.sources.ledger.load_report import list_sources
from fishway.sources.ledger.origins import changed_files
from fishway.sources.ledger.upgrade import upgrade_registry
from fishway.sources.load import load_sources
from fishway.sources.load.unload import unload_sources
from sources.load import kit
from support import reference_case, run_script

STATUS = "user_pscis_barrier_status"
STATUSES = "stream_crossing_id,user_barrier_status"
CROSSINGS = "user_crossing_misc_id,blue_line_key,downstream_route_measure,crossing_type,crossing_subtype,barrier_status"
FISH = ",".join(KINDS["observations"].required)


def fix_rows(conn, name, columns, where="true"):
    statement = f"SELECT {columns} FROM fishway.fix_rows(%s) WHERE {where}"
    return sorted(conn.execute(statement, [KINDS[name].qualified]).fetchall(), key=str)


def every_row(conn):
    names = [name.partition(".")[2] for name in kit.versions(conn)]
    return {name: kit.rows(conn, name) for name in names}


def test_a_fix_covers_an_earlier_one_says_so_and_is_known_by_file_and_line(empty, tmp_path, caplog):
    published = kit.write(tmp_path / "published" / f"{STATUS}.csv", STATUSES, "1,BARRIER", "2,BARRIER")
    crew = kit.write(tmp_path / "crew" / f"{STATUS}.csv", STATUSES, "3,UNKNOWN", "1,PASSABLE")
    load_sources(empty, [kit.published(published)])
    load_sources(empty, [crew])
    assert "covers 1 published row with the same stream_crossing_id" in caplog.text
    empty.execute(f"UPDATE bcfishpass.{STATUS} SET notes = 'seen' WHERE stream_crossing_id = 3")
    assert fix_rows(empty, STATUS, "cells ->> 'stream_crossing_id', origin_kind, line, covered_by") == [
        ("1", "file", 3, None),
        ("1", "published", 2, f"{STATUS}.csv, line 3"),
        ("2", "published", 3, None),
        ("3", "file", 2, "an edit in SQL"),
        ("3", "sql", None, None),
    ]
    listed = [(each.kind, each.rows, each.covered) for each in list_sources(empty)]
    assert listed == [("published", 2, 1), ("file", 2, 1), ("sql", 1, 0)]
    load_sources(empty, [kit.write(crew, STATUSES, "3,UNKNOWN")])
    assert "in force in place of deleted rows: 1 published row" in caplog.text
    assert "covers 1 row edited in SQL" in caplog.text


def test_two_files_in_one_load_must_agree_and_then_each_owns_the_row(empty, tmp_path):
    north = kit.write(tmp_path / "north" / f"{STATUS}.csv", STATUSES, "1,BARRIER", "2,BARRIER")
    south = kit.write(tmp_path / "south" / f"{STATUS}.csv", STATUSES, "1,PASSABLE", "3,BARRIER")
    with pytest.raises(UsageError, match="conflicts with"):
        load_sources(empty, [north, south])
    load_sources(empty, [north, kit.write(south, STATUSES, "1,BARRIER", "3,BARRIER")])
    shutil.rmtree(north.parent)
    unload_sources(empty, [north.parent])
    assert kit.rows(empty, STATUS, "stream_crossing_id") == [(1,), (3,)]
    with pytest.raises(UsageError, match="Nothing is loaded from"):
        unload_sources(empty, [tmp_path / "sou"])


def test_each_crews_crossing_numbers_are_kept_apart_and_their_ids_stay(empty, tmp_path):
    def crew(name, *crossings):
        lines = [f"{number},{line},5,CBS,ROUND,BARRIER" for number, line in crossings]
        return kit.write(tmp_path / name / "user_crossings_misc.csv", CROSSINGS, *lines)

    def ids_by_line():
        return dict(kit.rows(empty, "user_crossings_misc", "blue_line_key, user_crossing_misc_id"))

    load_sources(empty, [crew("a", (1, 10), (2, 20)), crew("b", (1, 30), (3, 40))])
    assert ids_by_line() == {10: 1, 20: 2, 30: 100_001, 40: 3}
    load_sources(empty, [kit.published(crew("published", (2, 20), (3, 50)))])
    assert ids_by_line() == {10: 1, 20: 2, 30: 100_001, 40: 3, 50: 100_003}
    unload_sources(empty, [tmp_path / "a"])
    load_sources(empty, [crew("b", (3, 40), (1, 31))])
    assert ids_by_line() == {20: 2, 31: 100_001, 40: 3, 50: 100_003}


def test_a_tab_that_is_deleted_takes_its_rows_and_a_file_that_is_deleted_does_not(empty, tmp_path, caplog):
    book = openpyxl.Workbook()
    for name, rows in {STATUS: [STATUSES, "1,BARRIER"], "cabd_exclusions": ["cabd_id", "abc"]}.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row.split(","))
    book.save(tmp_path / "fixes.xlsx")
    other = kit.write(
        tmp_path / "user_modelled_crossing_fixes.csv", "modelled_crossing_id,structure", "1,OBS"
    )
    load_sources(empty, [tmp_path])
    del book["cabd_exclusions"]
    book.save(tmp_path / "fixes.xlsx")
    other.unlink()
    assert changed_files(empty) == [str(tmp_path / "fixes.xlsx")]
    load_sources(empty, [tmp_path])
    assert [kit.count(empty, name) for name in (STATUS, "cabd_exclusions", other.stem)] == [1, 0, 1]
    assert f"make unload SRC={other}" in caplog.text
    assert changed_files(empty) == []


def test_a_zip_is_called_changed_when_its_content_is_and_not_when_it_is_touched(empty, tmp_path):
    fixes = kit.write(tmp_path / f"{STATUS}.csv", STATUSES, "1,BARRIER")
    archive = kit.zipped(tmp_path / "fixes.zip", [fixes], tmp_path)
    load_sources(empty, [archive])
    archive.write_bytes(archive.read_bytes())
    assert changed_files(empty) == []
    kit.zipped(archive, [kit.write(fixes, STATUSES, "1,PASSABLE")], tmp_path)
    assert changed_files(empty) == [str(archive)]


def test_streams_that_a_file_replaced_come_back_to_the_last_bit_when_it_is_unloaded(
    loaded, small_basin, tmp_path
):
    before = every_row(loaded)
    streams = kit.in_groups(kit.table(small_basin, STREAMS.name), "SYAB").slice(2)
    path = kit.save(kit.with_column(streams, "gnis_name", ["Renamed"] * len(streams)), tmp_path, STREAMS.name)
    with pytest.raises(UsageError, match=r"came from somewhere else:\n  SYAB 2\n"):
        load_sources(loaded, [path])
    with pytest.raises(UsageError, match=r'REPLACE names "SYAD".*Did you mean'):
        load_sources(loaded, [path], replace=["syad"])
    versions = kit.versions(loaded)
    assert load_sources(loaded, [path], replace=["syab"], dry_run=True)[0].rows == 598
    assert kit.versions(loaded) == versions

    load_sources(loaded, [path], replace=["syab"])
    assert (kit.count(loaded, STREAMS.name), kit.count(loaded, STREAMS.name, "gnis_name = 'Renamed'")) == (
        598,
        len(streams),
    )
    unload_sources(loaded, [path])
    assert every_row(loaded) == before


def test_a_fetch_keeps_edits_of_a_source_until_they_are_told_to_give_way(empty, small_basin, caplog):
    files = [
        kit.published(small_basin / f"{KINDS[name].qualified}.parquet") for name in (STREAMS.name, "dams")
    ]
    load_sources(empty, files)
    as_published = every_row(empty)
    empty.execute("UPDATE cabd.dams SET dam_name_en = 'Mine'")
    empty.execute(f"DELETE FROM {STREAMS.qualified} WHERE watershed_group_code = 'SYAC'")
    edited = [kit.rows(empty, name) for name in (STREAMS.name, "dams")]
    load_sources(empty, files)
    assert [kit.rows(empty, name) for name in (STREAMS.name, "dams")] == edited
    assert "dams: your own rows stay in force over" in caplog.text
    load_sources(empty, files, replace=["SYAC"])
    assert kit.rows(empty, STREAMS.name) == as_published[STREAMS.name]
    assert kit.count(empty, "dams", "dam_name_en = 'Mine'") > 0
    unload_sources(empty, ["SQL"])
    assert every_row(empty) == as_published


@pytest.mark.parametrize("is_fetched", [False, True])
def test_exclusions_follow_their_records_to_new_keys_and_spare_a_twin(empty, tmp_path, is_fetched):
    def load_fish(*keys):
        days = {"a": 1, "b": 2, "c": 2}  # b and c are twins
        lines = [f"{key},CO,2015-09-0{days[key[0]]},7,450,100,100,SYAA" for key in ("a", *keys)]
        path = kit.write(tmp_path / "observations.csv", FISH, *lines)
        load_sources(empty, [kit.published(path, whole=True) if is_fetched else path])
        return kit.rows(empty, "observations", "observation_key", f"observation_key IN ({excluded})")

    excluded = "SELECT observation_key FROM bcfishpass.observation_exclusions WHERE release_exclude"
    exclusions = kit.write(
        tmp_path / "observation_exclusions.csv", "observation_key,data_error,release_exclude", "b1,,t"
    )
    load_sources(empty, [exclusions])
    assert load_fish("b1", "c") == [("b1",)]
    assert load_fish("b2", "c") == [("b2",)]
    assert load_fish("c") == []
    assert load_fish("b3", "c") == [("b3",)]
    unload_sources(empty, [exclusions])
    assert kit.count(empty, "observation_exclusions") == 0


def test_barrier_points_that_a_migration_stored_are_adopted_and_kept(empty, tmp_path):
    empty.execute(
        "CREATE SCHEMA bcfishpass; CREATE TABLE bcfishpass.user_barrier_points AS"
        " SELECT 'heat' AS barrier_source, 1 AS blue_line_key, 5::float8 AS downstream_route_measure"
    )
    header = "barrier_source,blue_line_key,downstream_route_measure"
    path = kit.write(tmp_path / "user_barrier_points.csv", header, "heat,1,5", "heat,2,5")
    load_sources(empty, [path])
    unload_sources(empty, [path])
    assert fix_rows(empty, path.stem, "origin_kind, cells -> 'blue_line_key'") == [("sql", 1)]


@pytest.mark.parametrize(
    "url", ["postgresql://me:s3/c@ret@db.example/x", "https:/me:s3cret@x.example/a.zip", "PG:password=s3cret"]
)
def test_a_url_is_refused_without_being_repeated(loaded, url):
    for command in (load_sources, unload_sources):
        with pytest.raises(UsageError, match="is a URL") as error:
            command(loaded, [url])
        assert "s3" not in str(error.value)


def test_the_scripts_print_only_what_changes_and_a_dry_run_changes_nothing(database_url, conn, tmp_path):
    def output(*command):
        done = run_script(*command, DATABASE_URL=database_url)
        assert done.returncode == 0, done.stderr
        return done.stdout

    kit.write(tmp_path / "cabd_exclusions.csv", "cabd_id")
    kit.write(tmp_path / f"{STATUS}.csv", STATUSES, "1,BARRIER")
    printed = output("sources_load.py", "--dry-run", tmp_path)
    assert STATUS in printed
    assert "cabd_exclusions" not in printed
    assert db.value(conn, "SELECT to_regnamespace('fishway')") is None
    load_sources(conn, [tmp_path])
    assert STATUS in output("sources_unload.py", "--dry-run", tmp_path)
    assert [row["rows"] for row in json.loads(output("sources_list.py", "--json"))] == [0, 1]


def test_a_database_of_the_last_release_keeps_every_row_and_knows_whose_each_is(new_database, tmp_path):
    fixes = "user_modelled_crossing_fixes"
    with db.connect(new_database(released.released_url())) as conn:
        before, versions = every_row(conn), kit.versions(conn)
        upgrade_registry(conn)
        assert (every_row(conn), kit.versions(conn)) == (before, versions)
        assert dict(fix_rows(conn, fixes, "(cells -> 'modelled_crossing_id')::int, origin_kind")) == {
            **dict.fromkeys([76, 85, 237], "file"),
            **dict.fromkeys([38, 54], "published"),
        }
        assert fix_rows(conn, STATUS, "origin_kind", "cells -> 'stream_crossing_id' = '187'") == [("sql",)]
        held = {(each.table.partition(".")[2], each.kind): each.rows for each in list_sources(conn)}
        assert (held[STREAMS.name, "earlier"], held["observations", "implied"]) == (240, 2)

        blanks = [
            kit.write(tmp_path / f"{STATUS}.csv", STATUSES),
            kit.write(tmp_path / "observations.csv", FISH),
        ]
        load_sources(conn, [kit.published(path, whole=True) for path in blanks])
        assert kit.rows(conn, STATUS, "stream_crossing_id") == [(187,)]
        assert kit.count(conn, "observations") == 2
        unload_sources(conn, ["/data/team", "/data/crew"])
        assert kit.rows(conn, fixes, "modelled_crossing_id") == [(38,), (54,)]
        assert kit.count(conn, "observations") == 0
        with pytest.raises(UsageError, match="SRC=earlier"):
            unload_sources(conn, ["/data/basin"])


def test_groups_that_the_last_release_did_not_fetch_stay_the_users(new_database):
    with db.connect(new_database(released.released_url())) as conn:
        conn.execute("UPDATE fishway.source_tables SET origin = 'https://publisher.example/streams'")
        conn.execute("DELETE FROM fishway.downloads WHERE watershed_group_code = 'SYAC'")
        held = {each.kind: each.rows for each in list_sources(conn) if each.table == STREAMS.qualified}
        in_syac = kit.count(conn, STREAMS.name, "watershed_group_code = 'SYAC'")
        assert held == {"published": 240 - in_syac, "earlier": in_syac}


def test_a_blank_template_a_spill_and_another_crews_file_lose_nothing(new_database, reference_url, tmp_path):
    with db.connect(new_database(reference_url("cascade"))) as conn:
        fixes, crossings = kit.rows(conn, STATUS), kit.rows(conn, "pscis_assessment_svw")
        load_sources(conn, [reference_case("blank_template")])
        assert (len(fixes), kit.rows(conn, STATUS)) == (73, fixes)

        with pytest.raises(UsageError, match=r"(?s)HORS \d+.*REPLACE=none"):
            load_sources(conn, [reference_case("spill")])
        for answer in (["none"], None):  # the answer is remembered
            load_sources(conn, [reference_case("spill")], replace=answer)
        assert kit.rows(conn, "pscis_assessment_svw") == crossings

        first, second = (
            reference_case("same_path_other_group", name, "user_observations.csv")
            for name in ("first", "second")
        )
        path = tmp_path / first.name
        load_sources(conn, [shutil.copyfile(first, path)])
        with pytest.raises(UsageError, match=r"shares no row.*\n  LOWR 3\n"):
            load_sources(conn, [shutil.copyfile(second, path)])
        for answer in (["none"], None):
            load_sources(conn, [path], replace=answer)
        assert kit.count(conn, "user_observations") == 5


def test_stocked_fish_stay_excluded_and_a_crews_repeats_are_named(new_database, reference_url, caplog):
    with db.connect(new_database(reference_url("bulkley"))) as conn:
        for name in ("old", "new"):
            load_sources(conn, [reference_case("exclusions_orphaned", name)], replace=["all"])
        excluded = "SELECT observation_key FROM bcfishpass.observation_exclusions WHERE release_exclude"
        assert (
            kit.count(conn, "observations", f"observation_key ~ '^bb0' AND observation_key IN ({excluded})")
            == 5
        )
        load_sources(conn, [reference_case("crew_repeats_collapse")])
        assert "4 rows repeat the species, date and place of an earlier row" in caplog.text
