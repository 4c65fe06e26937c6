"""Seeded edits of many kinds: a rerun gives the rows of a clean run, and does only the work that they call for."""

import random

import pytest

from fishway import db
from fishway.config import load_config
from fishway.pipeline import survey
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.inputs import digest_cache
from fishway.pipeline.inputs.queries import INPUTS, hashed_digests
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.preparation import surveyed
from fishway.sources.kinds import VISITS
from fishway.sources.ledger import registry
from fishway.store.layout import STAGE_TABLES, SURVEY_TABLES
from fishway.store.source_changes import watch_loaded_tables

STREAMS = "whse_basemapping.fwa_stream_networks_sp"
ASSESSMENTS = "whse_fish.pscis_assessment_svw"
# The place is a feature `s`; {assessed}, {modelled} and {dam} are ids from anywhere, so rows jump between groups.
AT = f"FROM {STREAMS} s WHERE s.linear_feature_id = {{feature}}"
MIDDLE, POINT = (
    "s.downstream_route_measure + s.length_metre / 2",
    "ST_Force2D(ST_LineInterpolatePoint(s.geom, 0.5))",
)
EDITS = [
    "INSERT INTO bcfishobs.observations (observation_key, species_code, observation_date, blue_line_key,"
    " downstream_route_measure, wscode, localcode, watershed_group_code)"
    f" SELECT 'new {{feature}}', 'BT', '2020-06-01', blue_line_key, {MIDDLE}, wscode_ltree, localcode_ltree,"
    f" watershed_group_code {AT}",
    "INSERT INTO bcfishpass.observation_exclusions (observation_key, data_error) VALUES ('{observation}', true)",
    "INSERT INTO bcfishpass.user_modelled_crossing_fixes (modelled_crossing_id, structure) VALUES ({modelled}, 'OBS')",
    "DELETE FROM bcfishpass.modelled_stream_crossings WHERE modelled_crossing_id = {modelled}",
    f"UPDATE {ASSESSMENTS} SET geom = (SELECT {POINT} {AT}) WHERE stream_crossing_id = {{assessed}}",
    f"UPDATE {ASSESSMENTS} SET current_barrier_result_code = 'UNKNOWN' WHERE stream_crossing_id = {{assessed}}",
    "INSERT INTO bcfishpass.pscis_modelledcrossings_streams_xref (stream_crossing_id, modelled_crossing_id)"
    " VALUES ({assessed}, {modelled})",
    "INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)"
    " VALUES ({assessed}, 'PASSABLE')",
    f"UPDATE cabd.dams SET geom = (SELECT {POINT} {AT}) WHERE cabd_id = '{{dam}}'",
    "INSERT INTO bcfishpass.user_assessments (visit_id, assessment_date, crew_reference, crossing_type_code, result)"
    " VALUES (1, '2025-07-01', '{modelled}', 'CBS', 'BARRIER')",
    "UPDATE cabd.dams SET passability_status_code = 4 - passability_status_code % 4",
    f"INSERT INTO bcfishpass.cabd_blkey_xref (cabd_id, blue_line_key) SELECT '{{dam}}', blue_line_key {AT}",
    "INSERT INTO bcfishpass.user_barriers_definite (barrier_type, blue_line_key, downstream_route_measure)"
    f" SELECT 'MISC', blue_line_key, {MIDDLE} {AT}",
    "UPDATE whse_basemapping.fwa_stream_networks_channel_width SET channel_width = 9"
    " WHERE linear_feature_id = {feature}",
    f"UPDATE {STREAMS} SET geom = ST_Translate(geom, 300, 300) WHERE linear_feature_id = {{feature}}",
    f"UPDATE {STREAMS} SET waterbody_key = (SELECT min(waterbody_key) FROM {STREAMS})"
    " WHERE linear_feature_id = {feature}",
    f"DELETE FROM {STREAMS} WHERE linear_feature_id = {{feature}}",
]
IDS = {
    "feature": f"SELECT linear_feature_id FROM {STREAMS} WHERE localcode_ltree IS NOT NULL"
    " AND stream_order >= {order}",
    "observation": "SELECT observation_key FROM bcfishobs.observations",
    "assessed": f"SELECT stream_crossing_id FROM {ASSESSMENTS}"
    " EXCEPT SELECT stream_crossing_id FROM bcfishpass.user_pscis_barrier_status",
    "modelled": "SELECT modelled_crossing_id FROM bcfishpass.modelled_stream_crossings"
    " EXCEPT SELECT modelled_crossing_id FROM bcfishpass.user_modelled_crossing_fixes",
    "dam": "SELECT cabd_id FROM cabd.dams",
}


@pytest.fixture
def url(new_database, modelled_url):
    return new_database(modelled_url)


def ran(url, **options):
    results = dispatch(url, load_config(), ["all"], jobs=1, **options)
    assert "failed" not in {result.model for result in results}, results
    return {result.wsg for result in results if result.model == "ran"}


def every_row(conn):
    tables = [*SURVEY_TABLES, *(table for tables in STAGE_TABLES.values() for table in tables)]
    return {(name, row) for name in tables for (row,) in conn.execute(f"SELECT t::text FROM fresh.{name} t")}


def assert_cached_digests_are_true(conn, edit):
    run = surveyed(conn, read_run(conn, load_config()))
    cached = digest_cache.current_digests(conn, run, INPUTS, run.loaded)
    hashed = [hashed_digests(conn, run, name, run.loaded) for name in INPUTS]
    for wsg in run.loaded:
        assert cached[wsg] == {key: value for each in hashed for key, value in each[wsg].items()}, edit


def assert_equals_a_clean_run(url, conn):
    rows = every_row(conn)
    ran(url, force=True)
    assert sorted(rows ^ every_row(conn)) == []


@pytest.mark.parametrize("seed", [1])
def test_random_edits_leave_no_false_digest_and_rerun_to_the_rows_of_a_clean_run(url, seed):
    rng = random.Random(seed)
    with db.connect(url) as conn:
        registry.create(conn, VISITS, is_empty=True)
        watch_loaded_tables(conn)
        for number, edit in enumerate(rng.sample(EDITS, len(EDITS)), start=1):
            order = rng.choice([1, 3])
            ids = {
                name: rng.choice(sorted(conn.execute(query.format(order=order))))[0]
                for name, query in IDS.items()
            }
            conn.execute(edit.format(**ids))
            assert_cached_digests_are_true(conn, edit.format(**ids))
            if number in (len(EDITS) // 2, len(EDITS)):
                assert ran(url)
        assert_equals_a_clean_run(url, conn)


def test_the_barriers_listed_above_a_crossing_are_those_that_list_it_below_them(modelled_url):
    with db.connect(modelled_url) as conn:
        rows = conn.execute(
            "SELECT aggregated_crossings_id, watershed_group_code, barriers_anthropogenic_upstr, crossings_dnstr"
            " FROM fresh.crossings_vw WHERE blue_line_key = watershed_key"
        ).fetchall()
        statement = "SELECT aggregated_crossings_id FROM fresh.crossings_context WHERE is_barrier"
        barriers = {name for (name,) in conn.execute(statement)}
    group_of = {name: wsg for name, wsg, _, _ in rows}
    below = {name: set((text or "").split(";")) for name, _, _, text in rows}
    listed = {name: text.split(";") if text else [] for name, _, text, _ in rows}
    for name, its_list in listed.items():
        assert sorted(its_list) == sorted(other for other in barriers if name in below[other])
    assert any(len({group_of[other] for other in its_list}) > 2 for its_list in listed.values())


def test_a_status_replaces_labels_alone_and_an_edit_inside_a_group_is_looked_for_only_there(
    url, basin, monkeypatch
):
    hashed = set()

    def spy(conn, run, name, wsgs):
        hashed.update(wsgs)
        return hashed_digests(conn, run, name, wsgs)

    monkeypatch.setattr(digest_cache, "hashed_digests", spy)
    top, labels = basin.headwater, "SELECT count(barriers_dams_dnstr) FROM fresh.streams_vw"
    writes = (
        "SELECT array_agg(DISTINCT xmin::text) FROM fresh.streams"
        " UNION ALL SELECT array_agg(DISTINCT xmin::text) FROM fresh.barriers WHERE barrier_source = 'GRADIENT'"
    )
    with db.connect(url) as conn, monkeypatch.context() as patch:
        patch.setattr(survey, "_survey_everywhere", None)
        written = conn.execute(writes).fetchall()
        read_inputs(conn, read_run(conn, load_config()), top, INPUTS)  # as a comparison does
        assert (ran(url), hashed) == (set(), set())
        conn.execute(
            "INSERT INTO bcfishpass.user_modelled_crossing_fixes (modelled_crossing_id, structure)"
            " SELECT modelled_crossing_id, 'OBS' FROM fresh.crossings WHERE watershed_group_code = %s"
            " AND crossing_source = 'MODELLED CROSSINGS' AND barrier_status = 'POTENTIAL'",
            [top],
        )
        assert (ran(url), hashed) == ({top}, {top})
        assert db.value(conn, labels) > 0
        conn.execute("UPDATE cabd.dams SET passability_status_code = 3")
        assert ran(url) > {basin.dam_group}
        assert (db.value(conn, labels), conn.execute(writes).fetchall()) == (0, written)

        elsewhere = (
            "SELECT array_agg(xmin::text) FROM fresh.leading_observations WHERE watershed_group_code <> %s"
        )
        leading = db.value(conn, elsewhere, [top])
        conn.execute(
            "DELETE FROM bcfishobs.observations WHERE watershed_group_code = %(top)s AND observation_key ="
            " (SELECT min(observation_key) FROM fresh.leading_observations WHERE watershed_group_code = %(top)s)",
            {"top": top},
        )
        conn.execute(
            f"UPDATE {STREAMS} SET gnis_name = 'New' WHERE watershed_group_code = %s AND stream_order = 3",
            [top],
        )
        assert top in ran(url)
        assert leading and db.value(conn, elsewhere, [top]) == leading
        patch.undo()
        assert_equals_a_clean_run(url, conn)
