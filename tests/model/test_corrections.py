"""What the standard bundle puts right, on networks small enough to draw."""

import numpy as np
import pytest

from drawn import reach
from fishway.config import load_config
from fishway.model import pscis
from fishway.model.gradient import _firsts
from fishway.model.group import Group
from fishway.model.placing import streams_of
from fishway.pipeline.inputs.reading import read_inputs
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.preparation import surveyed
from fishway.table import Table

LINKS = "pscis_modelledcrossings_streams_xref"


def creeks(drawing, count, *reaches):
    river = drawing.river(reach(1000 * count + 1000))
    return [drawing.tributary(river, 1000 * (n + 1), *reaches) for n in range(count)]


def tops(results, streams, column="access_co"):
    return [getattr(results.segments(stream)[-1], column) for stream in streams]


def test_trout_stop_at_falls_everywhere_and_any_cutthroat_lifts_one(drawing):
    closed, lifted = streams = creeks(drawing, 2, reach(900))
    for creek in (closed, lifted):
        drawing.falls(creek, 300)
    drawing.observe("CCT", lifted, 500)
    assert tops(drawing.run(), streams, "access_ct_dv_rb") == [0, 1]
    assert tops(drawing.run(bundle="bcfishpass"), streams, "access_ct_dv_rb") == [1, 1]


def test_known_habitat_lifts_a_falls_as_far_as_it_stands(drawing):
    streams = creeks(drawing, 6, reach(2000))
    past_the_end, wholly_past, swapped, overruled, partly_overruled, of_another_stage = streams
    for creek in streams:
        drawing.falls(creek, 500)
    drawing.known("CO", past_the_end, 1000, 2005, spawning=1)
    drawing.known("CO", wholly_past, 2001, 2500, spawning=1)
    drawing.known("CO", swapped, 1500, 100, spawning=1)
    for creek in (overruled, partly_overruled, of_another_stage):
        drawing.known("CO", creek, 100, 1500, spawning=1)
    drawing.known("CO", overruled, 500, 1499.6, spawning=-1)
    drawing.known("CO", partly_overruled, 1000, 2000, spawning=-4)
    drawing.known("CO", of_another_stage, 0, 2000, rearing=-1)
    assert tops(drawing.run(), streams) == [1, 0, 1, 0, 1, 1]
    assert tops(drawing.run(bundle="bcfishpass"), streams) == [0, 0, 0, 1, 1, 1]


def test_known_habitat_that_runs_into_the_group_above_lifts_a_falls_below_it(drawing):
    river = drawing.river(reach(2000), reach(2000, group="UPPR"))
    drawing.falls(river, 500)
    drawing.known("CO", river, 1000, 3000, spawning=1)
    assert drawing.run().along(river, "access_co") == {0: 1}


def test_by_discharge_westslope_cutthroat_do_not_spawn_above_a_falls(drawing):
    river = drawing.river(reach(1000))
    drawing.methods["LOWR"] = "mad"
    drawing.falls(river, 500)
    assert drawing.run().along(river, "spawning_wct") == {0: 1, 500: 0}
    assert drawing.run(bundle="bcfishpass").along(river, "spawning_wct") == {0: 1}


def test_known_habitat_has_the_same_codes_for_every_species(drawing):
    river = drawing.river(reach(500), reach(500, width=1))
    drawing.known("BT", river, 0, 500, spawning=-4)
    drawing.known("CO", river, 500, 1000, rearing=1)
    lower, upper = drawing.run().segments(river)
    assert (lower.spawning_bt, upper.rearing_co) == (-5, 3)


def test_a_gradient_limit_need_not_be_a_class_and_makes_no_barriers_for_others(drawing, tmp_path):
    river = drawing.river(reach(7000))
    slopes = [0.02, 0.04, 0.16, 0.17, 0.33, 0.36]
    streams = [drawing.tributary(river, 1000 * n, reach(300, slope)) for n, slope in enumerate(slopes, 1)]
    cleared = drawing.tributary(river, 6500, reach(300, 0.155), reach(300, 0.18))
    drawing.add("user_barriers_definite_control", cleared, 0, barrier_ind=False)
    (tmp_path / "config.yaml").write_text(
        "extends: bcfishpass\n"
        "access_models: {wct: {gradient_limit: 0.03}, st: {gradient_limit: 0.165}, bt: {gradient_limit: 0.35}}"
    )
    results = drawing.run(bundle=tmp_path)
    assert tops(results, streams, "access_wct") == [1, 0, 0, 0, 0, 0]
    assert tops(results, streams, "access_st") == [1, 1, 1, 0, 0, 0]
    assert tops(results, streams, "access_bt") == [1, 1, 1, 1, 1, 0]
    assert (tops(results, [cleared], "access_co"), tops(results, [cleared], "access_st")) == ([1], [0])


def test_a_minimum_width_needs_no_maximum_and_a_limit_that_is_lacking_is_named(drawing, tmp_path, caplog):
    river = drawing.river(reach(500, width=300), reach(500, width=0.4))
    (tmp_path / "config.yaml").write_text(
        "extends: generic\nname: eels\nspecies:\n  fish:\n    spawning: {size: true}\n"
        "    rearing: {rules: [{size: false}]}\n    thresholds: {spawn_channel_width_min: 0.5}"
    )
    assert drawing.run(bundle=tmp_path).along(river, "spawning_fish") == {0: 1, 500: 0}
    assert "fish has no rear_gradient_max" in caplog.text and "fish has no spawn" not in caplog.text


def test_a_steep_slope_blocks_though_a_gentler_one_starts_in_the_same_metre():
    samples = Table(
        blue_line_key=np.full(3, 360_000_001),
        downstream_route_measure=np.array([10.1, 10.4, 30]),
        gradient=np.array([0.149, 0.151, 0.16]),
    )
    groups = (Group("LOWR", load_config(name), {}, {}, {}) for name in ("standard", "bcfishpass"))
    assert [_firsts(group, samples, [12, 15]).gradient_class.tolist() for group in groups] == [[15], [12]]


def test_each_assessment_has_a_fate_and_no_culvert_lands_on_a_large_river(drawing):
    river = drawing.river(reach(3000, order=6), reach(3000, edge_type=1250))
    creek = drawing.tributary(river, 1000, reach(3000))
    culvert = {"current_crossing_type_code": "CBS"}
    expected = {
        drawing.assessment(river, 300, offset=60, **culvert): "culvert_on_river",
        drawing.assessment(river, 4000, offset=60, **culvert): "culvert_on_river",
        drawing.assessment(river, 1050, offset=20, **culvert): "placed",
        drawing.assessment(river, 2000, "PASSABLE", current_crossing_type_code="OBS"): "placed",
        drawing.assessment(river, 2002, "PASSABLE", offset=9, current_crossing_type_code="OBS"): "duplicate",
        drawing.assessment(river, 5000, offset=400): "no_stream",
        (linked := drawing.assessment(river, 2500, offset=700, **culvert)): "linked",
        (broken := drawing.assessment(creek, 2000)): "broken_link",
        (dropped := drawing.assessment(creek, 2500)): "dropped_by_link",
    }
    drawing.add(LINKS, river, 2500, stream_crossing_id=linked)
    drawing.add(LINKS, stream_crossing_id=broken, modelled_crossing_id=999)
    drawing.add(LINKS, stream_crossing_id=dropped)
    placed = [(c.blue_line_key, c.downstream_route_measure) for c in drawing.run().crossings()]
    assert placed == [(river.key, 2000), (river.key, 2500), (creek.key, 20), (creek.key, 2000)]

    run = surveyed(drawing.conn, read_run(drawing.conn, load_config()))
    names = ["features", "neighbour_features", "pscis_records", "modelled_crossings"]
    features, neighbours, records, modelled = map(read_inputs(drawing.conn, run, "LOWR", names)[0].get, names)
    fates = pscis.fates(run.cfg, streams_of(features, neighbours), records, modelled)
    assert dict(zip(fates.stream_crossing_id.tolist(), fates.fate, strict=True)) == expected
    assert fates.distance_m[fates.stream_crossing_id == linked] == pytest.approx(700)


def test_two_assessments_of_one_crossing_both_stay_and_ids_work_in_either_form(drawing):
    river = drawing.river(reach(2000))
    culvert, bridged = drawing.culvert(river, 500), drawing.culvert(river, 1500)
    drawing.assessment(river, 490, "PASSABLE")
    later = drawing.assessment(river, 520, offset=300)
    drawing.add(LINKS, stream_crossing_id=later, modelled_crossing_id=1_000_000_000 + culvert)
    drawing.add(
        "user_modelled_crossing_fixes", modelled_crossing_id=1_000_000_000 + bridged, structure=" obs"
    )
    assert [c.barrier_status for c in drawing.run().crossings()] == ["PASSABLE", "BARRIER", "PASSABLE"]


def test_of_two_assessments_that_links_put_in_one_place_the_later_stays(drawing):
    river = drawing.river(reach(1000))
    culvert = drawing.culvert(river, 500)
    for result, date, offset in (("PASSABLE", "2012-08-01", 2), ("BARRIER", "2024-08-01", 9)):
        record = drawing.assessment(river, 500.5, result, offset=offset, assessment_date=date)
        drawing.add(LINKS, stream_crossing_id=record, modelled_crossing_id=culvert)
    assert [c.barrier_status for c in drawing.run().crossings()] == ["BARRIER"]


def test_a_blank_or_unknown_status_is_unknown_and_any_case_is_read(drawing):
    river = drawing.river(reach(4000))
    drawing.assessment(river, 300, " Barrier")
    drawing.add(
        "user_pscis_barrier_status", stream_crossing_id=drawing.assessment(river, 600), user_barrier_status=""
    )
    drawing.assessment(river, 900, "SEE NOTES")
    drawing.assessment(river, 1200, None)
    drawing.dam(river, 1500, passability=None)
    drawing.add("cabd_additions", river, 1800, feature_type="Dams")
    drawing.add("user_crossings_misc", river, 2100, user_crossing_misc_id=1)
    assert [c.barrier_status for c in drawing.run().crossings()] == ["BARRIER"] * 2 + ["UNKNOWN"] * 5


def test_a_crews_point_is_the_crossing_beside_it_unless_it_is_a_weir(drawing):
    river = drawing.river(reach(3000))
    culvert = drawing.culvert(river, 500)
    drawing.assessment(river, 1000)
    drawing.culvert(river, 1500)
    drawing.culvert(river, 2000)
    points = [(500.7, "ROUND"), (1010, "BRIDGE"), (1505, "WEIR"), (2030, "ROUND")]
    for number, (measure, subtype) in enumerate(points, 1):
        fields = {
            "user_crossing_misc_id": number,
            "crossing_subtype_code": subtype,
            "barrier_status": "PASSABLE",
        }
        drawing.add("user_crossings_misc", river, measure, **fields)
    crossings = drawing.run().crossings()
    assert [(c.downstream_route_measure, c.barrier_status, c.user_crossing_misc_id) for c in crossings] == [
        (500.7, "PASSABLE", 1),
        (1000, "PASSABLE", 2),
        (1500, "POTENTIAL", None),
        (1505, "PASSABLE", 3),
        (2000, "POTENTIAL", None),
        (2030, "PASSABLE", 4),
    ]
    assert crossings[0].modelled_crossing_id == culvert


def test_a_repair_on_a_side_channel_does_not_mark_the_river(drawing):
    river = drawing.river(reach(3000))
    drawing.tributary(river, 2000, reach(200))
    drawing.dam(river, 100)
    drawing.assessment(drawing.side_channel(river, 500, reach(300)), 100, "PASSABLE", "REMEDIATED")
    assert drawing.run().along(river, "mapping_code_co") == {0: "SPAWN;NONE", 100: "SPAWN;DAM"}


def test_a_wetland_counts_once_whatever_stands_in_it(drawing):
    river = drawing.river(reach(1000), reach(2000, wetland_ha=20, waterbody_key=7))
    drawing.culvert(river, 500)
    drawing.culvert(river, 1500)
    drawing.add("user_barriers_definite", river, 2000, barrier_type="FALLS")
    areas = [
        (c.total_wetland_ha, c.bt_wetland_ha, c.total_belowupstrbarriers_wetland_ha)
        for c in drawing.run().crossings()
    ]
    assert areas == [(20, 20, 20), (20, 20, 20)]
    assert drawing.run(bundle="bcfishpass").crossings()[0].total_wetland_ha == 40


def test_open_crossings_have_totals_up_to_the_next_barriers_and_none_counts_habitat_out_of_reach(drawing):
    river = drawing.river(reach(3000), reach(3000, group="MIDL"), reach(3000, group="UPPR"))
    creek = drawing.tributary(river, 2000, reach(1000))
    drawing.assessment(river, 500, None)
    drawing.culvert(river, 1000, "OBS")
    drawing.culvert(creek, 400)
    drawing.culvert(river, 4000)
    drawing.culvert(river, 5000, "OBS")
    drawing.add("user_barriers_definite", river, 8000, barrier_type="FALLS")
    drawing.known("CO", river, 8000, 9000, spawning=1)
    crossings = drawing.run().crossings()
    assert [c.co_spawning_km for c in crossings] == pytest.approx([8.5, 8, 4, 3, 0.6])
    assert [c.co_spawning_belowupstrbarriers_km for c in crossings] == pytest.approx([3.9, 3.4, 4, 3, 0.6])
    assert [c.total_belowupstrbarriers_network_km for c in crossings] == [3.9, 3.4, 5, 4, 0.6]


def test_where_local_codes_fall_upstream_no_stream_is_counted_twice(drawing):
    river = drawing.river(
        reach(1000, localcode="400.050000"),
        reach(1000, localcode="400.020000"),
        reach(1000, localcode="400.060000"),
        reach(1000, localcode="400.070000", group="UPPR"),
    )
    drawing.culvert(river, 500)
    drawing.culvert(river, 1500)
    results = drawing.run()
    behind = sum(s.length_metre for s in results.segments(river) if s.barriers_anthropogenic_dnstr) / 1000
    pieces = [c.total_belowupstrbarriers_network_km for c in results.crossings()]
    assert (min(pieces) >= 0, sum(pieces)) == (True, pytest.approx(behind))


def test_a_users_own_structure_ends_the_totals_of_the_crossing_below(drawing):
    river = drawing.river(reach(2000), reach(2000, group="UPPR"))
    drawing.culvert(river, 500)
    drawing.add("user_barrier_points", river, 1500, barrier_source="fence", effect="labels")
    assert [c.total_belowupstrbarriers_network_km for c in drawing.run().crossings()] == [1]


def test_a_group_with_a_blank_method_has_access_and_no_modelled_habitat(drawing):
    river = drawing.river(reach(500), reach(500, edge_type=1050), reach(1000, 0, lake_ha=500), reach(500))
    drawing.methods["LOWR"] = None
    drawing.add("parameters_habitat_method", watershed_group_code="LOWR")
    drawing.falls(river, 2200)
    results = drawing.run()
    assert [results.along(river, f"mapping_code_{code}") for code in ("co", "sk")] == [
        {0: "ACCESS;NONE", 2200: ""}
    ] * 2


def test_the_generic_bundle_needs_only_lines_and_barriers(drawing):
    river = drawing.river(reach(1000, slope=0.4, width=None), reach(1000, width=None), wscode="999123")
    creek = drawing.tributary(river, 300, reach(400, slope=np.nan))
    drawing.dam(creek, 100)
    island = drawing.river(reach(500), wscode="999")
    drawing.dam(river, 600)
    drawing.falls(river, 1500)
    cfg = load_config("generic")
    assert not (cfg.needs_gradients or cfg.needs_sizes or cfg.needs_presence)
    results = drawing.run(bundle="generic")
    assert results.along(river, "mapping_code_fish") == {0: "SPAWN;NONE", 600: "SPAWN;DAM", 1500: ""}
    assert results.segments(island) == []
    assert results.along(creek, "gradient") == {0: None}
    drawn = "SELECT ST_AsText(ST_Transform(geom, 4326)) FROM {0}.streams UNION SELECT ST_AsText(geom) FROM {0}.barriers"
    assert "NaN" not in str(results.rows(drawn))
