"""Small inputs on which bcfishpass's defects, or a misread bundle, give a wrong model of the real Bulkley."""

import pytest

from fishway import db
from fishway.config import load_config
from fishway.config.total_names import below_barriers
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from support import reference_case, reference_data


def km(condition):
    total = "round(coalesce(sum(length_metre), 0)::numeric / 1000, 2)::float"
    return f"SELECT {total} FROM fresh.streams_vw WHERE {condition}"


def crossing(column, condition):
    return f"SELECT array_agg({column} ORDER BY aggregated_crossings_id) FROM fresh.crossings_vw WHERE {condition}"


COHO = km("access_co > 0")
# The share of coho habitat that is below every barrier, with rearing in wetland flow weighted as plans weigh it.
CONNECTED_PCT = """
    SELECT round((100 * sum(weighted) FILTER (WHERE barriers_anthropogenic_dnstr IS NULL)
        / sum(weighted))::numeric, 2)::float
    FROM fresh.streams_vw,
        LATERAL (SELECT length_metre * CASE WHEN rearing_co > 0 AND edge_type = 1050 THEN 1.5 ELSE 1 END) w (weighted)
    WHERE spawning_co > 0 OR rearing_co > 0"""
AILPORT = "aggregated_crossings_id = '1090000103'"
WITH_THE_BULKLEYS_HABITAT = ("habitat_past_line_end", "overruled_habitat_lifts_falls")
LOADED = {
    "confirmed_culvert": {
        crossing("barrier_status", f"{AILPORT} OR modelled_crossing_id = 90000076"): ["PASSABLE", "POTENTIAL"]
    },
    "added_dam_ignored": {km("mapping_code_co LIKE '%DAM%'"): 475.90},
    "control_rows_idle": {COHO: 594.51},
    "link_drops_barrier": {
        crossing("barrier_status", "crossing_source = 'PSCIS'"): ["PASSABLE", "BARRIER"],
        CONNECTED_PCT: 35.74,
    },
    "bull_trout_by_discharge": {km("spawning_bt > 0 OR rearing_bt > 0"): 205.21},
    "habitat_past_line_end": {COHO: 681.88},
    "overruled_habitat_lifts_falls": {COHO: 475.97},
    "wetland_counted_twice": {crossing("total_wetland_ha::float", AILPORT): [312.39]},
    "pscis_lands_on_river": {crossing("barrier_status", "crossing_source = 'PSCIS'"): None},
    "field_point_beside_modelled": {
        crossing("barrier_status", "modelled_crossing_id = 90000076 OR user_crossing_misc_id = 1"): [
            "PASSABLE"
        ]
    },
    "access_only_method": {COHO: 475.97, km("spawning_co > 0 OR rearing_co > 0 OR rearing_bt > 0"): 0},
}


def answers(url, questions):
    with db.connect(url) as conn:
        return {question: conn.execute(question).fetchone()[0] for question in questions}


def test_on_the_bulkley_coho_are_as_in_bcfishpass_and_trout_stop_at_falls(reference_url):
    expected = {
        COHO: 475.97,
        km("spawning_co > 0"): 122.76,
        km("rearing_co > 0"): 166.47,
        CONNECTED_PCT: 35.72,
        km("access_ct_dv_rb > 0"): 827.30,
    }
    assert answers(reference_url("bulkley"), expected) == expected


# Cases that cannot alter one another's answers share a run.
TOGETHER = [
    ("confirmed_culvert", "added_dam_ignored", "pscis_lands_on_river"),
    ("wetland_counted_twice", "field_point_beside_modelled"),
    ("overruled_habitat_lifts_falls", "access_only_method"),
]
RUNS = TOGETHER + [(case,) for case in LOADED if not any(case in cases for cases in TOGETHER)]


@pytest.mark.parametrize("cases", RUNS, ids="+".join)
def test_a_loaded_file_has_its_right_effect(cases, new_database, reference_url):
    url, files = new_database(reference_url("bulkley")), [reference_case(case) for case in cases]
    if set(cases) & set(WITH_THE_BULKLEYS_HABITAT):
        files.append(reference_data("bulkley", "inputs", "overrides", "user_habitat_classification.csv"))
    with db.connect(url) as conn:
        load_sources(conn, files)
    dispatch(url, load_config(), ["BULK"], jobs=1)
    assert {case: answers(url, LOADED[case]) for case in cases} == {case: LOADED[case] for case in cases}


@pytest.mark.parametrize(
    ("case", "question", "kilometres"),
    [
        ("gradient_limit_16", COHO, pytest.approx(488.1, abs=0.05)),
        ("thresholds_xlsx", km("spawning_co > 0"), pytest.approx(38, abs=0.5)),
    ],
    ids=["gradient_limit_16", "thresholds_xlsx"],
)
def test_a_bundles_setting_has_its_right_effect(case, question, kilometres, new_database, reference_url):
    url, cfg = new_database(reference_url("bulkley")), load_config(reference_case(case))
    dispatch(url, cfg, ["BULK"], jobs=1)
    assert [*answers(url, [question.replace("fresh.", f"{cfg.schema}.")]).values()] == [kilometres]


def test_totals_are_those_of_the_segments_own_lists_even_on_malformed_codes(reference_url):
    names = below_barriers(load_config())
    out_of_range = " OR ".join(f"{below} NOT BETWEEN 0 AND {total} + 1e-6" for total, below in names.items())
    by_the_lists = """
        SELECT split_part(barriers_anthropogenic_dnstr, ';', 1), sum(length_metre) / 1000
        FROM fresh.streams_vw JOIN bcfishpass.wsg_species_presence p USING (watershed_group_code)
        WHERE (spawning_co > 0 OR rearing_co > 0) AND access_co > 0 AND p.co GROUP BY 1"""
    of_barriers = """
        SELECT aggregated_crossings_id, coalesce(co_spawningrearing_belowupstrbarriers_km, 0) FROM fresh.crossings_vw
        WHERE barrier_status IN ('BARRIER', 'POTENTIAL') AND blue_line_key = watershed_key"""
    with db.connect(reference_url("cascade")) as conn:
        listed, totals = (dict(conn.execute(query).fetchall()) for query in (by_the_lists, of_barriers))
        assert db.value(conn, crossing("aggregated_crossings_id", out_of_range)) is None
    assert totals == pytest.approx({key: listed.get(key, 0) for key in totals}, abs=1e-6)
    assert [round(totals[key], 2) for key in ("500345", "1090000417")] == [3.58, 0]
