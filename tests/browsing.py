"""Driving the map in Chromium."""

import json
import shutil
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from fishway.config import load_config
from fishway.plan.scenario import run_scenario

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
WAIT_MS = 30_000
expect.set_options(timeout=WAIT_MS)

# Small, because drawing without a graphics card is most of these tests' time.
DESKTOP, PHONE, PHONE_ON_ITS_SIDE = (860, 490), (390, 720), (667, 330)


class Viewer:
    """One tab. Opening another view of the same site changes only the URL, which is quick."""

    def __init__(self, page):
        self.page, self.faults, self.requested = page, [], []
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("request", lambda request: self.requested.append(request.url))

    def __getitem__(self, selector):
        return self.page.locator(selector)

    @contextmanager
    def watched(self):
        """The page must raise no error, run no name from the data, and ask for nothing beyond loopback."""
        self.resize(DESKTOP)
        yield self
        faults, self.faults = self.faults, []
        assert faults == []
        assert self.page.evaluate("window.ran") is None
        assert {urlsplit(url).hostname for url in self.requested if url.startswith("http")} == {"127.0.0.1"}

    def resize(self, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def open(self, url, *, afresh=False):
        if afresh:
            self.page.goto("about:blank")
        self.page.goto(url)
        self.on_map("null")

    def on_map(self, expression):
        """The value of a JavaScript expression, once the page has loaded and drawn what it was asked to."""
        return self.page.evaluate(f"""async () => {{
            const {{ map }} = await import("./main.js");
            const giveUpAt = Date.now() + {WAIT_MS};
            do {{
                await new Promise(requestAnimationFrame);
                if (Date.now() > giveUpAt) throw new Error("The page did not come to rest.");
            }} while (!map.loaded() || map.isMoving() || !document.getElementById("loading").hidden);
            return {expression};
        }}""")

    def drawn(self, layers, value="f.properties"):
        return self.on_map(f"map.queryRenderedFeatures({{layers: {json.dumps(layers)}}}).map((f) => {value})")

    def click_on_map(self, point):
        at = self.on_map(f"map.project({json.dumps(list(point))})")
        corner = self["#map"].bounding_box()
        self.page.mouse.click(corner["x"] + at["x"], corner["y"] + at["y"])

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def search(self, typed):
        self["#search input"].fill(typed)
        self["#search input"].press("Enter")

    def facts(self, selector):
        names, values = (self[f"{selector} > dl > {tag}"].all_inner_texts() for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))

    @property
    def centre(self):
        return self.on_map("map.getCenter().toArray()")

    @property
    def view(self):
        fragment = urlsplit(self.page.evaluate("location.href")).fragment
        return {name: value for name, [value] in parse_qs(fragment).items()}

    @property
    def popup(self):
        return self[".maplibregl-popup"]


def at(point, zoom=14):
    return f"map={zoom}/{point[1]:.6f}/{point[0]:.6f}"


def assert_ticks_equal_the_scenario(viewer, url, conn, ids, species, cfg=None, **options):
    """Returns the km that they open."""
    result = run_scenario(conn, cfg or load_config(), ids, species=[species], **options).as_dict()
    figures = result["species"][species]
    expected = [figures[f"{stage}_connected_km"]["change"] for stage in ("spawning", "rearing", "either")]
    viewer.page.goto(f"{url}#map=9/0/0&species={species}&list=ticked&fix={','.join(ids)}")
    expect(viewer["#ticked ol"].first.locator(".id")).to_have_text(list(ids))
    shown = list(viewer.facts("#ticked").values())
    assert [float(text.split()[0].replace(",", "")) for text in shown[:3]] == pytest.approx(
        expected, abs=0.0056
    )
    cost = shown[3].split()[0].strip("$").replace(",", "").replace("no", "0")
    assert float(cost) == pytest.approx(result["cost"]["total"] or 0, abs=0.5)
    return expected[-1]
