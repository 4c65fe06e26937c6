"""Which crossing a visit is of, and which visit decides, on networks small enough to draw."""

import random
from itertools import count

import pytest

from drawn import Drawing, reach
from fishway import db
from fishway.errors import UsageError
from fishway.sources.field_records import crossings_by_id, deciding_visits, ids_of, tracked_structures
from support import scratch_database

LONG = 10**9
_numbers = count(1)


@pytest.fixture(scope="module")
def board():
    with scratch_database() as url, db.connect(url) as conn:
        Drawing.create_tables(conn)
        yield conn


@pytest.fixture
def drawing(board):
    return Drawing(board)


def visit(drawing, stream, measure, result="BARRIER", date="2024-08-01", reference=None, **values):
    """Returns the number that its site has if nothing else names it."""
    number = next(_numbers)
    values |= {"result": result, "assessment_date": date, "crew_reference": reference and str(reference)}
    drawing.add(
        "user_assessments", stream, measure, visit_id=number, site_number=1_300_000_000 + number, **values
    )
    return str(1_300_000_000 + number)


def statuses(results):
    return {
        round(c.downstream_route_measure): (c.aggregated_crossings_id, c.barrier_status)
        for c in results.crossings()
    }


def test_a_visit_is_tied_by_id_then_reference_then_place(drawing):
    river = drawing.river(reach(9000))
    published = drawing.assessment(river, 500, assessment_date="2010-01-01")
    beside_it = drawing.culvert(river, 640)
    visit(drawing, river, 635, "PASSABLE", stream_crossing_id=published)
    named, nearer = drawing.culvert(river, 1500), drawing.culvert(river, 1580)
    visit(drawing, river, 1575, reference=named)
    by_place = drawing.culvert(river, 2500)
    visit(drawing, river, 2530, offset=12, reference="2024080101")
    new = visit(drawing, river, 3500, reference="AIL-1")
    visit(drawing, river, 3560, "POTENTIAL", date="2025-08-01", reference="ail-1")
    highway = drawing.culvert(river, 4500)
    visit(drawing, river, 4501, reference=highway)
    driveway = visit(drawing, river, 4530, "PASSABLE", reference="2024080102")
    other_barrel = visit(drawing, river, 4532, reference="2024080103")
    removed = drawing.culvert(river, 5500)
    drawing.add("user_modelled_crossing_fixes", modelled_crossing_id=removed, structure="NONE")
    visit(drawing, river, 5500, reference=removed + LONG)
    mistyped = drawing.culvert(river, 6500)
    visit(drawing, river, 6503, reference=nearer)
    visit(drawing, river, 7500, reference=nearer)  # no crossing is here to bear it out
    no_coordinates = drawing.culvert(river, 8500)
    visit(drawing, None, None, "PASSABLE", reference=no_coordinates)

    assert statuses(drawing.run()) == {
        500: (str(published), "PASSABLE"),
        640: (str(beside_it + LONG), "POTENTIAL"),
        1500: (str(named + LONG), "BARRIER"),
        1580: (str(nearer + LONG), "POTENTIAL"),
        2500: (str(by_place + LONG), "BARRIER"),
        3500: (new, "POTENTIAL"),
        4500: (str(highway + LONG), "BARRIER"),
        4530: (driveway, "BARRIER"),
        5500: (str(removed + LONG), "BARRIER"),
        6500: (str(mistyped + LONG), "BARRIER"),
        8500: (str(no_coordinates + LONG), "PASSABLE"),
    }
    found = crossings_by_id(
        drawing.conn, "fresh", ["Ail-1", other_barrel, "2024080101", str(nearer), "nothing"]
    )
    assert found == {
        "Ail-1": new,
        other_barrel: driveway,
        "2024080101": str(by_place + LONG),
        str(nearer): str(nearer + LONG),
    }


def test_the_latest_visit_decides_and_a_published_visit_is_one_with_the_crews(drawing):
    river = drawing.river(reach(5000))
    culvert = drawing.culvert(river, 500)
    site = visit(
        drawing,
        river,
        505,
        reference=culvert,
        fix="OBS",
        span_m=12,
        crew_members="AB",
        assessment_comment="gate code",
    )
    same = drawing.assessment(river, 510, "POTENTIAL", assessment_date="2024-08-01", diameter_or_span=1.2)
    newer = drawing.assessment(river, 1500, "PASSABLE", assessment_date="2025-01-01")
    visit(drawing, river, 1502, channel_width_m=3, outlet_drop_m=0.4)
    older = drawing.assessment(
        river, 2500, "PASSABLE", assessment_date="2001-01-01", assessment_comment="fine"
    )
    visit(drawing, river, 2502, assessment_comment="owner is away")
    repaired = drawing.assessment(river, 3500, assessment_date="2001-01-01")
    done = {"current_pscis_status": "REMEDIATED", "current_barrier_result_code": "PASSABLE"}
    drawing.add(
        "pscis_remediation_svw",
        river,
        3500,
        stream_crossing_id=repaired,
        completion_date="2025-09-01",
        **done,
    )
    visit(drawing, river, 3500, reference="7")
    visit(drawing, river, 4500, reference="7")

    results = drawing.run()
    assert [c.barrier_status for c in results.crossings()] == [
        "POTENTIAL",
        "PASSABLE",
        "BARRIER",
        "PASSABLE",
        "BARRIER",
    ]
    assert {c.pscis_assessment_comment for c in results.crossings()} == {None}
    visits = deciding_visits(drawing.conn, "fresh")
    one = visits[str(same)]
    assert (one["visit_source"], one["visit_count"], one["diameter_m"], one["fix"], one["span_m"]) == (
        "PROVINCE",
        1,
        1.2,
        "OBS",
        12,
    )
    assert (visits[str(newer)]["channel_width_m"], visits[str(newer)]["outlet_drop_m"]) == (3, None)
    assert (visits[str(older)]["visit_source"], visits[str(older)]["visit_count"]) == ("CREW", 2)
    assert "gate code" not in str(visits)
    assert (
        deciding_visits(drawing.conn, "fresh", [str(same)], with_notes=True)[str(same)]["crew_members"]
        == "AB"
    )
    assert set(ids_of(drawing.conn, "fresh", [str(same)])[str(same)]) == {
        site,
        str(culvert + LONG),
        str(culvert),
    }
    with pytest.raises(UsageError, match=r"The id 7 could be \d+ or \d+"):
        crossings_by_id(drawing.conn, "fresh", ["7"])


def test_fixes_and_a_plans_lists_reach_a_crossing_by_any_id_that_it_has_had(drawing):
    river = drawing.river(reach(9000))
    culverts = [drawing.culvert(river, measure) for measure in range(500, 6000, 1000)]
    visit(drawing, river, 500, stream_crossing_id=7001)
    site = visit(drawing, river, 6500)
    visit(drawing, river, 6500, stream_crossing_id=7002)
    for earlier_id in (culverts[0] + LONG, int(site)):
        drawing.add(
            "user_pscis_barrier_status", stream_crossing_id=earlier_id, user_barrier_status="PASSABLE"
        )
    dam = drawing.dam(river, 7500)
    visit(drawing, river, 4500, date="2023-06-01")
    visit(drawing, river, 5500, date="2022-06-01")
    for barrier_id, status, more in [
        (888, "CONFIRMED", {"modelled_crossing_id": culverts[1], "cost": 5e5}),
        (culverts[2] + LONG, "EXCLUDED", {"exclusion_reason": "NO STRUCTURE"}),
        (culverts[3] + LONG, "EXCLUDED", {"exclusion_reason": "NO KEY HABITAT"}),
        (culverts[4] + LONG, "REHABILITATED", {"rehabilitated_date": "2022-01-01"}),
        (culverts[5] + LONG, "REHABILITATED", {"rehabilitated_date": "2022-01-01"}),
        (dam, "CONFIRMED", {}),
        (dam, "REHABILITATED", {}),
        (culverts[3], "EXCLUDED", {"exclusion_reason": "PASSABLE"}),  # a PSCIS id that is not loaded
    ]:
        drawing.add(
            "user_tracked_structures", aggregated_crossings_id=str(barrier_id), tracking_status=status, **more
        )

    assert {at: status for at, (_, status) in statuses(drawing.run()).items()} == {
        **{500: "PASSABLE", 1500: "BARRIER", 2500: "PASSABLE", 3500: "POTENTIAL"},
        **{4500: "BARRIER", 5500: "PASSABLE", 6500: "PASSABLE", 7500: "PASSABLE"},
    }
    tracked = {each.barrier_id: each for each in tracked_structures(drawing.conn, "fresh")}
    assert (tracked["888"].crossing_id, tracked["888"].cost, tracked["888"].is_ruled_out) == (
        str(culverts[1] + LONG),
        5e5,
        False,
    )
    assert (len(tracked), tracked[dam].status, tracked[str(culverts[3])].crossing_id) == (
        7,
        "REHABILITATED",
        None,
    )


def test_visits_with_gps_errors_leave_one_crossing_for_each_site_on_either_side_of_a_border(drawing):
    rng = random.Random(4)
    river = drawing.river(reach(6000), reach(6000, group="UPPR"))
    expected = []
    for number, at in enumerate(range(400, 12_000, 400)):
        culvert = drawing.culvert(river, at) if rng.random() < 0.6 else None
        pscis_id = (
            drawing.assessment(river, at + 4, assessment_date="2019-01-01")
            if rng.random() < 0.4
            else 9000 + number
        )
        for year in range(2020, 2020 + rng.randint(1, 3)):
            result = rng.choice(["BARRIER", "POTENTIAL", "PASSABLE"])
            label = rng.choice(
                [{}, {"reference": culvert or f"site {number}"}, {"stream_crossing_id": pscis_id}]
            )
            visit(
                drawing,
                river,
                at + rng.uniform(-20, 20),
                result,
                f"{year}-07-01",
                offset=rng.uniform(-10, 10),
                **label,
            )
        expected.append(result)
    assert [c.barrier_status for c in drawing.run().crossings()] == expected


def test_a_visit_to_a_mapped_weir_or_an_imported_culvert_makes_no_second_structure(drawing):
    river = drawing.river(reach(3000))
    weir, culvert = drawing.dam(river, 500), drawing.dam(river, 1500, dam_use="culvert")
    dam = drawing.dam(river, 2500)
    visit(drawing, river, 508, "UNKNOWN", crossing_subtype_code="WEIR")
    site = visit(drawing, river, 1508, "PASSABLE", crossing_subtype_code="ROUND")
    road_below = visit(drawing, river, 2485, crossing_subtype_code="ROUND")
    assert list(statuses(drawing.run()).values()) == [
        *((weir, "BARRIER"), (culvert, "PASSABLE")),
        *((road_below, "BARRIER"), (dam, "BARRIER")),
    ]
    assert crossings_by_id(drawing.conn, "fresh", [site]) == {site: culvert}
