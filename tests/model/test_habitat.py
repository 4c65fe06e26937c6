from drawn import reach


def test_spawning_needs_a_gentle_stream_wider_than_the_minimum(drawing):
    river = drawing.river(
        reach(500, width=2.1),
        reach(500, width=2),
        reach(500, 0.0549),
        reach(500, 0.055),
        reach(500, width=None),
    )
    assert drawing.run().along(river, "spawning_co") == {0: 1, 500: 0, 1000: 1, 1500: 0}
    assert drawing.run(bundle="default").along(river, "spawning_co") == {0: 1, 1500: 0}


def test_by_discharge_width_is_ignored_and_bull_trout_which_have_no_limits_go_by_width(drawing):
    river = drawing.river(
        reach(500, width=0.5), reach(500, discharge=0.1), reach(500, discharge=None, order=8)
    )
    drawing.methods["LOWR"] = "mad"
    results = drawing.run()
    assert results.along(river, "spawning_co") == {0: 1, 500: 0, 1000: 1}
    assert results.along(river, "spawning_bt") == {0: 0, 500: 1}
    assert drawing.run(bundle="bcfishpass").along(river, "spawning_bt") == {0: 0}


def test_rearing_counts_below_spawning_at_any_gradient(drawing):
    river = drawing.river(reach(500, width=1.6), reach(500, 0.1), reach(500))
    assert drawing.run().along(river, "rearing_co") == {0: 1, 500: 0, 1000: 1}


def test_rearing_above_spawning_counts_only_across_a_short_gentle_gap(drawing):
    def creek(gap):
        return drawing.river(reach(500), gap, reach(500, width=1.6), wscode=f"{len(drawing.streams) + 1}00")

    gentle, steep, long = (
        creek(reach(500, width=1)),
        creek(reach(500, 0.05, width=1)),
        creek(reach(10_000, width=1)),
    )
    results = drawing.run()
    assert [results.segments(stream)[-1].rearing_co for stream in (gentle, steep, long)] == [1, 0, 0]


def test_rearing_at_a_creek_mouth_counts_when_there_is_spawning_above_the_confluence(drawing):
    river = drawing.river(reach(2000, width=1), reach(500), reach(1500, width=1, slope=0.06))
    below, above = (drawing.tributary(river, at, reach(300, width=1.6)) for at in (1000, 3500))
    results = drawing.run()
    assert (results.along(below, "rearing_co"), results.along(above, "rearing_co")) == ({0: 1}, {0: 0})


def test_coho_rear_in_wetlands_of_any_width(drawing):
    river = drawing.river(reach(500), reach(500, width=None, edge_type=1050, wetland_ha=3), reach(500))
    results = drawing.run()
    assert (results.along(river, "rearing_co"), results.along(river, "rearing_ch")) == (
        {0: 1},
        {0: 1, 500: 0, 1000: 1},
    )
    assert drawing.run(bundle="default").along(river, "rearing_ch") == {0: 1}


def test_sockeye_rear_in_large_lakes_and_spawn_beside_them(drawing):
    outflow = [reach(1000), reach(3000)]
    river = drawing.river(*outflow, reach(1000, 0, lake_ha=200), reach(500), reach(500, 0.04), reach(500))
    small = drawing.river(reach(500), reach(500, 0, lake_ha=199), reach(500), wscode="500")
    results = drawing.run()
    assert results.along(river, "rearing_sk") == {0: 0, 4000: 1, 5000: 0}
    assert results.along(river, "spawning_sk") == {0: 0, 1000: 1, 4000: 0, 5000: 1, 5500: 0}
    assert (results.along(small, "rearing_sk"), results.along(small, "spawning_sk")) == ({0: 0}, {0: 0})
    wider = drawing.run(bundle="default")
    assert wider.segments(river)[-1].spawning_sk == 1
    assert wider.along(river, "rearing_ko") == wider.along(river, "rearing_sk")


def test_the_horsefly_has_no_modelled_sockeye_except_in_the_default_bundle(drawing):
    river = drawing.river(reach(500), reach(1000, 0, lake_ha=500), group="HORS")
    assert drawing.run().along(river, "mapping_code_sk") == {0: "ACCESS;NONE"}
    assert drawing.run(bundle="default").along(river, "mapping_code_sk") == {
        0: "SPAWN;NONE",
        500: "REAR;NONE",
    }


def test_known_habitat_is_laid_over_the_model(drawing):
    river = drawing.river(reach(2000), reach(1000, width=1))
    for start, code in ((500, 1), (1000, -1), (1500, -4), (2000, 1), (2500, -4)):
        drawing.known("CH", river, start, start + 500, spawning=code)
    assert drawing.run().along(river, "spawning_ch") == {0: 1, 500: 2, 1000: -1, 1500: -5, 2000: 3, 2500: -4}


def test_a_point_within_a_metre_of_an_earlier_cut_makes_no_sliver(drawing):
    river = drawing.river(reach(1000))
    drawing.observe("CO", river, 300)
    drawing.observe("CO", river, 301)
    drawing.culvert(river, 302.4)
    drawing.culvert(river, 999.2)
    ids = [segment.segmented_stream_id for segment in drawing.run().segments(river)]
    assert ids == [f"{river.key}.{millimetres}" for millimetres in (0, 300_000, 301_000)]


def test_steelhead_are_marked_observed_by_sockeye_only_in_bcfishpass(drawing):
    river = drawing.river(reach(1500))
    drawing.observe("SK", river, 500)
    drawing.observe("ST", river, 1000)
    assert drawing.run(bundle="bcfishpass").along(river, "access_st") == {0: 2, 500: 1}
    assert drawing.run().along(river, "access_st") == {0: 2, 1000: 1}


def test_fish_seen_in_the_group_above_mark_access_but_in_bcfishpass_only_below_a_local_observation(drawing):
    river = drawing.river(reach(1000), reach(1000, group="UPPR"))
    drawing.observe("RB", river, 500)
    drawing.observe("BT", river, 1500)
    assert drawing.run("LOWR", bundle="bcfishpass").along(river, "access_bt") == {0: 2, 500: 1}
    assert drawing.run("LOWR").along(river, "access_bt") == {0: 2}


def test_a_new_species_needs_no_code(drawing, tmp_path):
    river = drawing.river(reach(500, width=1), reach(500, 0.03, width=1), reach(500, 0.08))
    (tmp_path / "config.yaml").write_text(
        """
        extends: default
        schema: lamprey
        access_models: {pl: {gradient_limit: 0.07}}
        species:
          pl:
            name: Pacific lamprey
            access_model: pl
            spawning: {}
            thresholds: {spawn_gradient_max: 0.02, spawn_channel_width_min: 0.5, spawn_channel_width_max: 50}
        """
    )
    assert drawing.run(bundle=tmp_path).along(river, "mapping_code_pl") == {
        0: "SPAWN;NONE",
        500: "ACCESS;NONE",
        1000: "",
    }


def test_long_lists_of_observations_come_back_whole_and_sorted(drawing):
    river = drawing.river(reach(1000))
    seen = {f"{number * 2654435761 % 16**10:010x}": 100 + number % 4 * 200 for number in range(400, 600)}
    for key, measure in seen.items():
        drawing.add("observations", river, measure, observation_key=key, species_code="RB")
    assert drawing.run().along(river, "observation_key_upstr") == {
        start: ";".join(sorted(key for key in seen if seen[key] > start)) for start in (0, 100, 300, 500, 700)
    }
