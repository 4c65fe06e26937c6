import base64
import io
import re

import pandas as pd
import pytest
import shapely
from PIL import ExifTags, Image

from fishway.plan.facts import ASSESS_FIRST, CONFIRMED
from fishway.report.default_aims import default_budget, default_goal
from fishway.report.plan_maps import _points
from fishway.report.site_photos import site_photos
from fishway.report.static_map import Lines, Points, draw_map


def test_a_map_has_north_up_a_true_scale_escaped_labels_and_a_legend_of_what_is_in_view():
    lines = [
        Lines([shapely.LineString([(0, 0), (4000, 0)])], "blue", 1, "Near"),
        Lines([shapely.LineString([(90_000, 0), (91_000, 0)])], "red", 1, "Far"),
    ]
    points = [Points([0, 4000], [0, 2000], "black", "Sites", ["<b>", "2"])]
    page = draw_map(lines, points, (0, 0, 4000, 2000), size=(560, 280))
    places = [tuple(map(float, place)) for place in re.findall(r'cx="([\d.]+)" cy="([\d.]+)"', page)]
    assert places[:2] == [(30, 265), (530, 15)]
    assert "v5h125.0v-5" in page and ">1 km<" in page
    assert "&lt;b&gt;" in page and "Near" in page and "Far" not in page


def test_a_barrier_that_wants_more_data_is_not_marked_as_unvisited():
    barriers = pd.DataFrame(
        {
            "x": [1, 2, 3],
            "y": 0,
            "certainty": [ASSESS_FIRST, ASSESS_FIRST, CONFIRMED],
            "assessed": [False, True, False],
        }
    )
    unvisited, known, *_ = _points(barriers.head(0).assign(number=[]), barriers, radius=3)
    assert (list(unvisited.xs), list(known.xs)) == ([1], [2, 3])


def test_photos_come_from_a_sites_folders_one_of_each_view_and_without_their_place(tmp_path, caplog):
    place = Image.Exif()
    place[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    for name in (
        "2021/197976 Ailport/b_outlet.JPG",
        "2021/197976 Ailport/c_outlet.jpg",
        "1800355/a_upstream.jpg",
        "2021_09_05/inlet.jpg",
        "1979760/inlet.jpg",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (900, 600), "green").save(tmp_path / name, "JPEG", exif=place)
    (tmp_path / "1800355" / "barrel.jpg").write_text("cut short")
    found = site_photos(tmp_path, {"197976": ["197976", "1800355"], "5": ["5"]})
    assert {site: [photo.caption for photo in photos] for site, photos in found.items()} == {
        "197976": ["Upstream", "Outlet"]
    }
    image = Image.open(io.BytesIO(base64.b64decode(found["197976"][0].url.partition(",")[2])))
    assert image.width == 640 and not image.getexif()
    assert "barrel.jpg" in caplog.text


@pytest.mark.parametrize(
    ("currency", "costs", "budget"),
    [("CAD", [1], 2_000_000), ("", [10, 500, 724], 120), ("EUR", [40, 50], 40), ("", [], 0)],
)
def test_the_default_budget_suits_the_unit_of_the_costs(currency, costs, budget):
    crossings = pd.DataFrame({"cost": costs, "can_repair": True, "upstream_km": 1.0})
    assert default_budget(currency, lambda: crossings)[0] == budget


def test_the_default_goal_is_the_next_band():
    assert [default_goal(status)[0] for status in (0, 50, 86, 100)] == [50, 75, 90, 100]
