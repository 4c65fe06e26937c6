import csv
import pickle
import subprocess
import sys

import pandas as pd
import pyogrio
import pytest
import shapely

from fishway import db
from fishway.compare.groups import compare_groups, model_and_compare
from fishway.compare.step import comparison_step
from fishway.config import load_config
from fishway.embedded.postgres import free_port
from fishway.errors import UsageError
from script_outcomes import run_in_process
from support import scratch_database

SAVED = "schema:saved"


@pytest.fixture(scope="module")
def url(modelled_url):
    with scratch_database(modelled_url) as url:
        yield url


@pytest.fixture
def conn(url, tmp_path, monkeypatch):
    """The modelled basin, with a saved copy of its results that a test may change."""
    monkeypatch.setenv("LOG_DIR", str(tmp_path))
    with db.connect(url) as conn:
        conn.execute("DROP SCHEMA IF EXISTS saved CASCADE; CREATE SCHEMA saved")
        conn.execute("CREATE TABLE saved.streams_vw AS SELECT * FROM fresh.streams_vw")
        yield conn


@pytest.fixture
def wsg(basin):
    return basin.dam_group


def change_reference(conn, wsg):
    """Recode the second-order streams for bull trout, and return their length."""
    return db.value(
        conn,
        "WITH changed AS (UPDATE saved.streams_vw SET mapping_code_bt = 'OTHER'"
        " WHERE watershed_group_code = %s AND stream_order = 2 RETURNING length_metre)"
        " SELECT sum(length_metre) FROM changed",
        [wsg],
    )


def saved_step(conn, wsg, reference=SAVED):
    step = comparison_step(conn, load_config(), reference)
    step.save(wsg, pickle.loads(pickle.dumps(step)).compute(conn, wsg))
    assert step.is_current(conn, wsg)
    return step


def test_a_stale_model_is_compared_with_a_warning(conn, wsg, caplog):
    assert compare_groups(conn, load_config(), [wsg], SAVED).rows
    assert "last modelled" not in caplog.text
    with conn.transaction(force_rollback=True):
        conn.execute("DELETE FROM bcfishpass.user_habitat_classification")
        assert compare_groups(conn, load_config(), [wsg], SAVED).rows
    assert f"{wsg} is compared as it was last modelled, but known habitat changed" in caplog.text


def test_the_table_has_the_kilometres_that_sql_gives(conn, wsg):
    changed_m = change_reference(conn, wsg)
    rows = {row[1:3]: row for row in compare_groups(conn, load_config(), [wsg], SAVED).rows}
    total_m, rearing_m = conn.execute(
        "SELECT sum(length_metre), sum(length_metre) FILTER (WHERE rearing_bt > 0)"
        " FROM fresh.streams_vw WHERE watershed_group_code = %s",
        [wsg],
    ).fetchone()
    assert rows["bt", "rearing"].model_km == pytest.approx(rearing_m / 1000, abs=0.001)
    assert rows["bt", "mapping_code"].agreement_pct == pytest.approx(
        100 - 100 * changed_m / total_m, abs=0.002
    )
    assert {key: row.label for key, row in rows.items() if row.label != "WITHIN_TOLERANCE"} == {
        ("bt", "mapping_code"): "UNEXPLAINED"
    }


def test_a_file_cut_at_any_line_or_edited_or_left_by_an_error_is_not_current(conn, wsg):
    step = saved_step(conn, wsg)
    whole = step.path(wsg).read_bytes()
    lines = whole.splitlines(keepends=True)
    cuts = [b"".join(lines[:count]) for count in (0, 1, 2, len(lines) - 1)]
    for damaged in [*cuts, whole[:-1], whole[:-30], whole.replace(b"100.0", b"99.0", 1), b"\xff\x00"]:
        step.path(wsg).write_bytes(damaged)
        assert not step.is_current(conn, wsg)
    step.save_failure(wsg, "no route to host")
    assert not step.is_current(conn, wsg)


def test_only_a_change_to_the_groups_own_reference_rows_makes_its_file_stale(conn, basin, wsg):
    step = saved_step(conn, wsg)
    change_reference(conn, basin.headwater)
    conn.execute("UPDATE saved.streams_vw SET access_bt = access_bt, gnis_name = 'Renamed'")
    assert step.is_current(conn, wsg)
    change_reference(conn, wsg)
    assert not step.is_current(conn, wsg)


def test_a_model_built_again_or_another_taxonomy_makes_the_file_stale(conn, wsg):
    step = saved_step(conn, wsg)
    step.taxonomy.tolerance_pct += 1
    assert not step.is_current(conn, wsg)
    step = saved_step(conn, wsg)
    conn.execute("UPDATE fresh.wsg_state SET built_at = now() WHERE stage = 'model'")
    assert not step.is_current(conn, wsg)


def test_a_live_database_of_bcfishpass_tables_is_read_as_it_is_now(conn, wsg, new_database, monkeypatch):
    live_url = new_database()
    tables = {
        "streams": "watershed_group_code text, blue_line_key int, downstream_route_measure float8,"
        " upstream_route_measure float8",
        "streams_access": "access_bt int",
        "streams_habitat_linear": "spawning_bt int",
        "streams_mapping_code": "mapping_code_bt text",
    }
    monkeypatch.setenv("REFERENCE_DATABASE_URL", live_url)
    with db.connect(live_url) as live:
        live.execute("CREATE SCHEMA bcfishpass")
        for table, columns in tables.items():
            live.execute(f"CREATE TABLE bcfishpass.{table} (segmented_stream_id text, {columns})")
            names = ", ".join(column.split()[0] for column in columns.split(","))
            with live.cursor().copy(f"COPY bcfishpass.{table} FROM STDIN") as copy:
                for row in conn.execute(f"SELECT segmented_stream_id, {names} FROM saved.streams_vw"):
                    copy.write_row(row)
        step = saved_step(conn, wsg, None)
        assert step.path(wsg).parts[-4:] == ("compare", "fresh", "bcfishpass", f"{wsg}.csv")
        assert [row.agreement_pct for row in step.rows if row.label != "NOT_COMPARED"] == [100] * 3
        live.execute("UPDATE bcfishpass.streams_habitat_linear SET spawning_bt = 0")
        assert not step.is_current(conn, wsg)


def test_every_model_lands_while_the_reference_is_down(
    basin, new_database, loaded_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("LOG_DIR", str(tmp_path))
    monkeypatch.setenv("REFERENCE_DATABASE_URL", f"postgresql://reader:hush@127.0.0.1:{free_port()}/bcfp")
    url = new_database(copy_of=loaded_url)
    results, rows = model_and_compare(url, load_config(), ["all"], jobs=1)
    assert ([(result.model, result.compare) for result in results], rows) == ([("ran", "failed")] * 4, [])
    assert "Groups compared: 0 of 4" in (tmp_path / "compare/fresh/bcfishpass-rollup.md").read_text()
    assert not any("hush" in path.read_text() for path in tmp_path.rglob("*.*"))

    for expected in ("ran", "cached"):
        results, rows = model_and_compare(url, load_config(), ["all"], "schema:fresh", jobs=1)
        assert {(result.model, result.compare) for result in results} == {("cached", expected)}
        assert {row.wsg for row in rows} == set(basin.groups)


def test_the_geopackage_draws_changed_reaches_and_those_that_the_reference_lacks(conn, wsg, tmp_path):
    changed_m = change_reference(conn, wsg)
    removed = "DELETE FROM saved.streams_vw WHERE watershed_group_code = %s AND stream_order = 3"
    removed_m = sum(metres for (metres,) in conn.execute(f"{removed} RETURNING length_metre", [wsg]))
    compare_groups(conn, load_config(), [wsg], SAVED, gpkg=tmp_path / "reaches.gpkg")
    reaches = pyogrio.read_dataframe(tmp_path / "reaches.gpkg", where="species = 'bt'")
    assert reaches.crs.to_epsg() == 3005
    drawn = reaches.length.groupby(reaches.reference_code.fillna("none")).sum().to_dict()
    assert drawn == pytest.approx({"OTHER": changed_m, "none": removed_m}, abs=1)
    streams = db.value(
        conn,
        "SELECT ST_AsBinary(ST_Force2D(ST_Collect(geom))) FROM fresh.streams WHERE stream_order IN (2, 3)",
    )
    assert reaches.interpolate(0.5, normalized=True).distance(shapely.from_wkb(streams)).max() < 0.01


def test_the_geopackage_keeps_other_layers_and_is_left_alone_while_open(conn, wsg, tmp_path):
    path = tmp_path / "project.gpkg"
    pyogrio.write_dataframe(pd.DataFrame({"note": ["mine"]}), path, layer="notes")
    for _ in range(2):
        compare_groups(conn, load_config(), [wsg], SAVED, gpkg=path)
    assert set(pyogrio.list_layers(path)[:, 0]) == {"notes", "disagreements"}
    (tmp_path / "project.gpkg-wal").touch()
    with pytest.raises(UsageError, match="open in another program"):
        compare_groups(conn, load_config(), [wsg], SAVED, gpkg=path)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ("UPDATE saved.streams_vw SET upstream_route_measure = NULL WHERE stream_order = 1", "lack one of"),
        ("INSERT INTO saved.streams_vw SELECT * FROM saved.streams_vw", "the same segment twice"),
    ],
)
def test_a_malformed_reference_fails_the_comparison(conn, url, wsg, change, complaint):
    conn.execute(change)
    result = run_in_process("wsg_compare.py", f"--wsg={wsg}", f"--reference={SAVED}", DATABASE_URL=url)
    assert (result.returncode, complaint in result.stderr) == (2, True), result.stderr


def test_a_retired_group_does_not_hide_that_another_is_stale(basin, new_database, modelled_url, caplog):
    with db.connect(new_database(modelled_url)) as conn:
        conn.execute("CREATE SCHEMA saved; CREATE TABLE saved.streams_vw AS SELECT * FROM fresh.streams_vw")
        conn.execute("UPDATE whse_basemapping.fwa_stream_networks_channel_width SET channel_width = 3")
        retire = "DELETE FROM bcfishpass.parameters_habitat_method WHERE watershed_group_code = %s"
        conn.execute(retire, [basin.headwater])
        compare_groups(conn, load_config(), None, SAVED)
    assert "no longer a run group" in caplog.text and "channel widths" in caplog.text


def test_an_edited_layer_is_written_over_only_when_asked_and_a_dry_run_writes_nothing(conn, wsg, tmp_path):
    path = tmp_path / "project.gpkg"
    change_reference(conn, wsg)
    dry = compare_groups(conn, load_config(), [wsg], SAVED, gpkg=path, dry_run=True)
    assert dry.rows and not list(tmp_path.iterdir())

    pyogrio.write_dataframe(pd.DataFrame({"note": ["mine"]}), path, layer="disagreements")
    with pytest.raises(UsageError, match="REPLACE=all"):
        compare_groups(conn, load_config(), [wsg], SAVED, gpkg=path)
    assert list(pyogrio.read_dataframe(path).note) == ["mine"]
    compare_groups(conn, load_config(), [wsg], SAVED, gpkg=path, replace=True)
    assert set(pyogrio.read_dataframe(path).reference_code) == {"OTHER"}


def test_no_password_travels_with_the_step(conn, monkeypatch):
    monkeypatch.setenv("REFERENCE_DATABASE_URL", f"postgresql://reader:hush@127.0.0.1:{free_port()}/bcfp")
    sent = pickle.dumps(comparison_step(conn, load_config(), None))
    assert b"bcfp" in sent and b"hush" not in sent


def test_full_agreement_gives_an_empty_layer(conn, wsg, tmp_path):
    compare_groups(conn, load_config(), [wsg], SAVED, gpkg=tmp_path / "none.gpkg")
    assert pyogrio.read_info(tmp_path / "none.gpkg")["features"] == 0


def test_the_rollup_shows_a_group_that_the_reference_lacks(conn, basin, wsg):
    change_reference(conn, wsg)
    conn.execute("DELETE FROM saved.streams_vw WHERE watershed_group_code = %s", [basin.headwater])
    result = compare_groups(conn, load_config(), None, SAVED)
    assert {wsg: error.exit_status for wsg, error in result.errors.items()} == {basin.headwater: 3}
    assert f"has no segments in {basin.headwater}" in result.rollup.read_text()
    with result.rollup.with_suffix(".csv").open() as file:
        flagged = [
            (row["wsg"], row["label"]) for row in csv.DictReader(file) if row["label"] != "WITHIN_TOLERANCE"
        ]
    assert flagged == [(wsg, "UNEXPLAINED"), (basin.headwater, "NOT_COMPARED")]


def test_fail_under_sets_the_exit_status_and_nothing_is_written_to_the_database(conn, url, wsg):
    change_reference(conn, wsg)
    read_only = f"{url}?options=-c%20default_transaction_read_only%3Don"
    options = [f"--wsg={wsg.lower()}", "--reference=Schema:SAVED"]
    passing = run_in_process("wsg_compare.py", *options, "--fail-under=10", DATABASE_URL=read_only)
    assert (passing.returncode, "UNEXPLAINED" in passing.stdout) == (0, True), passing.stderr
    failing = run_in_process("wsg_compare.py", *options, "--fail-under=99.5%", DATABASE_URL=read_only)
    assert (failing.returncode, f"{wsg} bt: mapping_code agrees on" in failing.stderr) == (3, True)


def test_a_threshold_cannot_pass_for_want_of_a_reference(url, wsg):
    result = run_in_process("wsg_compare.py", "--wsg", wsg, "--fail-under=99", DATABASE_URL=url)
    assert (result.returncode, "Comparison skipped" in result.stderr) == (2, True)


def test_a_group_that_is_not_modelled_is_not_compared(conn, wsg):
    (error,) = compare_groups(conn, load_config("default"), [wsg], SAVED).errors.values()
    assert (error.exit_status, f"{wsg} is not modelled in fresh_default" in str(error)) == (1, True)


@pytest.mark.parametrize("name", ["bcfishpas", "schema:", "bcfishpass:2026", "../schema"])
def test_an_unknown_reference_is_refused_with_the_known_ones(url, name):
    with (
        db.connect(url) as conn,
        pytest.raises(UsageError, match=r"not one of bcfishpass, .*schema:NAME, none"),
    ):
        comparison_step(conn, load_config(), name)


def test_comparing_imports_nothing_heavy():
    code = (
        "import sys, fishway.compare.groups; print(*{'numpy', 'pyarrow', 'pandas', 'boto3'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.split() == []
