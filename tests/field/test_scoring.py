import json
from dataclasses import replace

import pytest

from fishway.field import scoring
from fishway.field.form import read_form
from fishway.field.rates import load_rates
from fishway.field.score_sheet import in_words, scored_rows
from fishway.field.visit import Visit
from support import reference_data, run_script

CULVERT = Visit(5, crossing_type="CBS")


@pytest.mark.parametrize(
    ("field", "values", "points"),
    [
        ("length_m", [None, 14.99, 15, 29.99, 30], [0, 0, 3, 3, 6]),
        ("outlet_drop_m", [None, 0.14, 0.15, 0.29, 0.3], [0, 0, 5, 5, 10]),
        ("culvert_slope_pct", [-2, 0.99, 1, 2.99, 3], [0, 0, 5, 5, 10]),
        ("channel_width_m", [None, 0.899, 0.9, 1.169, 1.17], [0, 0, 3, 3, 6]),
    ],
)
def test_each_factor_steps_at_the_forms_limits(field, values, points):
    assert [scoring.score(replace(CULVERT, diameter_m=0.9, **{field: value})) for value in values] == points


def test_embedment_must_be_both_deep_and_over_a_fifth_of_the_diameter():
    cases = {(True, 0.3, 1.4): 0, (True, 0.3, 1.5): 5, (True, 0.29, 1): 5, (True, None, 1): 5}
    cases |= {(False, 0.5, 1): 10, (None, None, 1): 0}
    for (embedded, depth, diameter), points in cases.items():
        visit = replace(CULVERT, embedded=embedded, embedment_m=depth, diameter_m=diameter)
        assert scoring.score(visit) == points, visit


def test_only_a_closed_bottom_structure_is_judged_by_its_score():
    thirteen = replace(CULVERT, embedded=False, length_m=15)
    fifteen = replace(CULVERT, embedded=False, culvert_slope_pct=1)
    nineteen = replace(thirteen, channel_width_m=2, diameter_m=1)
    twenty = replace(fifteen, culvert_slope_pct=3)
    visits = [thirteen, fifteen, nineteen, twenty]
    visits += [replace(twenty, crossing_type=kind) for kind in ("OBS", "OTHER", None)]
    expected = "PASSABLE POTENTIAL POTENTIAL BARRIER PASSABLE UNKNOWN UNKNOWN"
    assert " ".join(map(scoring.result, visits)) == expected


def test_priority_is_habitat_value_and_one_step_lower_for_a_potential_barrier():
    values = ("HIGH", "Medium", "LOW", None)
    assert [scoring.priority("BARRIER", value) for value in values] == ["HIGH", "MEDIUM", "LOW", None]
    assert [scoring.priority("POTENTIAL", value) for value in values] == ["MEDIUM", "LOW", "LOW", None]
    assert scoring.priority("PASSABLE", "HIGH") is None


def test_a_row_where_the_form_disagrees_is_called_out():
    wrong = replace(CULVERT, embedded=False, outlet_drop_m=0.4, form_score=10, form_result="PASSABLE")
    right = replace(wrong, row=6, form_score=20, form_result="BARRIER")
    rows = scored_rows([wrong, right], load_rates())
    assert [(row["result"], len(row["disagreements"])) for row in rows] == [("BARRIER", 2), ("BARRIER", 0)]
    text = in_words(rows, "crew.xlsx")
    assert "Row 5 disagrees: the form says PASSABLE, but its measurements give BARRIER." in text
    assert "Row 6" not in text


def test_all_220_real_rows_get_their_stored_scores_and_results():
    paths = [reference_data("field", f"phase{number}_2021.xlsx") for number in (1, 2)]
    visits = [visit for path in paths for visit in read_form(path).visits]
    assert len(visits) == 220
    stored = [(visit.form_score, visit.form_result) for visit in visits]
    assert [(scoring.score(visit), scoring.result(visit)) for visit in visits] == stored


def test_the_script_needs_no_database_and_prints_json(tmp_path):
    path = tmp_path / "visits.csv"
    path.write_text(
        "date,crossing_type,diameter_m,length_m,embedded,embedment_m,outlet_drop_m,culvert_slope_pct,"
        "channel_width_m,fill_depth_m\n2025-08-01,CBS,1,31,No,,0.2,0,3.9,4\n"
    )
    result = run_script("assessments_score.py", path, "--json", FISHWAY_HOME=tmp_path / "home")
    (row,) = json.loads(result.stdout)
    assert [row[key] for key in ("row", "score", "result", "fix", "span_m")] == [2, 27, "BARRIER", "OBS", 18]
    assert result.stderr == "" and not (tmp_path / "home").exists()
