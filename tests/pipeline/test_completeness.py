"""Totals are complete only with every group above them, and gaps in the streams are named."""

import numpy as np
import pytest

from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.gaps import find_gaps
from fishway.pipeline.state import wsg_states
from fishway.table import Table, objects

STREAMS = "whse_basemapping.fwa_stream_networks_sp"
# Group, line, from, to, watershed code, local code, magnitude. TRIB joins in MIDL, and HEAD joins TRIB.
RIVER = [
    ("LOWR", 1, 0, 100, "100", "100", 20),
    ("LOWR", 1, 100, 200, "100", "100.1", 19),
    ("MIDL", 1, 200, 300, "100", "100.2", 18),
    ("MIDL", 1, 300, 400, "100", "100.3", 9),
    ("UPPR", 1, 400, 500, "100", "100.4", 1),
    ("TRIB", 2, 0, 100, "100.3", "100.3", 9),
    ("TRIB", 2, 100, 200, "100.3", "100.3.5", 1),
    ("HEAD", 3, 0, 100, "100.3.5", "100.3.5", 8),
]


@pytest.mark.parametrize(
    ("left_out", "above", "said"),
    [
        ([], set(), ""),
        ([0, 1], set(), ""),
        ([4], set(), ""),
        ([2, 3], {"UPPR", "TRIB", "HEAD"}, "blue line 1 is not loaded from 200 m to 400 m"),
        ([2, 3, 4], {"TRIB", "HEAD"}, "blue line 1 is not loaded from 200 m on"),
        ([5], {"TRIB", "HEAD"}, "blue line 2 is not loaded from its mouth to 100 m"),
        ([5, 6], {"HEAD"}, "watershed code 100.3 is not loaded"),
    ],
)
def test_a_hole_between_groups_is_found_with_the_groups_above_it(left_out, above, said):
    wsg, line, start, end, code, local, magnitude = zip(
        *(row for number, row in enumerate(RIVER) if number not in left_out), strict=True
    )
    features = Table(
        watershed_group_code=objects(wsg),
        blue_line_key=np.array(line),
        watershed_key=np.array(line),
        downstream_route_measure=np.array(start, float),
        upstream_route_measure=np.array(end, float),
        wscode_ltree=objects(code),
        localcode_ltree=objects(local),
        stream_magnitude=np.array(magnitude),
    )
    gaps = find_gaps(features, np.ones(len(features), bool))
    assert bool(len(gaps)) == bool(above)
    if above:
        assert set(gaps.watershed_group_code[np.isnan(gaps.blue_line_key)]) == above
        assert all(said in text for text in gaps.description)


def lacking(conn):
    rows = conn.execute(
        "SELECT aggregated_crossings_id, totals_missing_groups FROM fresh.crossings_vw WHERE NOT totals_complete"
    )
    return dict(rows.fetchall())


def test_a_missing_main_stem_is_named_and_the_groups_above_are_not_complete(
    new_database, reference_url, caplog
):
    url, cfg = new_database(reference_url("cascade")), load_config()
    with db.connect(url) as conn:
        assert not db.value(conn, "SELECT count(*) FROM fresh.wsg_gaps")
        conn.execute(
            f"DELETE FROM {STREAMS} WHERE watershed_group_code = 'MIDL' AND blue_line_key = 370000001"
        )
        dispatch(url, cfg, ["UPPR"], jobs=1)
        assert "gap: blue line 370000001 is not loaded from 34,893 m to 87,043 m" in caplog.text
        states = wsg_states(conn, cfg)
        assert {wsg for wsg, state in states.items() if state.gaps} == {"MIDL", "UPPR", "HORS"}
        assert states["UPPR"].reason.startswith("up to date, but incomplete: blue line 370000001")
        assert db.value(
            conn,
            "SELECT every(NOT totals_complete AND totals_missing_groups ~ 'gap:370000001')"
            " FROM fresh.crossings_vw WHERE watershed_group_code = 'UPPR'",
        )


def test_the_same_totals_lack_a_group_whether_it_is_not_run_a_neighbour_or_not_loaded(
    new_database, modelled_url, basin
):
    url, cfg, top = new_database(modelled_url), load_config(), basin.headwater
    with db.connect(url) as conn:
        assert lacking(conn) == {}
        conn.execute("CREATE TABLE fishway.context_groups AS SELECT %s::text AS watershed_group_code", [top])
        results = dispatch(url, cfg, ["all"], jobs=1)
        assert top not in {result.wsg for result in results}
        expected = lacking(conn)
        assert set(expected.values()) == {top}

        conn.execute("DROP TABLE fishway.context_groups")
        conn.execute(
            "DELETE FROM bcfishpass.parameters_habitat_method WHERE watershed_group_code = %s", [top]
        )
        assert all(state.is_current for state in wsg_states(conn, cfg).values())

        conn.execute(
            f"""CREATE TABLE fishway.published_drainage AS
            SELECT DISTINCT watershed_group_code, below_group_code AS drains_through FROM fresh.wsg_drainage;
            CREATE TABLE fishway.published_outlets AS
            SELECT watershed_group_code, blue_line_key, downstream_route_measure,
                wscode_ltree::text AS wscode, localcode_ltree::text AS localcode
            FROM {STREAMS} WHERE watershed_group_code = '{top}' AND localcode_ltree IS NOT NULL
            ORDER BY wscode_ltree, localcode_ltree, downstream_route_measure LIMIT 1;
            DELETE FROM {STREAMS} WHERE watershed_group_code = '{top}'"""
        )
        dispatch(url, cfg, ["all"], jobs=1)
        assert lacking(conn) == expected
