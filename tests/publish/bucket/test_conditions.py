import pytest
from psycopg import sql

from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.publish.bucket.conditions import present_conditions
from script_outcomes import run_in_process

FIELD_SEASON = """
    INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)
    VALUES ({overridden}, 'PASSABLE');
    INSERT INTO whse_fish.pscis_remediation_svw
        (stream_crossing_id, current_pscis_status, current_barrier_result_code, geom)
    SELECT stream_crossing_id, 'REMEDIATED', 'PASSABLE', geom
    FROM whse_fish.pscis_assessment_svw WHERE stream_crossing_id = {repaired};
    INSERT INTO bcfishpass.user_modelled_crossing_fixes (modelled_crossing_id, structure)
    VALUES ({bridge} - 1e9, 'OBS'), ({ford} - 1e9, 'FORD'), ({culvert} - 1e9, 'CBS');
    INSERT INTO bcfishpass.cabd_passability_status_updates (cabd_id, passability_status_code)
    VALUES ('{laddered}', 3);
    INSERT INTO bcfishpass.cabd_exclusions (cabd_id) VALUES ('{demolished}');
    UPDATE whse_fish.pscis_assessment_svw SET current_pscis_status = NULL, current_barrier_result_code = NULL
    WHERE stream_crossing_id = {blank};
    INSERT INTO whse_fish.pscis_habitat_confirmation_svw (stream_crossing_id, geom)
    SELECT stream_crossing_id, geom FROM whse_fish.pscis_assessment_svw WHERE stream_crossing_id = {blank}"""


def stored(conn, cfg, where="true"):
    statement = sql.SQL(
        f"SELECT aggregated_crossings_id, barrier_status, pscis_status FROM {cfg.schema}.crossings "
        f"WHERE {where} ORDER BY 1"
    )
    return {id: {"barrier_status": a, "pscis_status": b} for id, a, b in conn.execute(statement)}


@pytest.mark.parametrize(("bundle", "by_its_own_rule"), [("bcfishpass", "culvert"), ("standard", "laddered")])
def test_conditions_say_at_once_what_the_next_model_run_will(
    new_database, modelled_url, bundle, by_its_own_rule
):
    url, cfg = new_database(copy_of=modelled_url), load_config(bundle)
    dispatch(url, cfg, ["all"], jobs=1, replace=True)
    with db.connect(url) as conn:
        unfixed = (
            "stream_crossing_id NOT IN (SELECT stream_crossing_id FROM bcfishpass.user_pscis_barrier_status)"
        )
        ids = {}
        for names, where in {
            (
                "overridden",
                "repaired",
                "blank",
            ): f"barrier_status = 'BARRIER' AND pscis_status = 'ASSESSED' AND {unfixed}",
            (
                "bridge",
                "ford",
                "culvert",
                "untouched",
            ): "barrier_status = 'POTENTIAL' AND crossing_source ~ 'MODELLED'",
            ("laddered", "demolished"): "crossing_source = 'CABD' AND barrier_status <> 'PASSABLE'",
        }.items():
            ids |= zip(names, stored(conn, cfg, where), strict=False)
        before = stored(conn, cfg)
        conn.execute(FIELD_SEASON.format(**ids))

        present = present_conditions(conn, cfg)
        changed = {id for id in present.keys() & before.keys() if present[id] != before[id]}
        expected = ["overridden", "repaired", "bridge", "ford", "demolished", "blank", by_its_own_rule]
        assert changed == {ids[name] for name in expected}
        assert present[ids["repaired"]] == {"barrier_status": "PASSABLE", "pscis_status": "REMEDIATED"}
        assert present[ids["blank"]]["barrier_status"] == {"standard": "UNKNOWN"}.get(bundle)
        assert ids["untouched"] not in present

        dispatch(url, cfg, ["all"], jobs=1)
        assert {id: now for id, now in (before | present).items() if not now.get("removed")} == stored(
            conn, cfg
        )
        assert present_conditions(conn, cfg) == present


def test_an_assessment_matched_by_hand_gives_its_status_to_the_modelled_crossing(new_database, modelled_url):
    cfg = load_config()
    with db.connect(new_database(copy_of=modelled_url)) as conn:
        crossing = min(stored(conn, cfg, "crossing_source ~ 'MODELLED'"))
        conn.execute(f"""
            INSERT INTO whse_fish.pscis_assessment_svw
                (stream_crossing_id, current_pscis_status, current_barrier_result_code)
            VALUES (987654, 'ASSESSED', 'BARRIER');
            INSERT INTO bcfishpass.pscis_modelledcrossings_streams_xref
                (stream_crossing_id, modelled_crossing_id)
            VALUES (987654, {crossing} - 1e9)""")
        assert present_conditions(conn, cfg)[crossing] == {
            "barrier_status": "BARRIER",
            "pscis_status": "ASSESSED",
        }


def test_a_crews_point_and_an_added_dam_change_with_their_rows_as_in_the_model(
    new_database, modelled_url, basin
):
    url, cfg = new_database(copy_of=modelled_url), load_config("standard")
    with db.connect(url) as conn:
        conn.execute(f"""
            INSERT INTO bcfishpass.user_crossings_misc
                (user_crossing_misc_id, blue_line_key, downstream_route_measure, barrier_status)
            SELECT DISTINCT ON (crossing_source)
                900 + length(crossing_source), blue_line_key, downstream_route_measure + 1, 'BARRIER'
            FROM fresh.crossings
            WHERE watershed_group_code = '{basin.headwater}' AND crossing_source ~ 'PSCIS|MODELLED'
                AND coalesce(stream_crossing_id, 0) NOT IN (
                    SELECT stream_crossing_id FROM bcfishpass.user_pscis_barrier_status)
            ORDER BY crossing_source, aggregated_crossings_id;
            INSERT INTO bcfishpass.cabd_additions (feature_type, barrier_ind, blue_line_key, downstream_route_measure)
            SELECT 'dams', true, blue_line_key, round(downstream_route_measure + length_metre / 2)
            FROM fresh.streams WHERE watershed_group_code = '{basin.headwater}' ORDER BY length_metre DESC LIMIT 1""")
        dispatch(url, cfg, [basin.headwater], jobs=1)
        before = stored(conn, cfg)
        conn.execute("""
            UPDATE bcfishpass.user_crossings_misc SET barrier_status = 'PASSABLE' WHERE user_crossing_misc_id > 900;
            UPDATE bcfishpass.cabd_additions SET barrier_ind = false WHERE feature_type = 'dams'""")
        present = {id: now for id, now in present_conditions(conn, cfg).items() if not now.get("removed")}
        assert sum(present[id] != before[id] for id in present) >= 3
        dispatch(url, cfg, ["all"], jobs=1)
        assert before | present == stored(conn, cfg)


def test_a_daily_leg_with_no_database_warns_and_publishes_nothing(store):
    settings = {"DATA_ENV": "dev", "PRODUCTION_DATABASE_URL": "postgresql://127.0.0.1:1/unused"}
    leg = run_in_process("conditions_publish.py", "--if-configured", **settings)
    assert leg.returncode == 0
    assert "Warning: Environment dev: DEV_DATABASE_URL is not set" in leg.stderr
    assert run_in_process("conditions_publish.py", **settings).returncode == 2
    assert store.listing() == {}
