"""The page in Chromium, on the drawn valley: where a site is, and the season's work."""

import io
import random

import pytest
from PIL import Image
from playwright.sync_api import expect
from pyproj import Transformer

from browsing import assert_ticks_equal_the_scenario, at, needs_chromium
from fishway import db
from fishway.config import load_config
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.ranking import rank_barriers
from fishway.plan.site_list import sites_to_assess
from fishway.publish.export import symbology
from fishway.publish.export.map_search import plain
from fishway.publish.map.site import EXAMPLE_BUDGET
from valley import HIGHWAY_M, MARKUP, RAILWAY_M, ROAD_M, degrees

pytestmark = needs_chromium


def test_streams_take_the_colour_of_their_code_over_named_roads_railways_and_waters(viewer, valley):
    viewer.open(f"{valley.url}#species=co&{at(degrees(valley.river, 6000, 500), 10.5)}")
    colours = {below.token: below.colour for below in symbology.BELOW}
    value = "[f.properties.mapping_code_co ?? '', f.layer.paint['line-color'].rgb]"
    seen = {
        (f"{code};".split(";")[1], "#" + bytes(round(c * 255) for c in rgb[:3]).hex())
        for code, rgb in viewer.drawn(["streams", "intermittent"], value)
    }
    assert len(seen) > 3
    assert seen <= {*colours.items(), ("", symbology.CLOSED.colour)}
    land = viewer.drawn(
        ["highway", "local", "railway", "waters"], "`${f.properties.kind} ${f.properties.name}`"
    )
    roads = {"highway Valley Highway", "local Bench Road", "railway North Line"}
    assert set(land) == roads | {"lake Lac François", "wetland undefined"}
    viewer.open(f"{valley.url}#{at(degrees(valley.river, 9500), 12)}")
    assert viewer.drawn(["water-names"], "f.properties.name") == ["Lac François"]
    viewer.open(f"{valley.url}#{at(degrees(valley.river, 1500, HIGHWAY_M), 13)}")
    assert "Valley Highway" in viewer.drawn(["road-names"], "f.properties.name")


def test_a_crossings_panel_gets_a_crew_there_and_gives_its_score_fix_and_cost(viewer, valley):
    point = degrees(valley.alder, HIGHWAY_M)
    viewer.open(f"{valley.url}#species=co&{at(point)}")
    assert viewer.drawn(["opened"]) == []
    viewer.click_on_map(point)
    expect(viewer[".status"]).to_have_text("Barrier")
    where, assessment = viewer.facts("#where"), viewer.facts("#assessment")
    assert [where[name] for name in ("Road", "Class", "Surface")] == ["Valley Highway", "Highway", "Paved"]
    utm = "SELECT ARRAY[utm_zone, utm_easting, utm_northing] FROM fresh.crossings_vw WHERE stream_crossing_id = %s"
    shown = [int(part.split()[0]) for part in where["UTM"].split(", ")]
    assert shown == pytest.approx(db.value(valley.conn, utm, [valley.visited]), abs=1)
    assert viewer["#where a"].first.get_attribute("href").endswith(f"={point[1]:.5f},{point[0]:.5f}")
    # An 18 m bridge at 30,000 a metre, times 15 for a highway and 2 for its paving.
    assert (assessment["Score"], assessment["Fix"][-4:], assessment["Cost"].split()[0]) == (
        "31",
        "18 m",
        "$16,200,000",
    )
    for id_ in (valley.visited, valley.on_highway, "K-17"):
        expect(viewer["#ids"]).to_contain_text(id_)

    expect(viewer["#habitat tr:last-child td"].first).to_have_text("1.20 km")
    viewer.button("Zoom to it").click()
    length = "SELECT sum(length_metre) FROM fresh.streams WHERE segmented_stream_id = ANY(%s)"
    assert db.value(valley.conn, length, [viewer.drawn(["opened"], "f.properties.id")]) == pytest.approx(1200)

    viewer.open(f"{valley.url}#crossing={valley.on_road}")
    where = viewer.facts("#where")
    assert [where[name] for name in ("Class", "Surface", "Tenure")] == [
        "Local road",
        "Loose",
        "Valley Timber",
    ]
    assert viewer.centre == pytest.approx(degrees(valley.alder, ROAD_M), abs=1e-4)
    viewer["#below button"].click()
    expect(viewer["#crossing > p"]).to_contain_text(valley.visited)


def test_any_click_gives_coordinates_and_the_phone_shows_its_own_position(viewer, valley):
    nowhere = degrees(valley.river, 400, 900)
    viewer.open(f"{valley.url}#{at(nowhere, 16)}")
    viewer.click_on_map(nowhere)
    latitude, longitude = viewer[".where p"].first.inner_text().split(", ")
    assert [float(longitude), float(latitude)] == pytest.approx(nowhere, abs=3e-5)
    expect(viewer.popup).to_contain_text("UTM 10, ")

    railway = degrees(valley.river, 400, RAILWAY_M)
    viewer.page.context.grant_permissions(["geolocation"])
    viewer.page.context.set_geolocation({"longitude": railway[0], "latitude": railway[1]})
    viewer.button("Find my location").click()
    expect(viewer[".maplibregl-user-location-dot"]).to_be_in_viewport()
    viewer.click_on_map(degrees(valley.river, 500, RAILWAY_M))
    expect(viewer.popup.locator("strong")).to_have_text("North Line")
    viewer.button("Find my location").click()


def test_coordinates_are_read_and_written_as_proj_does_anywhere_and_names_as_the_index_does(viewer, valley):
    viewer.open(f"{valley.url}#")
    rng, cases = random.Random(1), []
    for _ in range(12):
        longitude, latitude = round(rng.uniform(-180, 180), 5), round(rng.uniform(-79, 83), 5)
        zone = int((longitude + 180) // 6) + 1
        to_utm = Transformer.from_crs(4326, (32700 if latitude < 0 else 32600) + zone, always_xy=True)
        x, y = to_utm.transform(longitude, latitude)
        north_south, east_west = "NS"[latitude < 0], "EW"[longitude < 0]
        typed = [
            *(
                f"{latitude}, {longitude}",
                f"({longitude} {latitude})",
                f"{zone}U {x:.0f}E {y:.0f}N",
                f"{x:.1f},{y:.1f}",
            ),
            f"{abs(latitude)}°{north_south} {abs(longitude)}° {east_west}",
            f"{north_south} {int(abs(latitude))}° {abs(latitude) % 1 * 60:.4f}', {east_west}{abs(longitude)}",
        ]
        utm = f"{zone}{' south' * (latitude < 0)}, {x:.0f} E, {y:.0f} N"
        cases.append({"point": [longitude, latitude], "typed": typed, "utm": utm})
    results = viewer.page.evaluate(
        """async (cases) => {
            const { pointIn, utmText } = await import("./coordinates.js");
            const read = ({ point, typed }) => typed.map((text) => pointIn(text, [...point, ...point]));
            return cases.map((each) => [utmText(each.point), read(each)]);
        }""",
        cases,
    )
    for case, (utm, points) in zip(cases, results, strict=True):
        assert utm == case["utm"]
        assert points == [pytest.approx(case["point"], abs=1e-4)] * len(points), case

    names = ["Lac  François", "St. Mary's-River", "Ñuñoa ÖST", "Tŝilhqox’ 2", MARKUP]
    in_page = viewer.page.evaluate("async (names) => names.map((await import('./words.js')).plain)", names)
    assert in_page == [plain(name) for name in names]


def test_an_outside_base_map_is_off_until_it_is_chosen(viewer, valley):
    viewer.open(f"{valley.url}#{at(degrees(valley.river, 0))}")
    assert not any("imagery" in url for url in viewer.requested)
    picture = io.BytesIO()
    Image.new("RGB", (256, 256), "green").save(picture, "png")
    with viewer.page.route("**/imagery/**", lambda route: route.fulfill(body=picture.getvalue())):
        viewer["#basemap"].select_option("own", force=True)
        expect(viewer["#credits summary"]).to_contain_text("Flown by us")
        assert viewer.on_map("map.getLayer('base').type") == "raster"
        assert any("/imagery/15/" in url for url in viewer.requested)
        viewer.open(f"{valley.url}#{at(degrees(valley.river, 0))}")
    expect(viewer["#credits summary"]).to_have_text("Data credits")


def test_the_lists_are_the_ranking_the_sites_and_the_plan_and_they_sort_and_filter(viewer, valley):
    arguments, options = (valley.conn, load_config(), None, ["co"]), {"assumptions": valley.assumptions}
    ranking = rank_barriers(*arguments, **options)
    viewer.open(f"{valley.url}#species=co")
    expect(viewer["#ranking .id"]).to_have_text(list(ranking.aggregated_crossings_id))
    for is_falling in (True, False):
        viewer["[name=sort-gain_km]"].click()
        gains = [f"{km:.2f}" for km in sorted(ranking.gain_km, reverse=is_falling)]
        expect(viewer["#ranking td:nth-child(4)"]).to_have_text(gains)

    viewer.open(f"{valley.url}#species=co")
    viewer["#ranking [name=road]"].select_option("Highway")
    expect(viewer["#ranking .id"]).to_have_text(
        list(ranking.aggregated_crossings_id[ranking.road_class == "Highway"])
    )
    viewer["#ranking [name=status]"].select_option("Barrier")
    expect(viewer["#ranking .id"]).to_have_text([valley.visited])
    assert (viewer.view["road"], viewer.view["status"]) == ("Highway", "Barrier")

    sites = sites_to_assess(*arguments, **options)
    viewer.open(f"{valley.url}#species=co&{at(degrees(valley.river, 4500), 10.5)}")
    viewer.button("To assess").click()
    expect(viewer["#sites .id"]).to_have_text(list(sites.aggregated_crossings_id))
    assert set(viewer.drawn(["listed"], "f.properties.id")) == set(sites.aggregated_crossings_id)

    plan = plan_repairs(*arguments[:2], budget=EXAMPLE_BUDGET, **options).summary
    viewer.button("Plan").click()
    expect(viewer["#plan h2"]).to_have_text("A plan to spend $2,000,000")
    figures = viewer.facts("#plan")
    assert figures["Cost"] == f"${plan['cost']:,.0f}"
    assert figures["Expected gain"] == f"{plan['habitat'] - plan['habitat_before']:.2f} km"
    viewer.button("Tick these, to try changes").click()
    expect(viewer["#tally"]).to_contain_text(figures["Cost"])
    assert sorted(viewer.view["fix"].split(",")) == sorted(plan["repair"]) != []


def test_ticked_barriers_open_and_cost_what_the_scenario_says_and_live_in_the_url(viewer, valley):
    viewer.open(f"{valley.url}#species=co&{at(degrees(valley.alder, ROAD_M), 11)}")
    viewer[f"#ranking input[value='{valley.on_road}']"].check()
    expect(viewer["#tally"]).to_contain_text("0.00 km opened")
    expect(viewer["#tally"]).to_contain_text("1 barrier below still in the way")
    viewer[f"#ranking input[value='{valley.visited}']"].check()
    expect(viewer["#tally"]).to_contain_text("2.70 km opened")
    assert viewer.view["fix"] == f"{valley.on_road},{valley.visited}"
    assert set(viewer.drawn(["opened"], "f.properties.barrier_below")) == {valley.on_road, valley.visited}

    # A link made before the visit has the crossing's earlier id.
    viewer.open(f"{valley.url}#species=co&fix={valley.on_highway},404")
    expect(viewer["#ranking input:checked"]).to_have_value(valley.visited)
    expect(viewer["#notices"]).to_contain_text("no such barrier: 404")

    ids = sorted(rank_barriers(valley.conn, load_config()).aggregated_crossings_id)
    rng, below_the_leak = random.Random(17), [str(int(valley.leaking) - 1), valley.on_side_channel]
    choices = [below_the_leak, [valley.dam], *(rng.sample(ids, count) for count in (6, 14, 22))]
    opened = [
        assert_ticks_equal_the_scenario(
            viewer, valley.url, valley.conn, choice, species, assumptions=valley.assumptions
        )
        for choice, species in zip(choices, ["co", "bt", "co", "bt", "co"], strict=True)
    ]
    assert min(opened) > 0
