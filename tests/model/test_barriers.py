from drawn import reach

SALMON = {"ch", "cm", "co", "pk", "sk"}
EVERY_SPECIES = SALMON | {"bt", "ct", "dv", "rb", "st", "wct"}
TROUT = {"ct", "dv", "rb"}


def blocked(results, source):
    return [set(barrier.blocks_species) for barrier in results.barriers(source)]


def test_a_gradient_class_blocks_at_the_species_limit_and_gentler_classes_are_not_stored(drawing):
    river = drawing.river(reach(5000))
    creeks = [
        drawing.tributary(river, 1000 * n, reach(300, slope))
        for n, slope in enumerate([0.12, 0.15, 0.2, 0.25], 1)
    ]
    results = drawing.run()
    assert blocked(results, "GRADIENT") == [SALMON, SALMON | {"st", "wct"}, EVERY_SPECIES]
    assert [results.along(creek, "access_bt") for creek in creeks] == [{0: 1}, {0: 1}, {0: 1}, {0: 0}]


def test_the_gradient_window_looks_into_the_group_above(drawing):
    river = drawing.river(reach(1000), reach(500, 0.4, group="UPPR"))
    results = drawing.run("LOWR")
    assert [(b.downstream_route_measure, b.barrier_subtype) for b in results.barriers("GRADIENT")] == [
        (950, "GRADIENT_20")
    ]
    assert results.along(river, "access_co") == {0: 1, 950: 0}


def test_only_falls_that_are_barriers_block_and_an_update_overrides_the_database(drawing):
    river = drawing.river(reach(3000))
    drawing.falls(river, 500, passability=3)
    drawing.add(
        "cabd_passability_status_updates", cabd_id=drawing.falls(river, 1000), passability_status_code=3
    )
    drawing.add("cabd_exclusions", cabd_id=drawing.falls(river, 1500))
    drawing.falls(river, 1800, offset=66)
    drawing.falls(river, 2000, offset=64)
    results = drawing.run()
    assert blocked(results, "FALLS") == [set(), set(), EVERY_SPECIES]
    assert results.along(river, "access_bt") == {0: 1, 2000: 0}


def test_five_recent_salmon_lift_a_falls_and_the_barrier_says_so(drawing):
    river = drawing.river(reach(3000))
    drawing.falls(river, 1000)
    drawing.falls(river, 2000)
    recent = drawing.observe("CO", river, 1500) + drawing.observe("CH", river, 2500, times=4)
    drawing.observe("CH", river, 2500, date="1990-01-01")
    drawing.observe("CH", river, 2010)
    results = drawing.run()
    lower, upper = results.barriers("FALLS")
    assert (set(lower.blocks_species), set(upper.blocks_species)) == (
        TROUT | {"wct"},
        TROUT | SALMON | {"st", "wct"},
    )
    assert lower.attributes["lifted"]["st"]["count"] == 6
    assert set(recent) & set(lower.attributes["lifted"]["st"]["keys"])
    assert results.along(river, "access_co") == {0: 2, 1500: 1, 2000: 0}


def test_observations_in_another_group_lift_a_falls(drawing):
    river = drawing.river(reach(2000), reach(2000, group="UPPR"))
    drawing.falls(river, 1000)
    drawing.observe("CO", drawing.tributary(river, 3000, reach(500)), 100, times=5)
    assert drawing.run("LOWR").along(river, "access_ch") == {0: 1}


def test_excluded_observations_and_unflagged_species_lift_nothing(drawing):
    river = drawing.river(reach(2000))
    drawing.presence["LOWR"] = ["bt"]
    drawing.falls(river, 1000)
    drawing.observe("CO", river, 1500)
    drawing.add(
        "observation_exclusions", observation_key=drawing.observe("BT", river, 1500)[0], data_error=True
    )
    results = drawing.run()
    assert blocked(results, "FALLS") == [{"bt"}]
    assert results.along(river, "access_co") == {0: -9}


def test_known_habitat_lifts_a_falls_but_not_a_definite_barrier(drawing):
    river = drawing.river(reach(4000))
    drawing.falls(river, 1000)
    drawing.add("user_barriers_definite", river, 2000, barrier_type="EXCLUSION")
    drawing.known("CO", river, 3000, 3500, rearing=1)
    results = drawing.run()
    assert results.barriers("FALLS")[0].attributes["lifted"]["bt"] == {"reason": "known_habitat"}
    assert results.along(river, "access_co") == {0: 1, 2000: 0}


def test_a_control_row_clears_subsurface_flow_and_except_in_bcfishpass_a_falls(drawing):
    river = drawing.river(reach(500), reach(100, edge_type=1425), reach(2000))
    drawing.falls(river, 1500)
    drawing.observe("CO", river, 2000, times=5)
    for measure in (500, 1500):
        drawing.add("user_barriers_definite_control", river, measure, barrier_ind=False)
    assert drawing.run(bundle="bcfishpass").along(river, "access_ch") == {0: 1, 1500: 0}
    assert drawing.run().along(river, "access_ch") == {0: 1}


def test_subsurface_flow_closes_a_stream_except_in_the_default_bundle(drawing):
    river = drawing.river(reach(500), reach(100, edge_type=1425), reach(500))
    assert drawing.run().along(river, "access_bt") == {0: 1, 500: 0}
    assert drawing.run(bundle="default").along(river, "access_bt") == {0: 1}


def test_a_side_channel_is_behind_the_falls_below_it(drawing):
    river = drawing.river(reach(3000))
    drawing.tributary(river, 1000, reach(200))
    channel = drawing.side_channel(river, 2000, reach(300))
    drawing.falls(river, 500)
    assert drawing.run().along(channel, "access_bt") == {0: 0}


def test_a_falls_on_a_side_channel_blocks_the_river_above_only_in_bcfishpass(drawing):
    river = drawing.river(reach(3000))
    drawing.tributary(river, 2000, reach(200))
    channel = drawing.side_channel(river, 500, reach(300))
    drawing.falls(channel, 100)
    assert drawing.run(bundle="bcfishpass").along(river, "access_bt") == {0: 1, 2000: 0}
    corrected = drawing.run()
    assert (corrected.along(river, "access_bt"), corrected.along(channel, "access_bt")) == (
        {0: 1},
        {0: 1, 100: 0},
    )


def test_null_and_malformed_local_codes_follow_the_relations_and_are_counted(drawing, caplog):
    river = drawing.river(
        reach(1000), reach(500, localcode=None), reach(500, localcode="400.1.2"), reach(1000)
    )
    creek = drawing.tributary(river, 2500, reach(300))
    drawing.falls(river, 500)
    results = drawing.run()
    assert [round(segment.downstream_route_measure) for segment in results.segments(river)] == [
        0,
        500,
        1500,
        2000,
        2500,
    ]
    assert results.along(creek, "access_bt") == {0: 0}
    assert "1 with no local code" in caplog.text
    assert "1 with a malformed" in caplog.text


def test_a_falls_in_a_group_that_is_not_run_blocks_nothing(drawing):
    river = drawing.river(reach(1000), reach(1000, group="UPPR"))
    drawing.methods["LOWR"] = None
    drawing.falls(river, 500)
    assert drawing.run().along(river, "access_bt") == {1000: 1}


def test_a_new_source_needs_only_rows_and_a_bundle_can_ignore_it(drawing, tmp_path):
    river = drawing.river(reach(1000), reach(1000, group="UPPR"))
    point = {"barrier_source": "temperature", "barrier_id": "1", "blocks_species": ["BT", "CO"]}
    drawing.add("user_barrier_points", river, 400, **point)
    results = drawing.run()
    assert [results.along(river, f"access_{code}") for code in ("bt", "co")] == [{0: 1, 400: 0}] * 2
    assert results.along(river, "access_ch") == {0: 1}
    assert results.segments(river)[-1].barriers_bt_dnstr == "TEMPERATURE:1"
    (tmp_path / "config.yaml").write_text("extends: standard\nbarrier_sources: {TEMPERATURE: ignored}\n")
    assert drawing.run(bundle=tmp_path).along(river, "access_bt") == {0: 1}


def test_a_group_with_no_species_and_no_barriers_finishes(drawing):
    river = drawing.river(reach(500))
    drawing.presence["LOWR"] = []
    (segment,) = drawing.run().segments(river)
    assert (segment.access_bt, segment.spawning_bt, segment.mapping_code_bt, segment.barriers_bt_dnstr) == (
        -9,
        -9,
        "",
        None,
    )


def test_a_group_with_only_disconnected_lines_finishes_with_no_segments(drawing):
    pond = drawing.river(reach(500), wscode="999.999999")
    assert drawing.run().segments(pond) == []


def test_of_many_observations_in_the_group_above_the_ones_that_count_are_not_lost(drawing):
    river = drawing.river(reach(1000), reach(5000, group="UPPR"))
    drawing.falls(river, 990)
    drawing.observe("CO", river, 1005, times=6)  # too close to count
    drawing.observe("CO", drawing.tributary(river, 5000, reach(300)), 100, times=6, date="1980-01-01")
    drawing.observe("CO", river, 1500, times=4)
    assert drawing.run("LOWR").along(river, "access_ch") == {0: 1, 990: 0}
    drawing.observe("CO", drawing.tributary(river, 2000, reach(300)), 100)
    assert drawing.run("LOWR").along(river, "access_ch") == {0: 1}
