import pytest

from drawn import reach


def test_a_dam_in_the_group_below_marks_habitat_but_does_not_block_access(drawing):
    river = drawing.river(
        reach(1000), reach(500, 0.08, group="UPPR", intermittent=True), reach(500, group="UPPR")
    )
    drawing.dam(river, 400, dam_use="Hydroelectricity")
    results = drawing.run("UPPR")
    assert results.along(river, "mapping_code_bt") == {1000: "REAR;DAM;INTERMITTENT", 1500: "SPAWN;DAM"}
    assert results.along(river, "dam_hydro_dnstr_ind") == {1000: True}
    assert "bt" in results.barriers("CABD")[0].blocks_species


def test_the_structure_token_is_the_first_that_holds(drawing):
    river = drawing.river(reach(3000))
    drawing.culvert(river, 250, "OBS")
    drawing.culvert(river, 500)
    drawing.assessment(river, 1000)
    drawing.dam(river, 1500)
    drawing.culvert(river, 2000)
    drawing.assessment(river, 2500, "PASSABLE", "REMEDIATED")
    results = drawing.run()
    common = {
        0: "SPAWN;NONE",
        500: "SPAWN;MODELLED",
        1000: "SPAWN;ASSESSED",
        1500: "SPAWN;DAM",
        2500: "SPAWN;REMEDIATED",
    }
    assert results.along(river, "mapping_code_co") == common
    assert results.along(river, "mapping_code_bt") == common | {2000: "SPAWN;ASSESSED"}


def test_a_structure_with_no_status_is_unknown_and_blocks_nothing(drawing):
    river = drawing.river(reach(1000))
    drawing.assessment(river, 500, result=None)
    (barrier,) = drawing.run().barriers("PSCIS")
    assert (barrier.passability, barrier.blocks_species) == ("UNKNOWN", [])


def test_an_assessment_takes_the_place_of_the_modelled_crossing_beside_it_and_a_fix_overrides_it(drawing):
    river = drawing.river(reach(1000))
    culvert, assessment = drawing.culvert(river, 560), drawing.assessment(river, 500.7, offset=30)
    drawing.add("user_pscis_barrier_status", stream_crossing_id=assessment, user_barrier_status="PASSABLE")
    (crossing,) = drawing.run().crossings()
    assert (crossing.aggregated_crossings_id, crossing.modelled_crossing_id) == (str(assessment), culvert)
    assert (crossing.downstream_route_measure, crossing.barrier_status) == (500, "PASSABLE")


@pytest.mark.parametrize(
    ("record", "lands_on_the_river"),
    [
        ({}, False),
        ({"stream_name": "Alder Cr."}, True),
        ({"downstream_channel_width": 12}, True),
    ],
)
def test_an_assessment_goes_to_the_nearest_stream_unless_its_name_or_width_says_otherwise(
    drawing, record, lands_on_the_river
):
    river = drawing.river(reach(1000, name="Alder Creek"))
    creek = drawing.tributary(river, 500, reach(300, order=1))
    drawing.assessment(creek, 60, offset=30, **record)
    (crossing,) = drawing.run().crossings()
    assert crossing.blue_line_key == (river if lands_on_the_river else creek).key


def test_a_manual_match_wins_and_one_that_names_nothing_drops_the_record(drawing):
    river = drawing.river(reach(1000))
    creek = drawing.tributary(river, 500, reach(600))
    moved, dropped = drawing.assessment(river, 100, offset=5), drawing.assessment(river, 900)
    drawing.add("pscis_modelledcrossings_streams_xref", creek, 0, stream_crossing_id=moved)
    drawing.add("pscis_modelledcrossings_streams_xref", stream_crossing_id=dropped)
    assert [(c.stream_crossing_id, c.blue_line_key) for c in drawing.run().crossings()] == [
        (moved, creek.key)
    ]


def test_a_point_near_a_boundary_belongs_to_the_nearer_group_alone(drawing):
    river = drawing.river(reach(1000), reach(1000, group="UPPR"))
    drawing.dam(river, 1020, offset=10)
    drawing.assessment(river, 990, offset=10)
    assert [c.watershed_group_code for c in drawing.run().crossings()] == ["LOWR", "UPPR"]


def test_a_dam_that_moves_to_another_group_keeps_its_id(drawing):
    river = drawing.river(reach(1000), reach(1000, group="UPPR"))
    dam = drawing.dam(river, 1500)
    drawing.run()
    drawing.conn.execute("UPDATE cabd.dams SET geom = %s", [river.point(500)])
    assert [(c.dam_id, c.watershed_group_code) for c in drawing.rerun("LOWR").crossings()] == [(dam, "LOWR")]


def test_fixes_to_modelled_crossings(drawing):
    river = drawing.river(reach(1000))
    for measure, structure in ((200, "OBS"), (400, "NONE"), (600, "CBS"), (800, ""), (900, "culvert?")):
        drawing.add(
            "user_modelled_crossing_fixes",
            modelled_crossing_id=drawing.culvert(river, measure),
            structure=structure,
        )

    def statuses(bundle):
        return {c.downstream_route_measure: c.barrier_status for c in drawing.run(bundle=bundle).crossings()}

    assert statuses("bcfishpass") == {200: "PASSABLE", 800: "POTENTIAL"}
    assert statuses("standard") == {200: "PASSABLE", 600: "POTENTIAL", 800: "POTENTIAL", 900: "POTENTIAL"}


def test_fixes_to_dams_count_except_in_bcfishpass(drawing):
    river = drawing.river(reach(1000))
    drawing.add("cabd_passability_status_updates", cabd_id=drawing.dam(river, 200), passability_status_code=3)
    drawing.add("cabd_additions", river, 600, feature_type="dams", barrier_ind=True)
    assert drawing.run(bundle="bcfishpass").along(river, "mapping_code_co") == {
        0: "SPAWN;NONE",
        200: "SPAWN;DAM",
    }
    assert drawing.run().along(river, "mapping_code_co") == {
        0: "SPAWN;NONE",
        600: "SPAWN;DAM",
    }


def test_the_pieces_between_barriers_add_up_to_the_whole_across_groups(drawing):
    river = drawing.river(reach(2000), reach(2000, group="UPPR"))
    creek = drawing.tributary(river, 3000, reach(1000))
    for stream, measure in ((river, 500), (river, 2500), (creek, 400)):
        drawing.culvert(stream, measure)
    lowest, *_ = crossings = drawing.run().crossings()
    assert [c.co_spawning_belowupstrbarriers_km for c in crossings] == pytest.approx([2, 1.9, 0.6])
    assert (lowest.co_spawning_km, lowest.total_network_km) == pytest.approx((4.5, 4.5))
    assert (lowest.barriers_anthropogenic_upstr_count, lowest.totals_complete) == (2, True)


def test_a_total_that_lacks_a_group_above_names_it(drawing):
    river = drawing.river(reach(2000), reach(2000, group="UPPR"))
    creek = drawing.tributary(river, 1000, reach(500))
    drawing.culvert(river, 500)
    drawing.culvert(creek, 100)
    crossings = drawing.run("LOWR").crossings()
    assert [(c.totals_complete, c.totals_missing_groups) for c in crossings] == [
        (False, "UPPR"),
        (True, None),
    ]


def test_totals_stay_right_or_say_so_when_only_the_lower_group_is_run_again(drawing):
    river = drawing.river(reach(3000), reach(2000, group="UPPR"))
    creek = drawing.tributary(river, 2500, reach(500))
    drawing.dam(river, 500)
    fixed = drawing.culvert(river, 1500)
    drawing.culvert(river, 4000)
    drawing.run()
    drawing.conn.execute("INSERT INTO bcfishpass.user_modelled_crossing_fixes VALUES (%s, 'OBS')", [fixed])
    dam = drawing.rerun("LOWR").crossings()[0]
    assert (dam.total_belowupstrbarriers_network_km, dam.totals_complete) == (4, True)

    drawing.conn.execute("UPDATE cabd.dams SET geom = %s", [creek.point(300)])
    assert drawing.rerun("LOWR").crossings()[-1].total_network_km == 0.2
    drawing.conn.execute("UPDATE cabd.dams SET geom = %s", [river.point(700)])
    assert drawing.rerun("LOWR").crossings()[0].totals_missing_groups == "UPPR"


def test_a_crossing_that_moves_while_only_the_upper_group_is_run_again_names_its_own_group(drawing):
    river = drawing.river(reach(3000), reach(2000, group="UPPR"))
    drawing.dam(river, 500)
    drawing.run()
    drawing.conn.execute("UPDATE cabd.dams SET geom = %s", [river.point(700)])
    (dam,) = drawing.rerun("UPPR").crossings()
    assert (dam.totals_complete, dam.totals_missing_groups) == (False, "LOWR")
    (dam,) = drawing.rerun("LOWR").crossings()
    assert (dam.totals_complete, dam.total_network_km) == (True, 4.3)


def test_a_crossing_on_a_side_channel_waits_for_no_group(drawing):
    river = drawing.river(reach(3000))
    drawing.culvert(drawing.side_channel(river, 1000, reach(500)), 200)
    assert [crossing.totals_complete for crossing in drawing.run().crossings()] == [True]


def test_a_lake_in_two_groups_is_counted_once(drawing):
    lake = {"slope": 0, "lake_ha": 10, "waterbody_key": 77}
    river = drawing.river(reach(1000), reach(500, **lake), reach(700, **lake, group="UPPR"))
    drawing.culvert(river, 500)
    assert drawing.run().crossings()[0].total_lakereservoir_ha == 12


def test_a_stream_that_leaves_a_group_and_comes_back_carries_its_barriers(drawing):
    river = drawing.river(reach(1000), reach(1000, group="AWAY"), reach(1000))
    drawing.culvert(river, 500)
    drawing.dam(river, 1500)
    results = drawing.run("LOWR")
    assert results.along(river, "mapping_code_bt") == {
        0: "SPAWN;NONE",
        500: "SPAWN;MODELLED",
        2000: "SPAWN;DAM",
    }
    assert drawing.run().crossings()[0].total_network_km == 2.5


def test_a_coastal_group_has_many_outlets_and_only_one_leads_to_the_group_above(drawing):
    dammed = drawing.river(reach(1000), wscode="900.100000")
    open_river = drawing.river(reach(1000), reach(1000, group="INLD"), wscode="900.200000")
    drawing.dam(dammed, 500)
    drawing.assessment(open_river, 500)
    assert drawing.run("INLD").along(open_river, "mapping_code_co") == {1000: "SPAWN;ASSESSED"}
    assert drawing.conn.execute("SELECT blue_line_key FROM fresh.wsg_drainage").fetchall() == [
        (open_river.key,)
    ]
