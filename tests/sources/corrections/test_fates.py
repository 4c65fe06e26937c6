"""Each of the user's own rows that does nothing, or something surprising, is named with the cause and the cure."""

import json
import logging
import re

import pytest

from fishway import db, paths
from fishway.config import defect_switches, load_config
from fishway.pipeline.dispatch import dispatch
from fishway.sources.corrections import judging, report_fates, update_fates
from fishway.sources.corrections.fate import wordings
from fishway.sources.corrections.listing import LINES_SHOWN
from fishway.sources.corrections.unplaced import REASONS
from fishway.sources.kinds import KINDS
from fishway.sources.load import load_sources
from fishway.sources.load.unload import unload_sources
from support import reference_case, run_script, scratch_database

POSITION = "blue_line_key,downstream_route_measure"
AT = "concat(blue_line_key, ',', downstream_route_measure + {})"
# Places in the modelled basin, as CSV cells. Each query gives several, so that no two rows share one.
PLACES = {
    "culvert": "SELECT modelled_crossing_id FROM fresh.crossings WHERE {unassessed}",
    "beside_culvert": f"SELECT {AT.format(3)} FROM fresh.crossings WHERE {{unassessed}}",
    "at_culvert": f"SELECT {AT.format(0)} FROM fresh.crossings WHERE {{unassessed}}",
    "at_dam": f"SELECT {AT.format(0)} FROM fresh.crossings WHERE dam_id IS NOT NULL",
    "assessed_culvert": "SELECT modelled_crossing_id FROM fresh.crossings WHERE {assessed}",
    "assessment": "SELECT stream_crossing_id FROM fresh.crossings WHERE {assessed}",
    "beside_assessment": f"SELECT {AT.format(3)} FROM fresh.crossings WHERE {{assessed}}",
    "steep": f"SELECT {AT.format(0)} FROM fresh.barriers b WHERE {{lone_gradient}}",
    "beside_steep": f"SELECT {AT.format(-2.3)} FROM fresh.barriers b WHERE {{lone_gradient}}",
    "definite": f"SELECT {AT.format(0)} FROM fresh.barriers WHERE barrier_source = 'USER_DEFINITE'",
    "dam": "SELECT dam_id FROM fresh.crossings WHERE dam_id IS NOT NULL",
    "side_channel": f"SELECT {AT.format(5)} FROM fresh.streams WHERE blue_line_key <> watershed_key",
    "open": f"SELECT {AT.format(20)} FROM fresh.streams_vw WHERE {{headwater}} AND access_bt > 0",
    "absent_species": f"""SELECT {AT.format(20)} || ',' || upper(key)
        FROM fresh.streams JOIN bcfishpass.wsg_species_presence p USING (watershed_group_code), jsonb_each(to_jsonb(p))
        WHERE value = 'null' AND length(key) = 2 AND length_metre > 50""",
    "open_reach": "SELECT {reach} FROM fresh.streams_vw WHERE {headwater} AND access_bt > 0",
    "longer_reach": "SELECT {longer} FROM fresh.streams_vw WHERE {headwater} AND access_bt > 0",
}
PARTS = {
    "unassessed": """crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'
        AND blue_line_key = watershed_key""",
    "assessed": """crossing_source = 'PSCIS' AND modelled_crossing_id IS NOT NULL
        AND stream_crossing_id NOT IN (SELECT stream_crossing_id FROM bcfishpass.user_pscis_barrier_status)""",
    "lone_gradient": """barrier_source = 'GRADIENT' AND cardinality(blocks_species) > 0 AND downstream_route_measure > 9
        AND NOT EXISTS (
            SELECT FROM fresh.barriers o WHERE o.blue_line_key = b.blue_line_key AND o.barrier_id <> b.barrier_id
                AND abs(o.downstream_route_measure - b.downstream_route_measure) < 9
        )""",
    "headwater": "stream_order = 1 AND blue_line_key = watershed_key AND length_metre > 200 AND rearing_bt IN (0, 1)",
    "reach": "concat_ws(',', blue_line_key, downstream_route_measure, upstream_route_measure)",
    "longer": "concat_ws(',', blue_line_key, downstream_route_measure, upstream_route_measure + 0.1)",
}
# For each file: its header, then each row and its fate. None is a row that does what it says.
FILES = {
    "user_modelled_crossing_fixes": [
        "modelled_crossing_id,structure",
        ("{culvert[0]},CBS", None),
        ("{culvert[1]},FORD", None),
        ("{culvert[2]},", "says_nothing"),
        ("{culvert[3]},OBS", "replaced_by_own_crossing"),
        ("{culvert[4]},OBS", "covered"),
        ("{assessed_culvert[0]},NONE", "replaced_by_assessment"),
        ("{culvert[6]},CBS", "crossing_not_placed"),
        ("{culvert[7]},NONE", "contradicted"),
        ("987654,OBS", "no_such_record"),
    ],
    "user_crossings_misc": [
        f"user_crossing_misc_id,{POSITION},crossing_type,crossing_subtype,barrier_status",
        ("1,{open[0]},OTHER,WEIR,BARRIER", None),
        ("2,{beside_culvert[3]},CBS,ROUND,PASSABLE", "replaces_modelled_crossing"),
        ("3,{beside_assessment[1]},CBS,ROUND,PASSABLE", "joins_assessment"),
        ("4,{beside_assessment[2]},CBS,ROUND,PASSABLE", "assessment_keeps_status"),
        ("5,{side_channel[0]},OTHER,WEIR,BARRIER", "on_side_channel"),
        ("6,400000001,9000000,CBS,ROUND,BARRIER", "off_its_line"),
        ("7,{at_culvert[6]},OTHER,WEIR,BARRIER", None),
        ("8,{at_dam[2]},OTHER,WEIR,BARRIER", "same_place"),
    ],
    "user_pscis_barrier_status": [
        "stream_crossing_id,user_barrier_status",
        ("{assessment[2]},BARRIER", None),
        ("900001,PASSABLE", "no_stream"),
        ("{assessment[3]},PASSABLE", "dropped_by_link"),
        ("1000000005,PASSABLE", "not_an_assessment"),
    ],
    "pscis_modelledcrossings_streams_xref": [
        "stream_crossing_id,modelled_crossing_id,linear_feature_id",
        ("{assessment[3]},,", None),
        ("{assessment[4]},{culvert[9]},", "moved_far"),
        ("{assessment[5]},987654,", "broken_link"),
        ("900003,{assessed_culvert[6]},", "link_shared"),
    ],
    "user_barriers_definite_control": [
        f"{POSITION},barrier_ind",
        ("{steep[0]},f", None),
        ("{beside_steep[1]},f", "misses_its_barrier"),
        ("{definite[0]},f", "definite_barrier_stays"),
        ("{open[9]},f", None),
        ("123456789,10,f", "no_such_line"),
    ],
    "user_barriers_definite": [
        f"{POSITION},barrier_type",
        ("{open[1]},FALLS", None),
        ("{side_channel[1]},FALLS", "on_side_channel"),
        ("{open[600]},FALLS", "unmodelled_feature"),
    ],
    "user_barrier_points": [
        f"barrier_source,{POSITION},blocks_species",
        ("warm_water,{open[6]},", None),
        ("warm_water,400000001,9000000,", "off_its_line"),
        ("warm_water,{absent_species[40]}", "stops_no_species"),
    ],
    "cabd_additions": [
        f"feature_type,{POSITION},barrier_ind",
        ("dams,{open[2]},t", None),
        ("waterfalls,400000001,30,t", "lifted_by_fish"),
        ("waterfalls,{open[9]},t", "cleared_by_control"),
        ("dams,{open[11]},", "blank_is_passable"),
    ],
    "user_observations": [
        f"{POSITION},species_code,observation_date",
        ("{open[3]},BT,2024-08-01", None),
        ("{absent_species[0]},2024-08-01", "species_absent"),
    ],
    "user_habitat_classification": [
        f"{POSITION},upstream_route_measure,species_code,spawning,rearing",
        ("{open_reach[4]},BT,1,", None),
        ("{open_reach[5]},BT,1,", "overruled"),
        ("{longer_reach[5]},BT,-1,", None),
        ("{open_reach[7]},BT,,", "says_nothing"),
        ("{open_reach[8]},RB,1,", "habitat_not_modelled"),
    ],
    "observation_exclusions": ["observation_key,data_error,release_exclude", ("nobody,t,", "no_such_record")],
    "cabd_exclusions": [
        "cabd_id",
        ("{dam[0]}", None),
        ("00000000-0000-0000-0000-000000000000", "no_such_record"),
    ],
    "cabd_blkey_xref": ["cabd_id,blue_line_key", ("{dam[1]},123456789", "no_such_line")],
    "cabd_passability_status_updates": [
        "cabd_id,passability_status_code",
        ("{dam[2]},3", None),
        ("{dam[0]},3", "excluded"),
    ],
    "crossings_sidechannel_upstream_startpoints": [
        f"aggregated_crossings_id,{POSITION}",
        ("{assessment[0]},{open[0]}", "not_on_side_channel"),
        ("1{assessed_culvert[0]:09},{open[0]}", "not_on_side_channel"),
        ("424242,{open[0]}", "no_such_crossing"),
    ],
}


def write_assessments(conn, path):
    """One far from every stream, one on the very spot of another, and one a little way up from a third."""
    points = {
        900001: "SELECT ST_Translate(geom, 90000, 90000) FROM fresh.crossings",
        900002: f"SELECT geom FROM fresh.crossings WHERE {PARTS['assessed']} ORDER BY aggregated_crossings_id DESC",
        900003: f"""SELECT ST_LocateAlong(s.geom, (s.downstream_route_measure + s.upstream_route_measure) / 2)
            FROM (SELECT * FROM fresh.crossings WHERE {PARTS["assessed"]}
                ORDER BY blue_line_key, downstream_route_measure OFFSET 6) c
            JOIN whse_basemapping.fwa_stream_networks_sp s USING (linear_feature_id)
            ORDER BY c.blue_line_key, c.downstream_route_measure""",
    }
    shared = {"assessment_date": "1991-01-01", "stream_name": None, "downstream_channel_width": None}
    shared |= {"current_pscis_status": "ASSESSED", "current_barrier_result_code": "BARRIER"}
    shared |= {"current_crossing_type_code": "CBS", "current_crossing_subtype_code": "ROUND"}
    features = [
        {
            "type": "Feature",
            "properties": shared | {"stream_crossing_id": number},
            "geometry": db.value(
                conn, f"SELECT ST_AsGeoJSON(ST_Transform(ST_Force2D(({point} LIMIT 1)), 4326))::json"
            ),
        }
        for number, point in points.items()
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


@pytest.fixture(scope="module")
def url(modelled_url, tmp_path_factory):
    """The basin with the rows of FILES, a later file over one of them, and a row typed in SQL; dispatched."""
    folder = tmp_path_factory.mktemp("crew")
    with scratch_database(modelled_url) as url, db.connect(url) as conn:
        places = {}
        for name, query in PLACES.items():
            order = " ORDER BY blue_line_key, downstream_route_measure"
            places[name] = [cell for (cell,) in conn.execute(query.format(**PARTS) + order)]
        for table, (header, *rows) in FILES.items():
            lines = [header, *(row.format(**places) for row, _ in rows)]
            (folder / f"{table}.csv").write_text("\n".join(lines) + "\n")
        write_assessments(conn, folder / "pscis_assessment_svw.geojson")
        load_sources(conn, [folder], replace=["none"])
        later = tmp_path_factory.mktemp("office") / "user_modelled_crossing_fixes.csv"
        later.write_text(f"modelled_crossing_id,structure\n{places['culvert'][4]},NONE\n")
        load_sources(conn, [later])
        typed = "INSERT INTO bcfishpass.user_modelled_crossing_fixes VALUES (%s, 'BRIGDE')"
        conn.execute(typed, [places["culvert"][5]])
        conn.execute(typed.replace("BRIGDE", "CBS"), [places["culvert"][7]])
        seen = "INSERT INTO bcfishpass.user_observations VALUES ('BT', '2001-01-01', %s::int, %s::float8)"
        conn.execute(seen, places["open"][12].split(","))
        conn.execute(
            "UPDATE whse_basemapping.fwa_stream_networks_sp SET edge_type = 6010"
            " WHERE blue_line_key = %s::int AND %s::float8 BETWEEN downstream_route_measure AND upstream_route_measure",
            places["open"][600].split(","),
        )
        dispatch(url, load_config(), ["all"], jobs=1)
        update_fates(conn, load_config())
        conn.close()  # so that tests can copy it
        yield url


@pytest.fixture
def conn(url):
    with db.connect(url) as conn:
        yield conn


@pytest.mark.parametrize("table", FILES)
def test_each_row_is_listed_by_its_line_with_its_fate_unless_it_works(conn, table):
    listed = conn.execute(
        "SELECT line, fate FROM fresh.corrections_vw WHERE source_table = %s AND origin ~ '/crew[0-9]/'",
        [table],
    )
    assert dict(listed.fetchall()) == {
        line: fate for line, (_, fate) in enumerate(FILES[table][1:], 2) if fate
    }


def test_a_row_typed_in_sql_and_an_assessment_that_was_not_placed_are_listed(conn):
    fates = update_fates(conn, load_config())
    by_fate = {fate.fate: str(fate) for fate in fates if fate.origin is None}
    assert by_fate.keys() == {"unknown_word", "not_copied"}
    assert re.fullmatch(
        r'user_modelled_crossing_fixes, typed in SQL: modelled crossing \d+ has no effect: "BRIGDE" is not '
        r"CBS, OBS, FORD or NONE\. Correct it\.",
        by_fate["unknown_word"],
    )
    assert {fate.fate for fate in fates if fate.place == "pscis_assessment_svw.geojson"} >= {"no_stream"}
    assert "duplicate" in {fate.fate for fate in fates if fate.source_table == "pscis_assessment_svw"}


def test_a_few_lines_are_printed_and_nothing_is_judged_again_while_nothing_changes(conn, monkeypatch, caplog):
    monkeypatch.setattr(judging, "judge", lambda *_: pytest.fail("judged again"))
    conn.execute("SET default_transaction_read_only = on")
    with caplog.at_level(logging.WARNING):
        report_fates(conn, load_config(), [])
    assert len(caplog.messages) == LINES_SHOWN + 1
    assert caplog.messages[-1].endswith("See them all in fresh.corrections_vw.")


def test_a_row_waits_until_its_group_is_modelled_and_the_newest_fate_is_printed_first(
    url, new_database, basin
):
    cfg, url = load_config(), new_database(url)
    with db.connect(url) as conn:
        conn.execute(
            "INSERT INTO bcfishpass.user_barriers_definite_control"
            " SELECT blue_line_key, downstream_route_measure + 1.5, false"
            f" FROM fresh.barriers b WHERE {PARTS['lone_gradient']} AND watershed_group_code = %s LIMIT 1",
            [basin.headwater],
        )
        (fate,) = (fate for fate in update_fates(conn, cfg) if fate.place.endswith("control, typed in SQL"))
    assert (fate.effect, fate.cure) == ("waiting", f"Run: make dispatch WSGS={basin.headwater}")
    result = run_script("wsg_pipeline_run.py", f"--wsg={basin.headwater}", DATABASE_URL=url)
    first = next(line for line in result.stderr.splitlines() if "has no effect" in line)
    assert "control, typed in SQL" in first and "is 1.5 m away" in first


def test_only_rows_that_changed_or_lie_near_a_change_are_judged_and_the_list_is_as_if_all_were(
    url, new_database, basin, tmp_path, monkeypatch
):
    cfg, url, own_rows, judged = load_config(), new_database(url), judging._own_rows, []

    def spy(conn, run, kind, *rest):
        rows = own_rows(conn, run, kind, *rest)
        judged.extend(row["wsg"] for row in rows if kind.name == "user_modelled_crossing_fixes")
        return rows

    def groups_judged():
        judged.clear()
        fates, groups = update_fates(conn, cfg), set(judged)
        with conn.transaction(force_rollback=True):
            conn.execute("DELETE FROM fresh.correction_fates; DELETE FROM fresh.judged_rows")
            assert sorted(map(repr, fates)) == sorted(map(repr, update_fates(conn, cfg)))
        assert groups < set(judged)
        return groups - {None}

    monkeypatch.setattr(judging, "_own_rows", spy)
    fix, header = tmp_path / "user_modelled_crossing_fixes.csv", "modelled_crossing_id,structure\n"
    with db.connect(url) as conn:
        unfixed = PLACES["culvert"].format(**PARTS) + " AND watershed_group_code = %s ORDER BY 1 DESC LIMIT 2"
        (one,), (other,) = conn.execute(unfixed, [basin.headwater])
        for lines in (f"{one},\n{other},OBS\n", f"{other},OBS\n{one},\n", f"{other},OBS\n"):
            fix.write_text(header + lines)
            load_sources(conn, [fix])
            assert basin.headwater in groups_judged()
        dispatch(url, cfg, ["all"], jobs=1)
        assert groups_judged() == {basin.headwater}
        conn.execute("INSERT INTO bcfishpass.user_modelled_crossing_fixes VALUES (NULL, 'OBS')")
        groups_judged()
        conn.execute("DELETE FROM bcfishpass.user_modelled_crossing_fixes WHERE structure = 'BRIGDE'")
        groups_judged()
        unload_sources(conn, [fix])
        assert basin.headwater in groups_judged()


def test_a_fate_follows_a_change_in_another_group_than_the_rows_own(url, new_database, basin):
    cfg, url, mouth = load_config(), new_database(url), basin.groups[0]

    def fates():
        dispatch(url, cfg, ["all"], jobs=1)
        return {fate.subject: fate.fate for fate in update_fates(conn, cfg)}

    with db.connect(url) as conn:
        conn.execute(
            "INSERT INTO bcfishpass.user_modelled_crossing_fixes"
            " (modelled_crossing_id, structure, watershed_group_code) VALUES (777001, 'OBS', %s)",
            [mouth],
        )
        assert fates()["modelled crossing 777001"] == "no_such_record"
        unfixed = PLACES["culvert"].format(**PARTS) + " AND watershed_group_code = %s ORDER BY 1 DESC"
        conn.execute(
            "UPDATE bcfishpass.modelled_stream_crossings SET modelled_crossing_id = 777001"
            " WHERE modelled_crossing_id = %s",
            [db.value(conn, unfixed, [basin.headwater])],
        )
        assert "modelled crossing 777001" not in fates()


def test_rows_that_only_this_bundle_ignores_name_the_cause(url, new_database, basin, tmp_path):
    (tmp_path / "exact").mkdir()
    (tmp_path / "exact" / "config.yaml").write_text(
        "name: exact\nextends: bcfishpass\nuse_source_thresholds: false\nbarrier_sources: {warm_water: ignored}\n"
    )
    cfg, url = load_config(str(tmp_path / "exact"), "exact"), new_database(url)
    with db.connect(url) as conn:
        unfixed = PLACES["culvert"].format(**PARTS) + " AND watershed_group_code <> %s ORDER BY 1 DESC"
        culvert = db.value(conn, unfixed, [basin.headwater])
        fix = tmp_path / "long_user_modelled_crossing_fixes.csv"
        fix.write_text(f"modelled_crossing_id,structure\n{culvert + 10**9},OBS\n")
        thresholds = tmp_path / "parameters_habitat_thresholds.csv"
        thresholds.write_bytes((paths.DATA_RAW / "bundles" / "standard" / "thresholds.csv").read_bytes())
        load_sources(conn, [fix, thresholds])
        dispatch(url, cfg, ["all"], jobs=1)
        fates = update_fates(conn, cfg)
        status = "SELECT barrier_status FROM exact.crossings WHERE modelled_crossing_id = %s"
        assert db.value(conn, status, [culvert]) == "POTENTIAL"
        conn.execute(
            "DELETE FROM bcfishpass.parameters_habitat_method WHERE watershed_group_code = %s",
            [basin.headwater],
        )
        assert "group_not_run" in {fate.fate for fate in update_fates(conn, cfg)}
    assert {fate.place for fate in fates if fate.fate == "defect"} >= {
        "user_modelled_crossing_fixes.csv, line 2",
        "cabd_additions.csv, line 2",
        "cabd_passability_status_updates.csv, line 2",
        f"{fix.name}, line 2",
    }
    assert {fate.fate for fate in fates} >= {"source_ignored", "thresholds_not_read"}


def test_a_database_that_fishway_did_not_load_has_no_rows_of_the_users(conn, caplog):
    with conn.transaction(force_rollback=True):
        conn.execute("DROP SCHEMA fishway CASCADE")
        report_fates(conn, load_config(), [])
    assert not caplog.messages


def test_a_role_that_may_only_read_the_sources_gets_the_same_list_or_none(conn, caplog):
    expected, role = set(update_fates(conn, load_config())), f"reader_{conn.info.dbname}"
    with conn.transaction(force_rollback=True):
        conn.execute(
            f"CREATE ROLE {role} IN ROLE pg_read_all_data; GRANT ALL ON ALL TABLES IN SCHEMA fresh TO {role}"
        )
        conn.execute(f"UPDATE fresh.schema_version SET fates_signal = NULL; SET LOCAL ROLE {role}")
        assert set(update_fates(conn, load_config())) == expected
        conn.execute(f"RESET ROLE; REVOKE pg_read_all_data FROM {role}; SET LOCAL ROLE {role}")
        report_fates(conn, load_config(), [])
    assert not caplog.messages


def test_every_fix_table_is_judged_and_every_fate_is_worded():
    folder = paths.SQL / "sources" / "corrections"
    fixes = {judging.query_name(kind) for kind in KINDS.values() if kind.is_fix}
    assert fixes <= {path.stem for path in folder.glob("*.sql")}
    text = "".join(path.read_text() for path in folder.rglob("*.sql"))
    chosen = set(re.findall(r"(?:THEN|ELSE) '([a-z_]+)'|'([a-z_]+)' AS fate", text))
    doubts = re.findall(r"THEN '([a-z_]+)'", db.sql_text("pipeline/inputs/shared/crew_points"))
    left_out = [f"{doubt}_and_any_crossing" for doubt in doubts if doubt.startswith("far")]
    defects = {each.name for each in defect_switches.every()}
    in_sql = {"".join(pair) for pair in chosen} - KINDS.keys() - defects
    assert in_sql | {*doubts, *left_out, *REASONS, "group_not_run"} == set(wordings())


def test_the_reference_cases_are_printed_and_the_basins_own_harmless_rows_only_once(
    reference_url, new_database, caplog
):
    said = {
        "confirmed_culvert": None,
        "control_rows_idle": r"control\.csv, line 3: .* GRADIENT_\d+ at 4263\.7 m, is 2\.3 m away",
        "pscis_lands_on_river": "assessment 900009 has no effect: the assessment was not placed, .* large river",
        "field_point_beside_modelled": "line 2: crossing 1: it is beside modelled crossing 90000076, and replaces",
    }
    cfg, url = load_config(), new_database(reference_url("bulkley"))

    def printed_after(*cases):
        load_sources(conn, [reference_case(case) for case in cases], replace=["none"])
        dispatch(url, cfg, ["BULK"], jobs=1)
        caplog.clear()
        report_fates(conn, cfg, ["BULK"])
        return caplog.messages

    with db.connect(url) as conn, caplog.at_level(logging.WARNING):
        first = printed_after("confirmed_culvert", "pscis_lands_on_river")
        assert re.search(said["pscis_lands_on_river"], first[0]) and "has no value for structure" in first[1]
        assert not [fate for fate in update_fates(conn, cfg) if "confirmed_culvert" in (fate.origin or "")]
        status = "SELECT barrier_status FROM fresh.crossings WHERE aggregated_crossings_id = '1090000076'"
        assert db.value(conn, status) == "PASSABLE"

        second = printed_after("control_rows_idle", "field_point_beside_modelled")
    for pattern in filter(None, said.values()):
        assert sum(bool(re.search(pattern, line)) for line in second) == 1
    assert not any("has no value for structure" in line or "no habitat rules" in line for line in second)
