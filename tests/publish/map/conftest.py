import asyncio
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import sync_playwright

from browsing import CHROMIUM, Viewer
from fishway import db
from fishway.config import load_config
from fishway.plan.assumptions import Assumptions
from fishway.plan.estimates import Estimate
from fishway.publish.export import map_data, map_search
from fishway.publish.map import server
from fishway.publish.map.site import build_local
from fishway.publish.season import Season
from support import scratch_database
from valley import Valley


@pytest.fixture(scope="session")
def sites(tmp_path_factory):
    """A folder for sites, and the address at which the product's server has it."""
    folder, listener, loop = tmp_path_factory.mktemp("sites"), server.listen(0), asyncio.new_event_loop()
    serving = loop.create_task(server.serve(folder, listener))

    def serve():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(serving)

    thread = threading.Thread(target=serve)
    thread.start()
    yield folder, f"http://127.0.0.1:{listener.getsockname()[1]}/"
    loop.call_soon_threadsafe(serving.cancel)
    thread.join()
    loop.close()
    listener.close()


@pytest.fixture(scope="session")
def valley(sites):
    """The drawn valley, with its site's `folder` and `url`."""
    with scratch_database() as url, db.connect(url) as conn, pytest.MonkeyPatch.context() as patch:
        drawn = Valley(conn)
        drawn.folder, drawn.url = sites[0] / "valley", sites[1] + "valley/"
        drawn.assumptions = Assumptions(estimates={drawn.leaking: Estimate(70_000, 0.4)})
        # Many files of each kind, as the province has.
        patch.setattr(map_data, "CROSSINGS_IN_A_FILE", 7)
        patch.setattr(map_search, "TERMS_IN_A_FILE", 9)
        patch.setattr(map_search, "PLACES_IN_A_FILE", 2)
        patch.setenv("MAP_BASE_TILES", sites[1] + "imagery/{z}/{x}/{y}.png")
        patch.setenv("MAP_BASE_CREDIT", "Flown by us")
        build_local(conn, load_config(), drawn.folder, season=Season(assumptions=drawn.assumptions))
        patch.undo()
        yield drawn


@pytest.fixture(scope="module")
def _tab():
    flags = [
        "--enable-unsafe-swiftshader",
        "--disable-gpu-compositing",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield Viewer(browser.new_page(reduced_motion="reduce"))


@pytest.fixture
def viewer(_tab):
    with _tab.watched():
        yield _tab
