"""The page in Chromium, on the drawn valley: searching, going back, failing, and small screens."""

import pytest
from playwright.sync_api import expect

from browsing import PHONE, PHONE_ON_ITS_SIDE, at, needs_chromium
from fishway import db
from fishway.publish.export import symbology
from fishway.source_tables import MODELLED_IDS_FROM
from valley import FALLS_M, MARKUP, ROAD_M, degrees

pytestmark = needs_chromium


def test_back_undoes_a_search_and_a_second_click_on_a_crossing_is_no_step(viewer, valley):
    point = degrees(valley.alder, ROAD_M)
    viewer.open(f"{valley.url}#species=co&{at(point)}")
    for _ in range(3):
        viewer.click_on_map(point)
        expect(viewer["#crossing > p"]).to_contain_text(valley.on_road)
    viewer.search("long river")
    expect(viewer["#place h2"]).to_have_text("Long River")
    assert viewer.centre != pytest.approx(point, abs=1e-3)

    viewer.page.go_back()
    expect(viewer["#crossing > p"]).to_be_visible()
    assert viewer.centre == pytest.approx(point, abs=1e-4)
    viewer.page.go_back()
    expect(viewer["#crossing"]).to_be_hidden()
    assert viewer.view.keys() == {"species", "map"}


def test_a_creek_that_is_found_is_marked_and_named_and_its_crossings_take_the_panel(viewer, valley):
    viewer.resize(PHONE)
    viewer.open(f"{valley.url}#species=co&crossing={valley.twin}")
    expect(viewer["#crossing h2"]).to_have_text(MARKUP)
    viewer.search("alder cr")
    expect(viewer["#place .id"]).to_have_text([valley.visited, valley.on_road])
    expect(viewer["#crossing"]).to_be_hidden()
    assert set(viewer.drawn(["place"], "f.properties.gnis_name")) == {"Alder Creek"}
    assert "Alder Creek" in viewer.drawn(["place-name"], "f.properties.gnis_name")
    viewer["#place .entry"].last.click()
    viewer.button("← Back to Alder Creek").click()
    expect(viewer["#place .entry"].last).to_be_focused()


def test_search_finds_any_id_a_road_a_dam_a_lake_and_coordinates(viewer, valley):
    viewer.open(f"{valley.url}#map=9/0/0")
    ids = sorted(id_ for (id_,) in valley.conn.execute("SELECT aggregated_crossings_id FROM fresh.crossings"))
    first_found = {
        "<SCRIPT>": MARKUP,
        " riviere ": MARKUP,
        "francois": "Lac François",
        "north l": "North Line",
    }
    for typed, name in (
        first_found | {id_.upper(): id_ for id_ in (ids[0], ids[6], ids[7], ids[-1])}
    ).items():
        viewer["#search input"].fill(typed)
        expect(viewer["#results li span"].first).to_have_text(name)
    viewer["#search input"].fill("no such place")
    expect(viewer["#results"]).to_have_text("Nothing found")

    short_id = str(int(valley.on_road) - MODELLED_IDS_FROM)
    crossings = {short_id: valley.on_road, "k-17": valley.visited, "mill dam": valley.dam}
    for typed, id_ in (crossings | {valley.on_highway: valley.visited}).items():
        viewer.search(typed)
        expect(viewer["#crossing > p"]).to_contain_text(id_)
    viewer.search("bench")
    expect(viewer["#place .id"]).to_have_count(8)
    assert set(viewer.drawn(["place"], "f.properties.name")) == {"Bench Road"}

    longitude, latitude = degrees(valley.river, 500, -700)
    viewer.search(f"{latitude:.5f} {-longitude:.5f}")
    expect(viewer.popup).to_contain_text(f"{latitude:.5f}, {longitude:.5f}")
    assert viewer.centre == pytest.approx([longitude, latitude], abs=1e-4)


def test_a_new_order_or_species_starts_at_its_top_but_a_tick_keeps_the_place(viewer, valley):
    viewer.open(f"{valley.url}#species=co&map=9/0/0")
    table = viewer["#ranking"]
    for act in (viewer["[name=sort-below]"].click, lambda: viewer["#species"].select_option("bt")):
        viewer["#ranking input"].last.click()
        viewer.on_map("null")
        assert table.evaluate("(section) => section.scrollTop") > 500
        act()
        expect(table).to_have_js_property("scrollTop", 0)


def test_a_click_marks_the_nearest_stream_and_gives_its_mapping_code(viewer, valley):
    six_pixels_from_the_river = degrees(valley.trickle, 48)
    viewer.open(f"{valley.url}#species=co&{at(six_pixels_from_the_river, 12.5)}")
    viewer.click_on_map(six_pixels_from_the_river)
    expect(viewer.popup.locator("strong")).to_have_text("Unnamed stream")
    expect(viewer.popup.locator("code")).to_have_text("ACCESS;NONE")
    segment = "SELECT min(segmented_stream_id) FROM fresh.streams WHERE blue_line_key = %s"
    assert set(viewer.drawn(["clicked"], "f.properties.id")) == {
        db.value(valley.conn, segment, [valley.trickle.key])
    }
    viewer.page.keyboard.press("Escape")
    assert viewer.drawn(["clicked"]) == []


def test_a_grey_stream_leads_to_the_falls_that_closes_it_and_not_to_a_culvert(viewer, valley):
    point = degrees(valley.alder, FALLS_M + 900)
    viewer.open(f"{valley.url}#species=co&{at(point)}")
    viewer.click_on_map(point)
    expect(viewer.popup).to_contain_text("not accessible")
    expect(viewer.popup.locator(".link")).to_have_text(["Alder Falls"])
    viewer.button("Alder Falls").click()
    expect(viewer.popup.locator("strong")).to_have_text("Alder Falls")
    assert viewer.centre == pytest.approx(degrees(valley.alder, FALLS_M), abs=1e-4)


def test_without_a_network_the_species_goes_back_and_errors_close_or_go_when_cured(viewer, valley):
    viewer.open(f"{valley.url}#species=co&{at(degrees(valley.alder, 0))}", afresh=True)
    errors = viewer["#notices .error"]
    with viewer.page.route("**/data/**", lambda route: route.abort()):
        for _ in range(2):
            viewer["#species"].select_option("bt")
            expect(errors).to_contain_text(["Check the connection"])
            expect(viewer["#species"]).to_have_value("co")
            assert viewer.view["species"] == "co"
            errors.get_by_label("Close this message").click()
            expect(errors).to_have_count(0)
        viewer["#species"].select_option("bt")
        viewer.on_map("void map.setZoom(10)")
        expect(errors).to_have_count(2)
    viewer["#species"].select_option("bt")
    expect(viewer["#ranking h2"]).to_contain_text("Bull trout")
    assert viewer.drawn(["streams"])
    expect(errors).to_have_count(0)


def test_an_absent_species_is_explained_and_a_species_opens_by_its_name(viewer, valley):
    viewer.open(f"{valley.url}#species=coho&map=9/0/0")
    expect(viewer["#species"]).to_have_value("co")
    expect(viewer["#notices p"]).to_have_count(0)
    viewer["#species"].select_option("st")
    expect(viewer["#notices"]).to_have_text("Steelhead is not recorded in LOWR, so every stream is grey.")
    viewer.open(f"{valley.url}#species=whale&map=x/999/&sort=nope&list=constructor&crossing=<script>&pin=1")
    expect(viewer["#notices p"]).to_have_text(
        ["This map has no species whale, so it shows Bull trout.", "This map has no crossing <script>."]
    )


def test_on_a_phone_the_ranking_explains_itself_and_amber_has_one_meaning(viewer, valley):
    viewer.resize(PHONE)
    viewer.open(f"{valley.url}#species=co&{at(degrees(valley.marked_up, 900), 13)}")
    viewer["#ranking summary"].click()
    expect(viewer["#ranking .help dt"]).to_contain_text(["Set", "Rank", "Tier", "Gain km", "Below"])
    expect(viewer["#ranking .help dd"].first).to_be_visible()
    rows = viewer["#ranking tbody tr"].evaluate_all(
        "(rows) => rows.map((r) => [...r.cells].map((c) => c.innerText))"
    )
    ranks = [int(rank.rstrip("ABCD")) for _, rank, *_ in rows]
    for (_, rank, words, gain, _), number in zip(rows, ranks, strict=True):
        assert ("One of a set" in words) == (ranks.count(number) > 1)
        assert rank.isdigit() == (gain == "0.00")
    assert len(set(ranks)) < len(ranks) and "0.00" in [row[3] for row in rows]

    # Each barrier has the colour of the stream that it is the first to block.
    colours = {below.token: below.colour for below in symbology.BELOW}
    for id_, token in {valley.potential: "ASSESSED", valley.twin: "MODELLED", valley.dam: "DAM"}.items():
        symbol = viewer[f"#ranking tr:has(input[value='{id_}']) path"].first
        expect(symbol).to_have_attribute("fill", colours[token])


@pytest.mark.parametrize(
    ("size", "side", "pull"), [(PHONE, "height", (0, -150)), (PHONE_ON_ITS_SIDE, "width", (150, 0))]
)
def test_on_a_small_screen_the_sheet_drags_and_the_legend_leaves_room(viewer, valley, size, side, pull):
    viewer.resize(size)
    viewer.open(f"{valley.url}#species=co&crossing={valley.twin}&map=9/0/0")
    viewer["#legend"].evaluate("(legend) => { legend.open = true }")
    legend, canvas = viewer["#legend"].bounding_box(), viewer["#map"].bounding_box()
    assert legend["width"] * legend["height"] < 0.35 * canvas["width"] * canvas["height"]
    assert min(canvas["width"], canvas["height"]) > 250
    for part in ("html", "#ranking", "#crossing"):
        assert viewer[part].evaluate("(part) => part.scrollWidth <= part.clientWidth"), part
    viewer.page.keyboard.press("Escape")
    expect(viewer["#legend h3"].first).to_be_hidden()

    before, handle, mouse = (
        viewer["aside"].bounding_box()[side],
        viewer["#sheet"].bounding_box(),
        viewer.page.mouse,
    )
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + pull[0], y + pull[1], steps=2)
    mouse.up()
    assert viewer["aside"].bounding_box()[side] == pytest.approx(before + 150, abs=2)
    viewer["#sheet"].click()
    assert viewer["aside"].bounding_box()[side] < 40
    viewer["#sheet"].press("Enter")
    expect(viewer["#crossing h2"]).to_be_in_viewport()


def test_by_keyboard_focus_follows_the_panel_and_escape_closes_what_is_on_top(viewer, valley):
    viewer.open(f"{valley.url}#species=co&map=9/0/0")
    keys, row = viewer.page.keyboard, viewer["#ranking .entry"].nth(2)
    viewer["[name=sort-gain_km]"].press("Enter")
    expect(viewer["th[aria-sort] [name=sort-gain_km]"]).to_be_focused()
    row.press("Enter")
    expect(viewer["#crossing"]).to_be_focused()
    keys.press("Escape")
    expect(row).to_be_focused()

    viewer["#search input"].fill("alder")
    expect(viewer["#results button"].first).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Escape")
    expect(viewer["#results"]).to_be_hidden()
    expect(viewer["#search input"]).to_be_focused()

    viewer.open(f"{valley.url}#{at(degrees(valley.alder, 900))}")
    viewer["#map canvas"].press("Enter")
    expect(viewer.popup.locator("strong")).to_have_text("Alder Creek")
    keys.press("Escape")
    expect(viewer.popup).to_have_count(0)


def test_a_slow_link_shows_a_sign_of_loading(viewer, valley):
    held = []
    viewer.page.goto("about:blank")
    with viewer.page.route("**/{map,map_sites_co}.json", lambda route: held.append(route)):
        for ask in (
            lambda: viewer.page.goto(f"{valley.url}#species=co&map=9/0/0"),
            viewer.button("To assess").click,
        ):
            with viewer.page.expect_request("**/{map,map_sites_co}.json"):
                ask()
            expect(viewer["#loading"]).to_have_css("opacity", "1")
            expect(viewer["#loading"]).to_be_visible()
            held.pop().continue_()
            expect(viewer["#loading"]).to_be_hidden()
