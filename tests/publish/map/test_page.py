"""The page in real Chromium, on the synthetic basin with one stream renamed."""

import json
import os
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from buckets import publish
from fishway import db
from fishway.config import load_config
from fishway.embedded import minio
from fishway.pipeline.dispatch import dispatch
from fishway.plan.ranking import rank_barriers
from fishway.publish.bucket.conditions import publish_conditions
from fishway.publish.bucket.local_bucket import local_bucket
from fishway.publish.bucket.photos import publish_photos
from fishway.publish.bucket.s3 import Writer
from fishway.publish.export import map_data, symbology
from fishway.publish.map.site import build_local
from support import scratch_database

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)

MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1> Rivière"
# An assessed barrier that has barriers below it, and coho habitat on both sides of the next ones above.
CHOSEN = """
    SELECT aggregated_crossings_id, blue_line_key, barriers_anthropogenic_dnstr,
        co_spawningrearing_belowupstrbarriers_km, ST_X(point), ST_Y(point)
    FROM fresh.crossings_vw, ST_Transform(geom, 4326) AS point
    WHERE crossing_source = 'PSCIS' AND barrier_status = 'BARRIER' AND barriers_anthropogenic_dnstr_count > 0
        AND co_spawningrearing_belowupstrbarriers_km BETWEEN 0.1 AND co_spawningrearing_km - 0.1
    ORDER BY 4, 1 LIMIT 1
"""


class Chosen:
    def __init__(self, conn):
        self.id, self.line, below, self.gain_km, *self.point = conn.execute(CHOSEN).fetchone()
        self.below = below.split(";")


@pytest.fixture(scope="module")
def model_url(modelled_url, basin):
    with scratch_database(modelled_url) as url:
        with db.connect(url) as conn:
            rename = (
                "UPDATE whse_basemapping.fwa_stream_networks_sp SET gnis_name = %s WHERE blue_line_key = %s"
            )
            conn.execute(rename, [MARKUP, Chosen(conn).line])
        dispatch(url, load_config(), basin.groups, jobs=1)
        yield url


@pytest.fixture(scope="module")
def model(model_url):
    with db.connect(model_url) as conn:
        yield conn


@pytest.fixture(scope="module")
def chosen(model):
    return Chosen(model)


@pytest.fixture(scope="module")
def site_url(model, serving, tmp_path_factory):
    out = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        # Many files of crossings, as the province has.
        patch.setattr(map_data, "CROSSINGS_IN_A_FILE", 7)
        build_local(model, load_config(), out)
    with serving("--out", out, "--no-build") as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    flags = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def page(browser):
    """A page that must raise no error, run no stream's name and ask for nothing beyond loopback."""
    page = browser.new_page(viewport={"width": 1024, "height": 640}, reduced_motion="reduce")
    page.faults, page.requested = [], []
    page.on("pageerror", lambda error: page.faults.append(error.message))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    assert page.faults == []
    assert page.evaluate("window.ran") is None
    assert {urlsplit(url).hostname for url in page.requested if url.startswith("http")} == {"127.0.0.1"}
    page.close()


def on_map(page, expression):
    """The value of a JavaScript expression, once the map has finished drawing."""
    return page.evaluate(f"""async () => {{
        const {{ map }} = await import("./main.js");
        map.triggerRepaint();
        await map.once("idle");
        return {expression};
    }}""")


def drawn(page, layers, value="f.properties"):
    return on_map(page, f"map.queryRenderedFeatures({{layers: {json.dumps(layers)}}}).map((f) => {value})")


def click_on_map(page, point):
    at = on_map(page, f"map.project({json.dumps(point)})")
    page.locator("#map canvas").click(position={"x": at["x"], "y": at["y"]})


def centre(page):
    return on_map(page, "map.getCenter().toArray()")


def view(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).fragment).items()}


def test_streams_take_the_colour_of_the_chosen_species_mapping_code(page, site_url):
    colours = {below.token: below.colour for below in symbology.BELOW}
    page.goto(site_url)
    expect(page.locator("#notices")).to_have_text("Synthetic basin: no real stream is shown.")
    expect(page.locator("#legend")).to_contain_text("Assessed barrier")
    for species, name in (("bt", "Bull trout"), ("co", "Coho")):
        page.get_by_label("Species").select_option(label=name)
        expect(page.locator("#ranking h2")).to_contain_text(name)
        value = f"[f.properties.mapping_code_{species} ?? '', f.layer.paint['line-color'].rgb]"
        lines = drawn(page, ["streams", "intermittent"], value)
        seen = {
            (f"{code};".split(";")[1], "#" + bytes(round(c * 255) for c in rgb[:3]).hex())
            for code, rgb in lines
        }
        assert len(seen) > 2
        assert seen <= {*colours.items(), ("", symbology.CLOSED.colour)}
        assert view(page)["species"] == species
    assert {"CABD", "PSCIS"} <= set(drawn(page, ["crossings"], "f.properties.crossing_source"))
    assert "FALLS" in drawn(page, ["barriers"], "f.properties.barrier_source")


def test_the_table_is_the_ranking_and_sorts_and_flies_to_a_barrier(page, site_url, model, chosen):
    ranking = rank_barriers(model, load_config(), None, ["co"])
    page.goto(site_url + "#species=co")
    ids, gains = page.locator("#ranking tbody small"), page.locator("#ranking tbody td:nth-child(3)")
    expect(ids).to_have_text(list(ranking.aggregated_crossings_id))

    page.get_by_role("button", name="Gain km").click()
    expect(gains).to_have_text([f"{km:.2f}" for km in sorted(ranking.gain_km, reverse=True)])
    page.get_by_role("button", name="Gain km").click()
    expect(gains).to_have_text([f"{km:.2f}" for km in sorted(ranking.gain_km)])

    page.locator("#ranking").get_by_text(chosen.id, exact=True).click()
    expect(page.locator("#crossing h2")).to_have_text(MARKUP)
    assert centre(page) == pytest.approx(chosen.point, abs=1e-4)

    page.reload()
    expect(page.locator("#crossing h2")).to_have_text(MARKUP)
    assert centre(page) == pytest.approx(chosen.point, abs=1e-4)
    page.go_back()
    expect(page.locator("#crossing")).to_be_hidden()
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("Gain km")
    assert centre(page) != pytest.approx(chosen.point, abs=1e-4)


def test_clicking_a_crossing_shows_what_lies_below_and_highlights_what_a_fix_opens(
    page, site_url, model, chosen
):
    page.goto(site_url + f"#species=co&map=15/{chosen.point[1]}/{chosen.point[0]}")
    assert drawn(page, ["opened"]) == []
    click_on_map(page, chosen.point)
    expect(page.locator(".status")).to_have_text("Barrier")
    expect(page.locator("#below small")).to_contain_text(chosen.below)
    expect(page.locator("#habitat tr:last-child td").first).to_have_text(f"{chosen.gain_km:.2f} km")

    page.get_by_role("button", name="Zoom to it").click()
    on_map(page, "void map.setZoom(Math.max(map.getZoom(), 12))")
    highlighted = list({segment["id"] for segment in drawn(page, ["opened"])})
    length = "SELECT sum(length_metre) / 1000 FROM fresh.streams WHERE segmented_stream_id = ANY(%s)"
    assert db.value(model, length, [highlighted]) == pytest.approx(chosen.gain_km, abs=0.02)

    page.locator("#below button").first.click()
    expect(page.locator("#crossing > p")).to_contain_text(chosen.below[0])


def test_search_finds_a_stream_named_script_and_any_crossing(page, site_url, model, chosen):
    page.goto(site_url)
    search, results = page.get_by_role("searchbox"), page.locator("#results li span")
    expect(page.locator("#ranking tbody")).to_be_visible()
    for typed in ("<SCRIPT>", " riviere "):
        search.fill(typed)
        expect(results).to_have_text([MARKUP])
    search.press("Enter")
    expect(page.locator("#results")).to_be_hidden()
    middle = """SELECT ARRAY[ST_X(p), ST_Y(p)] FROM fresh.streams,
        ST_Transform(ST_LineInterpolatePoint(geom, 0.5), 4326) AS p
        WHERE blue_line_key = %s ORDER BY length_metre DESC"""
    point = db.value(model, middle, [chosen.line])
    assert on_map(page, f"map.getBounds().contains({point})")
    on_map(page, f"void map.jumpTo({{center: {point}, zoom: 16}})")
    click_on_map(page, point)
    expect(page.locator(".maplibregl-popup strong")).to_have_text(MARKUP)

    ids = sorted(id_ for (id_,) in model.execute("SELECT aggregated_crossings_id FROM fresh.crossings"))
    for id_ in (ids[0], ids[6], ids[7], ids[-1]):
        search.fill(id_.upper())
        expect(results.first).to_have_text(id_)
    search.press("Enter")
    expect(page.locator("#crossing > p")).to_contain_text(ids[-1])
    search.fill("no such place")
    expect(page.locator("#results")).to_have_text("Nothing found")


def test_at_phone_width_everything_fits_and_a_mangled_url_still_opens(page, site_url):
    page.set_viewport_size({"width": 360, "height": 640})
    page.goto(site_url + "#species=whale&map=x/999/&sort=nope&crossing=<script>")
    expect(page.locator("#notices")).to_contain_text("This map has no crossing <script>.")
    assert drawn(page, ["streams"])
    page.locator("#ranking tbody tr", has_text=MARKUP).first.click()
    expect(page.locator("#crossing h2")).to_be_in_viewport()
    page.get_by_text("Legend").click()
    for part in ("html", "#ranking", "#crossing", "#legend"):
        assert page.locator(part).evaluate("(e) => e.scrollWidth <= e.clientWidth && e.clientWidth <= 360")
    beside_panel = page.locator("#map").bounding_box()
    assert beside_panel["width"] == 360 and beside_panel["height"] > 250
    page.get_by_label("Show or hide the panel").click()
    assert page.locator("#map").bounding_box()["height"] > 480


def test_the_page_reads_a_published_environment_from_its_urls_alone(
    page, site_url, serving, model_url, model, chosen, exported_basin, tmp_path
):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (64, 48), "green").save(tmp_path / "photos" / f"{chosen.id}.jpg")
    with minio.server() as server, local_bucket(server, "fish"):
        os.environ |= {"DATA_ENV": "ua", "UA_DATABASE_URL": model_url}
        publish(Writer(), exported_basin)
        publish_photos(Writer(), tmp_path / "photos", [chosen.id])
        with model.transaction(force_rollback=True):
            repair = (
                "INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)"
            )
            model.execute(f"{repair} VALUES (%s, 'PASSABLE')", [chosen.id])
            publish_conditions(Writer(), model, load_config())
        bucket = os.environ["DATA_BASE_URL"]

        urls = ("--base-url", f"{bucket}/environments/ua", "--releases-url", f"{bucket}/releases")
        with serving("--out", tmp_path / "site", *urls) as url:
            page.goto(f"{url}#species=co&crossing={chosen.id}")
            expect(page.locator(".status")).to_have_text("Passable")
            expect(page.locator("#status")).to_contain_text("its status was: barrier")
            page.locator("#photos img").scroll_into_view_if_needed()
            expect(page.locator("#photos img")).to_have_js_property("naturalWidth", 64)
            symbols = dict(drawn(page, ["crossings"], "[f.properties.id, f.layer.layout['icon-image'].name]"))
            assert symbols[chosen.id] == "PSCIS:PASSABLE"
            assert drawn(page, ["opened"])

        page.goto(f"{site_url}?base={bucket}/environments/ua#crossing={chosen.id}")
        expect(page.locator(".status")).to_have_text("Passable")

        page.goto(f"{site_url}?base={bucket}/environments/dev")
        expect(page.locator("#notices")).to_have_text(f"Nothing is published at {bucket}/environments/dev/.")
        assert all("Nothing is published" in fault for fault in page.faults)
        page.faults.clear()
