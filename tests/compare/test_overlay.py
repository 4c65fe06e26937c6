import random
from itertools import pairwise

import pytest

from fishway.compare.agreement import agreement_under, compare_segments
from fishway.compare.differences import differences
from fishway.compare.disagreements import disagreeing_reaches
from fishway.compare.rollup import totals
from fishway.compare.sides import Segments
from fishway.compare.taxonomy import load_taxonomy
from fishway.errors import UsageError

SPAWN, ACCESS, BLOCKED = (1, "SPAWN;NONE", 1), (1, "ACCESS;NONE", 0), (0, "", 0)


def side(*rows, species="bt"):
    return Segments(
        [f"{prefix}_{species}" for prefix in ("access", "mapping_code", "spawning")], list(rows), ""
    )


def compare(model, reference, wsg="LOWR"):
    return {row.habitat_type: row for row in compare_segments(wsg, model, reference)}


def test_the_same_codes_on_different_segments_agree_everywhere():
    model = side((1, 0, 400, SPAWN), (1, 400, 1000, SPAWN))
    reference = side((1, 700, 1000, SPAWN), (1, 0, 700, SPAWN))
    assert {(row.diff_pct, row.agreement_pct) for row in compare(model, reference).values()} == {(0, 100)}


def test_one_long_wrong_segment_outweighs_many_short_right_ones():
    short = [(1, metre, metre + 1, ACCESS) for metre in range(100)]
    rows = compare(side(*short, (1, 100, 1000, ACCESS)), side(*short, (1, 100, 1000, BLOCKED)))
    assert rows["mapping_code"].agreement_pct == 10
    assert rows["accessible"][3:6] == (1.0, 0.1, 900)


@pytest.mark.parametrize("swap", [False, True])
def test_length_on_one_side_only_counts_against_agreement_even_where_it_has_no_code(swap):
    sides = [side((1, 0, 750, SPAWN)), side((1, 0, 750, SPAWN), (2, 0, 250, BLOCKED))]
    assert compare(*sides[:: -1 if swap else 1])["mapping_code"].agreement_pct == 75


def test_millimetres_between_neighbouring_features_are_not_a_difference():
    model = side((1, 0, 500.002, SPAWN), (1, 500, 900, BLOCKED))
    reference = side((1, 0, 499.998, SPAWN), (1, 500.001, 900.002, BLOCKED))
    assert compare(model, reference)["mapping_code"].agreement_pct == 100


def test_one_wrong_metre_in_a_large_group_is_under_100():
    model = side((1, 0, 1e7, SPAWN))
    rows = compare_segments("LOWR", model, side((1, 0, 1, ACCESS), (1, 1, 1e7, SPAWN)))
    under = {row.habitat_type: row.agreement_pct for row in agreement_under(rows, 100)}
    assert under == {"spawning": 99.999, "mapping_code": 99.999}


def test_habitat_that_disagrees_fails_though_nearly_all_mapping_codes_agree():
    model = side((1, 0, 1000, SPAWN), (2, 0, 1e6, ACCESS))
    reference = side((1, 0, 260, SPAWN), (1, 260, 1000, ACCESS), (2, 0, 1e6, ACCESS))
    (row,) = agreement_under(compare_segments("LOWR", model, reference), 99)
    assert (row.habitat_type, row.agreement_pct) == ("spawning", 26)


def test_codes_that_deny_habitat_and_habitat_of_an_absent_species_are_not_habitat():
    codes = [(1, "", -1), (1, "", -4), (-9, "", 3), (2, "", 3)]
    model = side(*[(line, 0, 1000, code) for line, code in enumerate(codes)])
    rows = compare(model, model)
    assert (rows["accessible"].model_km, rows["spawning"].model_km) == (3, 1)


def test_habitat_that_only_the_model_has_has_no_percentage_and_is_unexplained():
    row = compare(side((1, 0, 100, SPAWN)), side((1, 0, 100, ACCESS)))["spawning"]
    assert (row.model_km, row.reference_km, row.diff_pct) == (0.1, 0, None)
    assert load_taxonomy().label(row, "bcfishpass", "bcfishpass") == "UNEXPLAINED"


def test_a_species_that_one_side_lacks_is_listed_but_not_compared():
    rows = compare_segments("LOWR", side((1, 0, 100, SPAWN)), side((1, 0, 100, SPAWN), species="gr"))
    assert {(row.species, row.model_km, row.reference_km) for row in rows} == {
        ("bt", 0.1, None),
        ("gr", None, 0.1),
    }
    assert {load_taxonomy().label(row, "default", "bcfishpass") for row in rows} == {"NOT_COMPARED"}


@pytest.mark.parametrize("seed", range(20))
def test_agreement_and_reaches_equal_a_count_metre_by_metre(seed):
    rng = random.Random(seed)

    def drawn():
        rows = []
        for line in range(4):
            cuts = sorted(rng.sample(range(60), 8))
            spans = pairwise(cuts)
            rows += [
                (line, *span, rng.choice([SPAWN, ACCESS, BLOCKED])) for span in spans if rng.random() < 0.8
            ]
        rng.shuffle(rows)
        return side(*rows), {(line, m): codes for line, start, end, codes in rows for m in range(start, end)}

    (model, ours), (reference, theirs) = drawn(), drawn()
    metres = ours.keys() | theirs.keys()
    wrong = {metre for metre in metres if ours.get(metre) != theirs.get(metre)}
    row = compare(model, reference)["mapping_code"]
    assert row.agreement_pct == pytest.approx(100 - 100 * len(wrong) / len(metres), abs=0.001)
    reaches = disagreeing_reaches("LOWR", differences(model, reference))
    assert sorted((r.blue_line_key, m) for r in reaches for m in range(r[2], r[3])) == sorted(wrong)


def test_neighbouring_pieces_that_differ_in_one_way_are_one_reach():
    model = side((1, 0, 100, SPAWN), (1, 100, 300, SPAWN))
    reaches = disagreeing_reaches("LOWR", differences(model, side((1, 0, 50, SPAWN), (1, 50, 250, ACCESS))))
    assert [reach[2:] for reach in reaches] == [
        (50, 250, "bt", "mapping_code;spawning", "SPAWN;NONE", "ACCESS;NONE", None),
        (250, 300, "bt", "accessible;mapping_code;spawning", "SPAWN;NONE", None, None),
    ]


def test_totals_weigh_groups_by_length():
    large, small = side((1, 0, 9000, SPAWN)), side((2, 0, 1000, SPAWN))
    rows = compare_segments("LOWR", large, large) + compare_segments(
        "UPPR", small, side((2, 0, 1000, ACCESS))
    )
    assert [row[2:6] + row[8:9] for row in totals(rows)] == [
        ("accessible", 10, 10, 0, 100),
        ("spawning", 10, 9, 11.111, 90),
        ("mapping_code", 10, 10, 0, 90),
    ]


TAXONOMY = """
tolerance_pct: 2
differences:
  - {label: BEAVERS, cause: Ponds., groups: lowr, species: [BT], habitat_types: Spawning, diff_pct_max: 50}
"""


@pytest.mark.parametrize(
    ("wsg", "spawning", "label"),
    [
        ("LOWR", (0, 1010), "WITHIN_TOLERANCE"),
        ("LOWR", (0, 1400), "BEAVERS"),
        ("LOWR", (0, 1600), "UNEXPLAINED"),
        ("UPPR", (0, 1400), "UNEXPLAINED"),
        ("UPPR", (500, 1500), "UNEXPLAINED"),
    ],
)
def test_the_taxonomy_labels_only_what_it_describes(tmp_path, wsg, spawning, label):
    (tmp_path / "known.yaml").write_text(TAXONOMY)
    row = compare(side((1, *spawning, SPAWN)), side((1, 0, 1000, SPAWN)), wsg)["spawning"]
    assert load_taxonomy(tmp_path / "known.yaml").label(row, "bcfishpass", "bcfishpass") == label


def test_a_misspelt_taxonomy_key_is_named_instead_of_matching_everything(tmp_path):
    (tmp_path / "known.yaml").write_text(TAXONOMY.replace("groups", "gruops"))
    with pytest.raises(UsageError, match=r"differences\.0\.gruops"):
        load_taxonomy(tmp_path / "known.yaml")
