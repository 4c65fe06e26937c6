import pytest

from fishway.errors import UsageError
from fishway.field import scoring
from fishway.field.form import read_form
from fishway.field.pricing import Road, benefit, crossing_cost, road_in_words
from fishway.field.rates import SHIPPED, load_rates
from fishway.field.sizing import Repair, repair
from support import reference_data

RATES = load_rates()
BRIDGE = Repair("OBS", 10)
HIGHWAY = Road(name="Highway 16")
# PSCIS id: road, repair, thousands of dollars, km upstream, metres for each $1,000.
PUBLISHED = {
    197976: (HIGHWAY, Repair("OBS", 12.5), 11_250, 53.15, 4.7),
    197975: (Road(None, "Private driveway demographic", "loose"), Repair("OBS", 11.5), 345, 52.76, 152.9),
    197974: (Road(None, "Road highway major", "paved"), BRIDGE, 9_000, 21.24, 2.4),
    198065: (Road(None, "Road local", "loose"), BRIDGE, 1_200, 18.77, 15.6),
    198048: (HIGHWAY, BRIDGE, 9_000, 54.43, 6.0),
    197662: (HIGHWAY, Repair("OBS", 16.5), 14_850, None, None),
    197907: (Road(is_forest_tenure=True), Repair("SS-CBS", 3), 100, 8.97, 89.7),
}


def rates_from(tmp_path, text):
    (tmp_path / "ours.csv").write_text(text)
    return load_rates(tmp_path / "ours.csv")


@pytest.mark.parametrize(
    ("width", "fill", "fix", "span"),
    [
        *((2.1, 1, "OBS", 15), (3.9, 4, "OBS", 18), (5.7, 6, "OBS", 24), (6.8, 8, "OBS", 30)),
        *((5, 9.9, "OBS", 35.5), (0.9, 3, "SS-CBS", 3), (2.4, 6, "SS-CBS", 4.5)),
        *((3.5, 5.1, "SS-CBS", 4.5), (3.5, 5, "OBS", 21), (11, None, "OBS", 15), (12.5, 1, "OBS", 22.5)),
    ],
)
def test_the_published_sizes(width, fill, fix, span):
    assert repair("POTENTIAL", RATES, channel_width_m=width, fill_depth_m=fill) == Repair(fix, span)


def test_what_the_crew_wrote_wins_and_nothing_is_sized_without_a_width_or_a_barrier():
    assert repair("BARRIER", RATES, channel_width_m=1, fix="OBS") == Repair("OBS", 15)
    assert repair("BARRIER", RATES, channel_width_m=1, span_m=12) == Repair("OBS", 12)
    assert repair("BARRIER", RATES, channel_width_m=9, fix="RM") == Repair("RM", None)
    assert repair("BARRIER", RATES, channel_width_m=float("nan")) is None
    assert repair("PASSABLE", RATES, channel_width_m=4, fix="OBS") is None


@pytest.mark.parametrize("site", PUBLISHED)
def test_the_published_costs_and_benefits(site):
    road, fix, thousands, upstream_km, metres = PUBLISHED[site]
    cost = crossing_cost(RATES, road, fix)
    assert (cost.amount, cost.basis) == (thousands * 1000, "measured")
    expected = pytest.approx((metres, 2 * metres), abs=0.1) if metres else (None, None)
    assert benefit(upstream_km, cost.amount, channel_width_m=4) == expected


def test_the_real_workbook_alone_prices_its_highway_crossings():
    costs = {}
    for visit in read_form(reference_data("field", "phase2_2021.xlsx")).visits:
        fix = repair(scoring.result(visit), RATES, fix=visit.form_fix, span_m=visit.form_span_m)
        costs[visit.pscis_id] = crossing_cost(RATES, Road(name=visit.road_name), fix).amount
    assert [costs[site] for site in (197976, 198048, 197662)] == [11_250_000, 9_000_000, 14_850_000]


@pytest.mark.parametrize(
    ("road", "multiplier", "unvisited"),
    [
        (Road("RAIL"), 30, 1_700_000),
        (Road(name="CN Railway"), 30, 1_700_000),
        (Road(name="Hwy16"), 30, 5_200_000),
        (Road(None, "Road freeway", "paved"), 30, 5_200_000),
        (Road(None, "Road arterial minor", "paved"), 30, 1_500_000),
        (Road(None, "Road local", "loose", "Railway Avenue"), 4, 1_500_000),
        (Road(None, "Road local", "paved", "Highway 16 Frontage"), 8, 1_500_000),
        (Road(None, "Road resource", "paved"), 2, 1_500_000),
        (Road(None, "Road resource", "rough"), 1, 500_000),
        (Road(name="Morice FSR"), 1, 500_000),
        (Road(), 2, 500_000),
    ],
)
def test_a_road_is_priced_by_its_record_or_its_name(road, multiplier, unvisited):
    assert crossing_cost(RATES, road, BRIDGE).amount == 300_000 * multiplier
    assert crossing_cost(RATES, road).amount == unvisited


def test_the_users_figure_comes_first_a_dam_has_no_other_and_each_says_where_it_came_from():
    assert crossing_cost(RATES, Road("DAM"), own=0, own_source="ours.csv").source == "ours.csv"
    assert crossing_cost(RATES, Road("DAM"), BRIDGE).amount is None
    assert crossing_cost(RATES, HIGHWAY, Repair("RM", None)).basis == "typical"
    assert crossing_cost(RATES, HIGHWAY, BRIDGE).source == (
        "measured: 10 m bridge at $30,000 a metre, × 15 for highway, × 2 for unknown surface "
        "(New Graph Environment 2024)"
    )


def test_a_users_rows_take_the_place_of_the_shipped_ones_and_take_the_credit(tmp_path, monkeypatch):
    rates = rates_from(tmp_path, 'Name,Value\nBridge,"$40,000"\nclass: Trunk,10\nremoval,9000\n')
    cost = crossing_cost(rates, Road(None, "trunk", "loose"), BRIDGE)
    assert cost.amount == 4_000_000 and cost.source.endswith("(ours.csv)")
    assert crossing_cost(rates, Road(name="X FSR"), Repair("RM", None)).amount == 9000
    rates_from(tmp_path, SHIPPED.read_text().replace("bridge,30000", "bridge,35000"))
    monkeypatch.setenv("RATES", str(tmp_path / "ours.csv"))
    edited = load_rates().by_name
    assert (edited["bridge"].credit, edited["culvert"]) == ("ours.csv", RATES.by_name["culvert"])
    assert rates_from(tmp_path, SHIPPED.read_text().replace("CAD", "EUR")).money(1500) == "€1,500"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("brige,1,", 'line 2: "brige" is not one of the names'),
        ("bridge,lots,", "is not a number"),
        ("bridge,,", "has no value"),
        ("bridge,-1,", "below zero"),
        ("bridge,1,\nbridge,2,", "given twice"),
        ("bridge,1,EUR a metre", "in one currency"),
        ("bridge,1,dollars", 'not like "CAD a metre"'),
    ],
)
def test_faulty_rates_are_refused_by_cause(tmp_path, rows, cause):
    with pytest.raises(UsageError, match=cause):
        rates_from(tmp_path, f"name,value,unit\n{rows}\n")


def test_a_road_is_described_as_it_is_priced():
    roads = {
        Road(None, "Road highway major", "paved", "Highway 16"): ("Highway", "Paved"),
        Road(None, "Road local", "loose", "Highway 16"): ("Highway", None),
        Road(None, "Road local", "loose"): ("Local road", "Loose"),
        Road(is_forest_tenure=True): ("Resource road", "Loose"),
        Road(): (None, None),
    }
    assert {road: road_in_words(road) for road in roads} == roads
