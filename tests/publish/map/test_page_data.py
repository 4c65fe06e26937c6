"""The page in Chromium on other data: published, of the first release, imported, and the Bulkley's."""

import json
import os
import random

import pytest
from PIL import Image
from playwright.sync_api import expect

from browsing import assert_ticks_equal_the_scenario, at, needs_chromium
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
from fishway.publish.map.site import build_local, build_published
from fishway.sources.load import load_sources
from fishway.sources.rivers import ImportOptions, import_network
from released_export import unpack_released_export
from support import reference_data

pytestmark = needs_chromium

ASSESSED_WITH_HABITAT = """
    SELECT min(aggregated_crossings_id) FROM fresh.crossings_vw
    WHERE crossing_source = 'PSCIS' AND barrier_status = 'BARRIER' AND co_spawningrearing_belowupstrbarriers_km > 0.1"""


def test_the_page_reads_a_published_environment_on_another_origin(
    viewer, sites, modelled_url, exported_basin, tmp_path
):
    with db.connect(modelled_url) as conn, minio.server() as server, local_bucket(server, "fish"):
        id_ = db.value(conn, ASSESSED_WITH_HABITAT)
        Image.new("RGB", (64, 48), "green").save(tmp_path / f"{id_}.jpg")
        os.environ |= {"DATA_ENV": "ua", "UA_DATABASE_URL": modelled_url}
        publish(Writer(), exported_basin)
        publish_photos(Writer(), tmp_path, [id_])
        with conn.transaction(force_rollback=True):
            repair = (
                "INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)"
            )
            conn.execute(f"{repair} VALUES (%s, 'PASSABLE')", [id_])
            publish_conditions(Writer(), conn, load_config())
        bucket, url = os.environ["DATA_BASE_URL"], sites[1] + "published/"
        assert not bucket.startswith(sites[1])
        build_published(sites[0] / "published", f"{bucket}/environments/ua", f"{bucket}/releases")

        viewer.open(f"{url}#species=co&crossing={id_}")
        expect(viewer["#notices p"].first).to_have_text("Synthetic basin: no real stream is shown.")
        expect(viewer[".status"]).to_have_text("Passable")
        expect(viewer["#status"]).to_contain_text("its status was: barrier")
        viewer["#photos img"].scroll_into_view_if_needed()
        expect(viewer["#photos img"]).to_have_js_property("naturalWidth", 64)
        symbols = dict(viewer.drawn(["crossings"], "[f.properties.id, f.layer.layout['icon-image'].name]"))
        assert symbols[id_] == "PSCIS:PASSABLE"
        assert viewer.drawn(["opened"])

        viewer.page.goto(f"{url}?base={bucket}/environments/dev")
        expect(viewer["#notices span"]).to_have_text(f"Nothing is published at {bucket}/environments/dev/.")
        expect(viewer["#loading"]).to_be_hidden()
        viewer.faults = [fault for fault in viewer.faults if "Nothing is published" not in fault]


def test_a_release_of_the_first_version_opens_with_what_it_has(viewer, sites, valley):
    files = unpack_released_export(sites[0] / "first" / "releases" / "one")
    (sites[0] / "first" / "latest.json").write_text('{"format": 1, "release": "one"}')
    best = json.loads((files / "map_ranking_co.json").read_text())["barriers"][0]
    [name, *_], *_ = json.loads((files / "map_streams.json").read_text())["streams"]

    viewer.open(f"{valley.url}?base={sites[1]}first#species=coho")
    assert viewer.drawn(["streams"])
    viewer["#ranking input"].first.check()
    expect(viewer["#tally"]).to_contain_text("no cost known")
    viewer["#ranking .entry"].first.click()
    expect(viewer["#habitat tr:last-child td"].first).to_have_text(f"{best['gain_km']:.2f} km")
    viewer.search(name)
    expect(viewer["#place h2"]).to_have_text(name)
    assert viewer.drawn(["place"])
    viewer.page.keyboard.press("Escape")
    for tab, words in {"To assess": "from before Fishway listed sites", "Plan": "without a budget"}.items():
        viewer.button(tab).click()
        expect(viewer["#lists"]).to_contain_text(words)
    expect(viewer["#notices .error"]).to_have_count(0)


def test_an_imported_river_across_the_antimeridian_in_the_south_is_one_piece(
    viewer, sites, database_url, tmp_path
):
    fork, cfg = [-179.98, -16.8], load_config("generic")
    lines = [[fork, [179.99, -16.8], [179.95, -16.8]], [[-179.94, -16.77], fork], [[-179.94, -16.83], fork]]
    features = [
        {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": line}}
        for line in lines
    ]
    (tmp_path / "river.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    (tmp_path / "barriers.csv").write_text(
        "id,longitude,latitude,passability,cost,kind\nLow,179.97,-16.8,0,900,culvert\nHigh,-179.96,-16.785,0.5,400,weir\n"
    )
    with db.connect(database_url) as conn:
        import_network(conn, tmp_path / "river.geojson", ImportOptions(barriers=tmp_path / "barriers.csv"))
        dispatch(database_url, cfg, ["all"], jobs=1)
        build_local(conn, cfg, sites[0] / "imported")
        url = sites[1] + "imported/"
        viewer.open(url)
        assert viewer.on_map("map.getZoom()") > 10
        assert set(viewer.drawn(["crossings"], "f.properties.id")) == {"Low", "High"}
        viewer.search("high")
        expect(viewer["#crossing > p"]).to_have_text("Listed barrier High")
        where = viewer.facts("#where")
        assert (where["Degrees"][:12], where["UTM"][:8]) == ("-16.78500, -", "1 south,")
        assert abs(viewer.centre[0]) == pytest.approx(180, abs=0.05)
        for ids in (["Low"], ["High", "Low"]):
            assert assert_ticks_equal_the_scenario(viewer, url, conn, ids, "fish", cfg) > 0


def test_the_bulkleys_sites_are_found_told_apart_and_explained(viewer, sites, reference_url, new_database):
    database, cfg, url = new_database(reference_url("bulkley")), load_config(), sites[1] + "bulkley/"
    with db.connect(database) as conn:
        load_sources(conn, [reference_data("field", "province")], replace=["all"])
        dispatch(database, cfg, ["all"], jobs=1)
        build_local(conn, cfg, sites[0] / "bulkley")
        for id_, road_class in {"1090000103": "Highway", "1090000077": "Local road"}.items():
            viewer.open(f"{url}#species=coho&crossing={id_}&map=9/0/0")
            assert viewer.facts("#where")["Class"] == road_class
        viewer.search("1800587")
        expect(viewer["#crossing > p"]).to_contain_text("1001800587")
        viewer.search("Ailport Creek")
        expect(viewer["#place"]).to_contain_text("1090000103")
        viewer.page.go_back()
        expect(viewer["#crossing > p"]).to_be_visible()

        tributary = [-126.15208, 54.48172]
        viewer.open(f"{url}#{at(tributary, 12.5)}&species=co")
        viewer.click_on_map(tributary)
        expect(viewer.popup.locator("strong")).to_have_text("Unnamed stream")
        expect(viewer.popup.locator("code")).to_have_text("REAR;MODELLED")
        viewer.open(f"{url}#map=13/54.535/-126.32&species=co")
        viewer.click_on_map([-126.32, 54.535])
        expect(viewer.popup.locator("strong, .link")).to_have_text(["Richfield Creek", "Richfield Falls"])

        ids, rng = sorted(rank_barriers(conn, cfg).aggregated_crossings_id), random.Random(5)
        for species in ("co", "bt"):
            assert assert_ticks_equal_the_scenario(viewer, url, conn, rng.sample(ids, 18), species) > 0
