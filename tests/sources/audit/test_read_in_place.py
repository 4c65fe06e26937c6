import pytest

from fishway import db
from fishway.config import load_config
from fishway.pipeline import phases
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from fishway.sources.audit.database import check_database
from support import run_script

pytestmark = pytest.mark.parametrize("template_url", ["embedded", "debian-15"], indirect=True)

CFG = load_config()
# Dams and falls make a trip through degrees, which moves them by less than a millimetre.
SEGMENTS = """
    SELECT segmented_stream_id, round(length_metre::numeric, 2), channel_width, mad_m3s, upstream_area_ha,
        map_upstream, barriers_anthropogenic_dnstr, mapping_code_bt, mapping_code_co, mapping_code_sk
    FROM fresh.streams_vw ORDER BY segmented_stream_id COLLATE "C"
"""
CROSSINGS = """
    SELECT aggregated_crossings_id, barrier_status, crossing_feature_type, ften_forest_file_id,
        rail_owner_name, round(downstream_route_measure::numeric, 2), round(bt_rearing_km::numeric, 3)
    FROM fresh.crossings_vw ORDER BY aggregated_crossings_id COLLATE "C"
"""
OBJECTS = """
    SELECT relnamespace::regnamespace::text, relname::text FROM pg_class
    UNION SELECT pronamespace::regnamespace::text, proname FROM pg_proc
    UNION SELECT nspname, NULL FROM pg_namespace
"""


def outcomes(results):
    assert [result.reason for result in results if result.model == "failed"] == []
    return {result.wsg: result.model for result in results}


def test_a_role_that_can_only_read_the_sources_gets_the_same_model(
    existing, admin, reader, basin, modelled_url
):
    admin.execute(f"GRANT CREATE ON SCHEMA public TO {existing.role}")
    before = set(admin.execute(OBJECTS))
    assert not any(finding.stops_a_run for finding in check_database(reader, CFG))

    assert set(outcomes(dispatch(existing.url, CFG, basin.groups, jobs=1)).values()) == {"ran"}

    with db.connect(modelled_url) as loaded:
        for statement in (SEGMENTS, CROSSINGS):
            assert reader.execute(statement).fetchall() == loaded.execute(statement).fetchall() != []
    assert set(outcomes(dispatch(existing.url, CFG, basin.groups, jobs=1)).values()) == {"cached"}

    for phase in (phases.setup, phases.load, phases.prepare):
        phase(reader, basin.headwater, CFG)
    written = {schema for schema, _ in set(admin.execute(OBJECTS)) - before} - {"pg_toast"}
    assert written == {"fresh", f"working_{basin.headwater.lower()}"}


def test_an_edit_in_plain_sql_is_noticed_and_a_reload_of_the_same_rows_is_not(existing, admin, reader, basin):
    # The least that a role needs: no right to create schemas, but one of its own.
    admin.execute(f"REVOKE CREATE ON DATABASE {admin.info.dbname} FROM {existing.role}")
    admin.execute(f"CREATE SCHEMA fresh AUTHORIZATION {existing.role}")
    top = basin.headwater
    dam_reaches = (
        f"SELECT count(*) FROM fresh.streams_vw WHERE dam_dnstr_ind AND watershed_group_code = '{top}'"
    )
    dispatch(existing.url, CFG, [top], jobs=1)
    assert db.value(reader, dam_reaches) > 0

    admin.execute(
        "CREATE TEMP TABLE kept AS TABLE cabd.dams; TRUNCATE cabd.dams; INSERT INTO cabd.dams TABLE kept"
    )
    assert wsg_states(reader, CFG, [top])[top].is_current

    admin.execute("UPDATE cabd.dams SET passability_status_code = 3")
    assert "dams changed" in wsg_states(reader, CFG, [top])[top].reason
    assert outcomes(dispatch(existing.url, CFG, [top], jobs=1)) == {top: "ran"}
    assert db.value(reader, dam_reaches) == 0


def test_plain_fwapg_is_enough_once_species_are_named(existing, admin, reader, basin):
    admin.execute(
        "DROP SCHEMA bcfishobs, bcfishpass, cabd, whse_fish, whse_forest_tenure, whse_mineral_tenure CASCADE"
    )
    [error] = [finding for finding in check_database(reader, CFG) if finding.stops_a_run]
    assert "SPECIES=" in error.cure

    mouth = basin.groups[0]
    result = run_script("wsg_pipeline_run.py", "--wsg", mouth, DATABASE_URL=existing.url, SPECIES="bt,co")

    assert result.returncode == 0, result.stderr
    assert "bcfishobs.observations" in result.stderr
    accessible = (
        "SELECT bool_or(access_bt > 0), bool_or(spawning_co > 0), max(access_wct) FROM fresh.streams_vw"
    )
    assert reader.execute(accessible).fetchall() == [(True, True, -9)]
    assert not any(finding.stops_a_run for finding in check_database(reader, CFG))
