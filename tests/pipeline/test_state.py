"""What makes a group stale, and that only the affected groups run again."""

import json

import pytest

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.inputs import fingerprints
from fishway.pipeline.state import wsg_states
from fishway.sources.load import load_sources
from fishway.store.layout import SURVEY_TABLES
from support import run_script

STREAMS = "whse_basemapping.fwa_stream_networks_sp"


@pytest.fixture
def url(new_database, modelled_url):
    return new_database(modelled_url)


def execute(url, statement, *params):
    with db.connect(url) as conn:
        cursor = conn.execute(statement, params or None)
        return cursor.fetchall() if cursor.description else cursor.rowcount


def reasons(url, cfg=None):
    with db.connect(url) as conn:
        return {
            wsg: s.reason for wsg, s in wsg_states(conn, cfg or load_config()).items() if not s.is_current
        }


def ran(url, *wsgs, **options):
    results = dispatch(url, load_config(), wsgs or ["all"], jobs=1, **options)
    assert "failed" not in {result.model for result in results}, results
    return {result.wsg for result in results if result.model == "ran"}


def above(url, wsg):
    return {
        code
        for (code,) in execute(
            url, "SELECT watershed_group_code FROM fresh.wsg_drainage WHERE below_group_code = %s", wsg
        )
    }


def assert_as_if_run_afresh(url):
    assert reasons(url) == {}
    rows = stored_rows(url)
    execute(url, "DROP SCHEMA fresh CASCADE")
    ran(url)
    assert rows == stored_rows(url)


def test_identical_files_and_idle_edits_rerun_nothing_and_force_gives_the_same_rows(url, basin):
    before = stored_rows(url)
    with db.connect(url) as conn:
        load_sources(conn, [basin.folder])
    execute(url, f"UPDATE {STREAMS} SET gnis_name = gnis_name")
    assert (reasons(url), ran(url)) == ({}, set())
    assert ran(url, basin.dam_group, force=True) == {basin.dam_group}
    assert stored_rows(url) == before


def test_one_fixed_culvert_in_a_headwater_reruns_one_model_and_the_totals_below(url, basin):
    execute(
        url,
        "INSERT INTO bcfishpass.user_modelled_crossing_fixes (modelled_crossing_id, structure)"
        " SELECT modelled_crossing_id, 'OBS' FROM fresh.crossings WHERE watershed_group_code = %s"
        " AND crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'"
        " AND blue_line_key = watershed_key"
        " AND modelled_crossing_id NOT IN"
        " (SELECT modelled_crossing_id FROM bcfishpass.user_modelled_crossing_fixes) LIMIT 1",
        basin.headwater,
    )
    assert reasons(url) == {basin.headwater: f"crossing fixes changed in {basin.headwater}"}
    assert ran(url, basin.headwater) == {basin.headwater}
    assert_as_if_run_afresh(url)


def test_a_dam_removed_below_makes_the_groups_above_stale(url, basin):
    execute(
        url,
        "DELETE FROM cabd.dams WHERE cabd_id IN (SELECT dam_id FROM fresh.crossings WHERE watershed_group_code = %s)",
        basin.dam_group,
    )
    dammed = above(url, basin.dam_group)
    assert dammed and all(f"barriers changed in {basin.dam_group}" in reasons(url)[wsg] for wsg in dammed)
    assert ran(url, basin.dam_group) == {basin.dam_group}
    assert reasons(url) == dict.fromkeys(dammed, f"barriers changed in {basin.dam_group}")
    assert ran(url) == dammed
    assert_as_if_run_afresh(url)


def test_observations_removed_above_make_the_groups_below_stale(url, basin):
    mouth = basin.groups[0]
    execute(url, "DELETE FROM bcfishobs.observations WHERE watershed_group_code <> %s", mouth)
    assert "observations changed in" in reasons(url)[mouth]
    assert mouth in ran(url)
    assert_as_if_run_afresh(url)


def test_a_width_edited_in_plain_sql_reruns_its_group_alone(url, basin):
    execute(
        url,
        "UPDATE whse_basemapping.fwa_stream_networks_channel_width SET channel_width = 0.1 WHERE linear_feature_id ="
        " (SELECT min(linear_feature_id) FROM fresh.streams WHERE watershed_group_code = %s AND channel_width > 2)",
        basin.dam_group,
    )
    assert ran(url) == {basin.dam_group}


def test_deleting_one_segment_makes_its_group_missing(url, basin):
    before = stored_rows(url)
    execute(
        url,
        "DELETE FROM fresh.streams WHERE ctid = (SELECT min(ctid) FROM fresh.streams WHERE watershed_group_code = %s)",
        basin.headwater,
    )
    check = run_script("wsg_state_check.py", "--wsg", basin.headwater.lower(), DATABASE_URL=url)
    assert (check.returncode, "missing: rows were deleted from streams" in check.stdout) == (1, True)
    assert ran(url) == {basin.headwater}
    assert stored_rows(url) == before


EDITS_OF_RESULTS = [
    ("TRUNCATE fresh.shared_tails", "rows were deleted from shared_tails"),
    ("SET session_replication_role = replica; DELETE FROM fresh.shared_tails", "rows were deleted from"),
    (
        "INSERT INTO fresh.list_pieces SELECT watershed_group_code, -1, '' FROM fresh.shared_tails",
        "rows were added",
    ),
    ("ALTER TABLE fresh.streams DISABLE TRIGGER USER", "the triggers that watch streams"),
]


def test_no_way_of_editing_results_leaves_them_current(url, basin):
    for edit, reason in EDITS_OF_RESULTS:
        with db.connect(url) as conn, conn.transaction(force_rollback=True):
            conn.execute(edit)
            states = wsg_states(conn, load_config())
        assert [state.reason.startswith(reason) for state in states.values()] == [True] * len(basin.groups), (
            edit
        )


def test_any_edit_of_a_derived_table_is_noticed_and_mended(url, basin):
    before, top = stored_rows(url), basin.headwater
    survey = {table: f"SELECT t::text FROM fresh.{table} t ORDER BY 1" for table in SURVEY_TABLES}
    derived = {table: execute(url, statement) for table, statement in survey.items()}
    for table in (table for table in SURVEY_TABLES if derived[table]):
        execute(url, f"DELETE FROM fresh.{table}")
        assert reasons(url) == {}
        assert execute(url, survey[table]) == derived[table]
    execute(url, "UPDATE fresh.wsg_drainage SET measure_max = 0")
    execute(url, "UPDATE fresh.input_digests SET digests = '{}' WHERE watershed_group_code = %s", top)
    assert ran(url) == {top}
    assert execute(url, survey["wsg_drainage"]) == derived["wsg_drainage"]

    execute(url, "UPDATE fresh.segment_outcomes SET access_bt = 0 WHERE watershed_group_code = %s", top)
    execute(
        url,
        "UPDATE fresh.upstream_parts SET downstream_route_measure = 0 WHERE watershed_group_code = %s",
        top,
    )
    execute(url, "UPDATE fresh.crossings_totals SET barriers_anthropogenic_upstr_count = 99")
    assert reasons(url)[top] == "rows of segment_outcomes were edited by hand"
    assert ran(url, basin.groups[0]) == set()  # its totals must not rest on the edited parts afterwards
    assert ran(url) == {top}
    assert (reasons(url), stored_rows(url)) == ({}, before)

    execute(url, "UPDATE fresh.schema_version SET fates_signal = '{}'; DELETE FROM fresh.correction_fates")
    assert execute(url, "SELECT fates_signal FROM fresh.schema_version") == [(None,)]


def test_force_finds_an_edit_that_bypassed_the_triggers_in_a_group_below(url, basin):
    top = min(above(url, basin.dam_group))
    execute(url, "SET session_replication_role = replica; DELETE FROM cabd.dams")
    assert reasons(url) == {}
    ran(url, top, force=True)
    assert basin.dam_group in reasons(url)
    dammed = "SELECT count(barriers_dams_dnstr) FROM fresh.streams_vw WHERE watershed_group_code = %s"
    assert execute(url, dammed, top) == [(0,)]


def test_an_edited_bundle_or_another_model_version_makes_everything_stale(url, basin, tmp_path, monkeypatch):
    (tmp_path / "config.yaml").write_text("extends: standard\nname: ours\nschema: fresh\n")
    execute(url, "UPDATE fresh.schema_version SET bundle = 'ours'")
    assert reasons(url, load_config(tmp_path)) == {}
    (tmp_path / "thresholds.csv").write_text("species_code,spawn_gradient_max\nCO,0.03\n")
    assert reasons(url, load_config(tmp_path)) == dict.fromkeys(basin.groups, "the bundle changed")
    execute(url, "UPDATE fresh.schema_version SET bundle = 'standard'")
    monkeypatch.setattr(fingerprints, "MODEL_VERSION", 0)
    assert reasons(url) == dict.fromkeys(basin.groups, "the model version changed")


def test_a_group_that_is_no_longer_run_loses_its_rows_when_all_are_dispatched(url, basin):
    execute(
        url,
        "DELETE FROM bcfishpass.parameters_habitat_method WHERE watershed_group_code = %s",
        basin.headwater,
    )
    rehearsal = run_script("wsgs_dispatch.sh", "--wsgs=all", "--dry-run", DATABASE_URL=url)
    assert f"Would remove the model of {basin.headwater}" in rehearsal.stderr
    ran(url)
    assert_as_if_run_afresh(url)


def test_a_blank_model_gives_access_only_and_the_status_names_the_file_once_it_changes(url, basin, tmp_path):
    top, file = basin.headwater, tmp_path / "parameters_habitat_method.csv"
    counts = (
        "SELECT count(*) FILTER (WHERE access_bt > 0), count(*) FILTER (WHERE rearing_bt IN (1, 2))"
        " FROM fresh.streams_vw WHERE watershed_group_code = %s"
    )
    ((accessible, rearing),) = execute(url, counts, top)
    file.write_text(f"watershed_group_code,model\n{top},\n")
    with db.connect(url) as conn:
        load_sources(conn, [file])
    assert ran(url) == {top}
    assert accessible and rearing and execute(url, counts, top) == [(accessible, 0)]
    file.write_text(f"watershed_group_code,model\n{top},cw\n")
    status = run_script("wsg_state_check.py", "--all", DATABASE_URL=url)
    assert f"{file} has changed since it was loaded" in status.stderr


def test_species_given_for_a_group_that_has_its_own_are_called_out(url, basin, monkeypatch, caplog):
    execute(url, "UPDATE bcfishpass.wsg_species_presence SET wct = NULL")
    monkeypatch.setenv("SPECIES", "no such fish")  # only the scripts read the setting
    ran(url, basin.headwater, species=["wct"])
    assert f"SPECIES is not applied to {basin.headwater}," in caplog.text


def test_a_dropped_view_comes_back_and_a_dropped_table_is_named(url):
    execute(url, "DROP VIEW fresh.streams_vw, fresh.corrections_vw")
    assert ran(url) == set()
    assert execute(url, "SELECT count(*) FROM fresh.corrections_vw") == [(0,)]
    assert execute(url, "SELECT count(*) FROM fresh.streams_vw") == execute(
        url, "SELECT count(*) FROM fresh.streams"
    )
    execute(url, "DROP TABLE fresh.streams CASCADE")
    with pytest.raises(UsageError, match="DROP SCHEMA fresh CASCADE"):
        ran(url)


def test_the_plan_is_largest_first_and_runs_nothing(loaded_url):
    printed = run_script(
        "wsgs_dispatch.sh", "--wsgs=all", "--dry-run", "--json", DATABASE_URL=loaded_url
    ).stdout
    by_size = execute(
        loaded_url,
        f"SELECT watershed_group_code, 'would run' FROM {STREAMS} GROUP BY 1 ORDER BY count(*) DESC, 1",
    )
    assert [(row["wsg"], row["model"]) for row in json.loads(printed)] == by_size
    assert execute(loaded_url, "SELECT to_regnamespace('fresh')") == [(None,)]


def test_broken_streams_fail_their_own_group_and_not_the_mouth(url, basin):
    far = next(wsg for wsg in basin.groups[1:] if basin.drains_into[wsg] != basin.groups[0])
    execute(url, f"ALTER TABLE {STREAMS} ALTER geom DROP NOT NULL")
    execute(url, f"UPDATE {STREAMS} SET geom = NULL WHERE watershed_group_code = %s", far)
    results = {result.wsg: result for result in dispatch(url, load_config(), ["all"], jobs=1)}
    assert (results[far].model, "has no geom" in results[far].reason) == ("failed", True)
    assert results[basin.groups[0]].model == "cached"


def test_a_failed_group_keeps_its_rows_and_stops_only_the_groups_that_drain_through_it(url, basin):
    broken = next(wsg for wsg in basin.groups[1:] if above(url, wsg))
    before = stored_rows(url)
    execute(url, f"ALTER TABLE fresh.crossings ADD CHECK (watershed_group_code <> '{broken}') NOT VALID")
    results = dispatch(url, load_config(), ["all"], jobs=1, force=True)
    assert {result.wsg for result in results if result.model == "failed"} == {broken, *above(url, broken)}
    assert {result.model for result in results} == {"ran", "failed"}
    assert stored_rows(url) == before


def test_a_group_whose_model_fails_still_lists_the_barriers_that_are_now_above_it(url, basin):
    mouth = basin.groups[0]
    execute(url, f"ALTER TABLE fresh.streams ADD CHECK (watershed_group_code <> '{mouth}') NOT VALID")
    execute(url, f"UPDATE {STREAMS} SET gnis_name = 'New' WHERE watershed_group_code = %s", mouth)
    execute(
        url,
        "DELETE FROM bcfishpass.modelled_stream_crossings WHERE watershed_group_code <> %s"
        " AND mod(modelled_crossing_id, 2) = 0",
        mouth,
    )
    results = dispatch(url, load_config(), ["all"], jobs=1)
    assert {result.wsg for result in results if result.model == "failed"} == {mouth}
    with db.connect(url) as conn:
        counts = conn.execute(
            "SELECT barriers_anthropogenic_upstr_count, cardinality(string_to_array(barriers_anthropogenic_upstr, ';'))"
            " FROM fresh.crossings_vw WHERE barriers_anthropogenic_upstr_count > 0"
        ).fetchall()
    assert counts and all(count == listed for count, listed in counts)


def test_a_model_that_fails_in_a_first_run_still_leaves_its_barriers_for_the_groups_above(url, basin):
    broken = next(wsg for wsg in basin.groups[1:] if above(url, wsg))
    execute(url, "DELETE FROM fresh.wsg_state; DELETE FROM fresh.barriers")
    execute(url, f"ALTER TABLE fresh.streams ADD CHECK (watershed_group_code <> '{broken}') NOT VALID")
    results = dispatch(url, load_config(), ["all"], jobs=1)
    assert {result.wsg for result in results if result.model != "ran"} == {broken}
