import html
import re
from dataclasses import replace

import openpyxl
import pyogrio
import pytest
from PIL import Image

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan.optimize.plot import draw_plan
from fishway.plan.optimize.repair_plan import plan_repairs
from fishway.plan.site_list import sites_to_assess
from fishway.report.plan_files import write_plan
from fishway.report.watershed import build_report
from fishway.sources.load import load_sources
from support import scratch_database

HOSTILE = "<script>alert(1)</script> {{ 7 * 7 }} & $x$"
FORM = (
    "date,reference,utm_zone,easting,northing,road_name,crew,comment,crossing_type,diameter_m,length_m,"
    "embedded,embedment_m,outlet_drop_m,culvert_slope_pct,channel_width_m,fill_depth_m,habitat_value\n"
    "2025-08-01,{0.reference},{0.utm_zone},{0.utm_easting},{0.utm_northing},{1},Private Name,Private remark,"
    "CBS,0.9,31,No,,0.4,2,1.8,1,High\n"
)


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


@pytest.fixture(scope="module")
def season(modelled_url, tmp_path_factory):
    """The basin after a visit that found a barrier with none below it: the URL, a connection, the site, a plan."""
    cfg, form = load_config(), tmp_path_factory.mktemp("season") / "visits.csv"
    with scratch_database(modelled_url) as url, db.connect(url) as conn:
        sites = sites_to_assess(conn, cfg, ["SYAA"], ["co"])
        site = next(sites[sites.barriers_below == 0].itertuples())
        form.write_text(FORM.format(site, HOSTILE))
        load_sources(conn, [form])
        dispatch(url, cfg, ["all"], jobs=1)
        yield url, conn, site, plan_repairs(conn, cfg, ["SYAA"], ["co"], budget=2_400_000, goal_pct=60)


def test_the_report_holds_the_plan_and_a_memo_and_nothing_private_or_outside(season, tmp_path):
    _, conn, site, plan = season
    (tmp_path / site.reference).mkdir()
    Image.new("RGB", (40, 30)).save(tmp_path / site.reference / "outlet.jpg")
    page = build_report(conn, plan, photos=tmp_path)
    text, status = text_of(page), plan.summary["status"]

    assert "These streams are invented" in text and "No goal was given" not in text
    assert f"{status['connected_km_before']:.1f} of {status['total_km']:.1f} km" in text
    assert f"The goal needs {0.6 * status['total_km'] - status['connected_km']:.1f} km more" in text
    assert page.count('class="memo"') == len(plan.repairs) > 1
    assert "Barriers that want a cost" in text and "Synthetic River Dam" in text
    # A 3 m culvert at $100,000, on a loose local road.
    benefit = site.upstream_km * 1000 / 400
    row = f"Barrier High 1.8 High SS-CBS 3 m $400,000 m {site.upstream_km:.2f} {benefit:.1f} {benefit * 0.9:.1f}"
    assert row in text
    assert "Measured 1.8 0.90 1.0 2.00 31.0 No 0.40 2.0 Points 6 6 10 10 5 37" in text
    assert f"{site.rearing_upstream_km:.2f} {site.rearing_gain_km:.2f} Outlet" in text

    assert HOSTILE in text and "<script" not in page
    assert "Private" not in page and str(tmp_path.parent) not in page
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]*)', page))


def test_a_plan_that_buys_nothing_is_reported_as_that(season):
    _, conn, _, plan = season
    nothing = plan_repairs(conn, plan.area.cfg, ["SYAA"], ["co"], budget=0)
    text = text_of(build_report(conn, nothing))
    assert "No repair that opens habitat can be bought" in text and "Site memos" not in text
    assert re.search(r"Opening any habitat by repairing barriers takes at least \$\d", text)
    assert "No goal was given" in text and not re.search(r"\b(nan|None)\b", text)


def test_the_plot_names_its_subject_and_steps_through_the_plan(season):
    plan = season[3]
    (axes,) = draw_plan(replace(plan, place="Here")).axes
    best = axes.lines[0]
    assert "Coho · Here" in axes.get_title() and axes.get_xlabel() == "Budget (CAD)"
    assert best.get_drawstyle() == "steps-post" and tuple(best.get_xydata()[0]) == pytest.approx(
        (0, 0), abs=1e-5
    )
    gain = plan.summary["habitat"] - plan.summary["habitat_before"]
    assert dict(best.get_xydata())[plan.plan.cost] == pytest.approx(gain, abs=1e-5)


def test_the_plans_files_add_up_and_show_the_reaches_opened(season, tmp_path):
    _, conn, _, plan = season
    for name in ("plan.xlsx", "plan.gpkg"):
        write_plan(conn, plan, tmp_path / name)
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    headings, *_, totals = book["repairs"].values
    assert totals[headings.index("Cost (CAD)")] == plan.plan.cost
    assert dict(book["repairs assumptions"].values)["Species"] == "Coho"
    opened = pyogrio.read_dataframe(tmp_path / "plan.gpkg", layer="reaches_opened")
    gain = plan.summary["habitat"] - plan.summary["habitat_before"]
    assert opened.length / 1000 @ (opened.chance_after - opened.chance_before) == pytest.approx(
        gain, abs=1e-3
    )
    styled = pyogrio.read_dataframe(tmp_path / "plan.gpkg", layer="layer_styles").f_table_name
    assert {"repairs", "reaches_opened"} <= set(styled)


def test_the_script_needs_no_option_and_keeps_a_file_that_it_did_not_write(
    season, script, tmp_path, monkeypatch
):
    conn, theirs = season[1], tmp_path / "ours.html"
    theirs.write_text("a season's notes")
    with pytest.raises(UsageError, match="REPLACE=all"):
        script("report_build.py", f"--out={theirs}", conn=conn)
    assert theirs.read_text() == "a season's notes"
    monkeypatch.setenv("LOG_DIR", str(tmp_path))
    script("report_build.py", conn=conn)
    text = text_of((tmp_path / "report.html").read_text())
    assert "of a budget of $2,000,000" in text and "No budget was given" in text
