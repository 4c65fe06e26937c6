import json
import re

import pytest

from fishway import db
from fishway.config import load_config
from fishway.source_tables import THRESHOLD_COLUMNS
from fishway.sources.audit import server_checks, tables
from fishway.sources.audit.database import check_database
from fishway.sources.load import load_sources
from fishway.sources.plausibility import implausible
from support import run_script

STREAMS = "whse_basemapping.fwa_stream_networks_sp"
WIDTHS = "whse_basemapping.fwa_stream_networks_channel_width"
ONE_CREEK = f"linear_feature_id = (SELECT min(linear_feature_id) FROM {STREAMS} WHERE stream_order = 1)"
CFG = load_config()


@pytest.fixture
def findings_after(admin, reader, usual_findings):
    """What the check reports after some statements that it did not report before."""
    assert not any(finding.stops_a_run for finding in usual_findings)

    def findings(*statements):
        for statement in statements:
            admin.execute(statement)
        return [finding for finding in check_database(reader, CFG) if finding not in usual_findings]

    return findings


def assert_reported(findings, expected):
    """`expected` gives, for a pattern of each finding, whether it stops a run. There must be no others."""
    found = {
        next(
            (pattern for pattern in expected if re.search(pattern, str(finding))), str(finding)
        ): finding.stops_a_run
        for finding in findings
    }
    assert found == expected


def test_a_sound_database_lacks_only_what_the_basin_does(usual_findings):
    assert all(re.match("(missing|empty); ", finding.problem) for finding in usual_findings)


def test_every_mix_up_of_units_is_listed_at_once(findings_after):
    findings = findings_after(
        f"UPDATE {WIDTHS} SET channel_width = channel_width * 100",
        "UPDATE whse_basemapping.fwa_stream_networks_discharge SET mad_m3s = mad_m3s * 10000",
        "UPDATE whse_basemapping.fwa_watersheds_upstream_area SET upstream_area_ha = upstream_area_ha * 1e4",
        "UPDATE whse_basemapping.fwa_lakes_poly SET area_ha = ST_Area(geom)",
        "UPDATE whse_basemapping.fwa_stream_networks_mean_annual_precip SET map_upstream = 2",
        "UPDATE cabd.dams SET geom = ST_FlipCoordinates(geom)",
    )
    patterns = [
        "channel_width: implausible widths.*in metres",
        "discharge: implausible discharges",
        "upstream_area: implausible areas.*not square metres",
        "lakes_poly: implausible areas",
        "implausible precipitation",
        "dams: points .* outside British Columbia",
    ]
    assert_reported(findings, dict.fromkeys(patterns, False))


def test_null_and_malformed_codes_are_counted(findings_after):
    top_two = f"SELECT linear_feature_id FROM {STREAMS} WHERE stream_order = 1 ORDER BY 1 DESC LIMIT 2"
    findings = findings_after(
        f"UPDATE {STREAMS} SET localcode_ltree = wscode_ltree WHERE localcode_ltree IS NULL",
        f"UPDATE {STREAMS} SET localcode_ltree = NULL WHERE {ONE_CREEK}",
        f"UPDATE {STREAMS} SET localcode_ltree = '100.1.2.3' WHERE linear_feature_id IN ({top_two})",
    )
    assert_reported(findings, {r"no local watershed code.*\(1: ": False, r"can hide barriers \(2: ": False})


def test_streams_that_cannot_be_modelled_stop_a_run(findings_after, basin):
    top = basin.headwater
    findings = findings_after(
        f"UPDATE {STREAMS} SET geom = ST_Scale(geom, 1, 1, 0) WHERE watershed_group_code = '{top}'",
        f"UPDATE {STREAMS} SET downstream_route_measure = downstream_route_measure - 50 WHERE {ONE_CREEK}",
        f"INSERT INTO {WIDTHS} SELECT * FROM {WIDTHS} LIMIT 3",
    )
    expected = {
        f"elevations .*{top}": True,
        r"cannot be cut \(1: ": True,
        r"one row \(3: ": False,
    }
    assert_reported(findings, expected)


def test_tables_that_are_missing_empty_or_misshapen_do_not_hide_one_another(findings_after):
    findings = findings_after(
        "TRUNCATE bcfishobs.observations",
        "DROP TABLE cabd.waterfalls",
        "ALTER TABLE cabd.dams DROP dam_use",
        f"ALTER TABLE {WIDTHS} ALTER channel_width TYPE text USING channel_width || ' m'",
        "ALTER TABLE whse_basemapping.fwa_lakes_poly ALTER geom TYPE geometry USING ST_Transform(geom, 4326)",
        "ALTER TABLE whse_basemapping.fwa_rivers_poly ALTER geom TYPE geometry USING ST_SetSRID(geom, 0)",
        "ALTER TABLE whse_fish.pscis_remediation_svw ENABLE ROW LEVEL SECURITY",
    )
    expected = {
        "observations: empty; no barrier is lifted": False,
        "waterfalls: missing; mapped falls block nothing.*make fetch": False,
        "dams: it has no column dam_use": True,
        "channel_width cannot be read as float8": True,
        "lakes_poly: geom is in EPSG:4326.*ST_Transform": True,
        "rivers_poly: geom has no projection": True,
        "pscis_remediation_svw: (row security|empty)": False,
    }
    assert_reported(findings, expected)


def test_groups_that_a_source_does_not_reach_are_named(findings_after, basin):
    mouth, top = basin.groups[0], basin.headwater
    findings = findings_after(
        f"DELETE FROM {STREAMS} WHERE watershed_group_code = '{mouth}'",
        f"DELETE FROM bcfishpass.wsg_species_presence WHERE watershed_group_code = '{top}'",
        f"UPDATE bcfishpass.parameters_habitat_method SET model = 'cw' WHERE watershed_group_code = '{top}'",
        f"DELETE FROM {WIDTHS} w USING {STREAMS} s"
        f" WHERE s.linear_feature_id = w.linear_feature_id AND watershed_group_code = '{top}'",
        "INSERT INTO bcfishpass.user_modelled_crossing_fixes VALUES (424242, 'NONE')",
    )
    text = "\n".join(map(str, findings))
    assert re.search(f"streams that are not loaded.*{basin.groups[1]}", text)
    assert re.search(rf"wsg_species_presence: run groups have no rows.*\(1: group {top}\)", text)
    assert re.search(rf"have no channel_width.*\(1: group {top}\)", text)
    assert "fixes match nothing, and have no effect (1: modelled_crossing_id 424242)" in text


def test_wrong_parameters_are_named(findings_after, admin, basin):
    limits = "'BT' AS species_code, 5.49 AS spawn_gradient_max, " + ", ".join(
        f"NULL::numeric AS {column}" for column in THRESHOLD_COLUMNS[1:]
    )
    findings = findings_after(
        f"CREATE TABLE bcfishpass.parameters_habitat_thresholds AS SELECT {limits}",
        "GRANT SELECT ON bcfishpass.parameters_habitat_thresholds TO PUBLIC",
        "UPDATE bcfishpass.parameters_habitat_method SET model = 'width'",
    )
    assert_reported(findings, {"species_code BT.*0.05 for 5%": True, "neither cw nor mad": True})


def test_a_blank_method_means_access_only_and_is_no_fault(findings_after):
    assert findings_after("UPDATE bcfishpass.parameters_habitat_method SET model = NULL") == []


def test_a_schema_that_belongs_to_another_bundle_stops_a_run(modelled_url):
    with db.connect(modelled_url) as conn:
        assert not any(finding.stops_a_run for finding in check_database(conn, CFG))
        [error] = [
            finding for finding in check_database(conn, load_config("bcfishpass")) if finding.stops_a_run
        ]
    assert "belongs to bundle standard" in error.problem
    assert "REPLACE=all" in error.cure


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("REVOKE USAGE ON SCHEMA cabd FROM {role}", "may not read"),
        (f"REVOKE SELECT ON {STREAMS} FROM {{role}}", "may not read"),
        ("REVOKE CREATE ON DATABASE {database} FROM {role}", "may not create"),
        ("CREATE SCHEMA fishway CREATE TABLE context_groups (watershed_group_code text)", "may not read"),
        ("CREATE SCHEMA fresh", "may not write"),
        ("CREATE SCHEMA extras; ALTER EXTENSION ltree SET SCHEMA extras", "not on the search path"),
    ],
)
def test_the_cure_for_a_missing_right_is_sql_that_works(existing, admin, fault, problem):
    def errors():
        with db.connect(existing.url) as conn:
            return [finding for finding in check_database(conn, CFG) if finding.stops_a_run]

    admin.execute(fault.format(role=existing.role, database=admin.info.dbname))
    [error] = errors()
    assert problem in error.problem
    admin.execute(error.cure)
    assert errors() == []


def test_an_output_schema_that_holds_another_programs_results_is_refused(findings_after, existing, reader):
    reader.execute("SET default_transaction_read_only = on")
    findings = findings_after(f"CREATE SCHEMA fresh AUTHORIZATION {existing.role} CREATE TABLE streams ()")
    assert_reported(findings, {"it holds streams, which Fishway did not make": True, "read-only": True})


def test_a_server_that_is_too_old_is_named(findings_after, monkeypatch):
    monkeypatch.setattr(server_checks, "OLDEST", {"PostgreSQL": (99,), "postgis": (3, 99)})
    assert_reported(
        findings_after(), {"PostgreSQL: .*Upgrade to 99": True, "postgis: .*Upgrade to 3.99": True}
    )


def test_a_missing_index_comes_with_the_statement_that_makes_it(findings_after, admin, monkeypatch):
    monkeypatch.setattr(tables, "SMALL_TABLE_ROWS", 1)
    assert findings_after("ANALYZE") == [], "the loader's own indexes should be enough"
    admin.execute(f"CREATE TABLE whse_basemapping.copy AS TABLE {STREAMS}; DROP TABLE {STREAMS}")
    admin.execute("ALTER TABLE whse_basemapping.copy RENAME TO fwa_stream_networks_sp")
    findings = findings_after(f"GRANT SELECT ON {STREAMS} TO PUBLIC")
    assert [finding.cure.split()[0] for finding in findings] == ["CREATE"] * 4 + ["ANALYZE"]
    assert findings_after(*(finding.cure for finding in findings)) == []


def test_a_source_that_has_shrunk_since_it_was_modelled_is_called_out(modelled_url, new_database):
    with db.connect(new_database(copy_of=modelled_url)) as conn:
        before = check_database(conn, CFG)
        conn.execute("DELETE FROM bcfishobs.observations WHERE hashtext(observation_key) % 10 <> 0")
        conn.execute("DROP TABLE cabd.dams")
        text = "\n".join(str(finding) for finding in check_database(conn, CFG) if finding not in before)
    assert "bcfishobs.observations: groups have half the rows that they were last modelled with" in text
    assert "cabd.dams: dropped since it was loaded" in text


def test_widths_from_an_area_in_square_metres_are_called_out_as_they_are_loaded(
    loaded_url, new_database, tmp_path, caplog
):
    with db.connect(new_database(copy_of=loaded_url)) as conn:
        assert implausible(conn, ["fwa_stream_networks_channel_width"]) == []
        creek = db.value(
            conn,
            f"SELECT min(linear_feature_id) FROM {STREAMS} WHERE stream_order = 1 AND waterbody_key IS NULL",
        )
        widths = tmp_path / "fwa_stream_networks_channel_width.csv"
        widths.write_text(f"linear_feature_id,channel_width\n{creek},104.5\n")
        load_sources(conn, [widths], replace=["none"])
    assert re.search(f"implausible widths.*linear_feature_id {creek}", caplog.text)


def test_the_script_fails_for_an_error_but_not_for_a_warning(existing, admin):
    admin.execute("TRUNCATE cabd.dams")
    warned = run_script("database_check.py", DATABASE_URL=existing.url)
    assert warned.returncode == 0, warned.stderr
    assert "Warning: cabd.dams: empty" in warned.stdout
    admin.execute(f"DROP TABLE {STREAMS}")
    failed = run_script("database_check.py", "--json", DATABASE_URL=existing.url)
    assert failed.returncode == 1
    assert json.loads(failed.stdout)[0]["place"] == STREAMS
