import json
import math
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from fishway import cli
from fishway.errors import UsageError
from fishway.plan import arguments, user_sheets
from fishway.plan.estimates import Estimate, read_estimates
from fishway.plan.optimize.barrier_table import read_barrier_table
from fishway.plan.optimize.solver import best_plan

OPTIPASS = Path(__file__).with_name("optipass.csv")
HEADER = "id,downstream_id,cost,habitat,passability\n"


@pytest.fixture(autouse=True)
def _no_database(monkeypatch):
    """A script that wanted a database would fail on this."""
    monkeypatch.setenv("DATABASE_URL", "not a URL")


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "barriers.csv").write_text(text, encoding="utf-8")
        return tmp_path / "barriers.csv"

    return save


def test_the_script_solves_a_table_with_no_database_and_plots_it(script, tmp_path):
    options = ["--table", OPTIPASS, "--budget", "400", "--json", "--plot", tmp_path / "curve.svg"]
    result = json.loads(script("barriers_optimize.py", *options))
    assert (result["repair"], result["cost"], result["habitat"], result["gap_pct"]) == (
        ["A", "B"],
        370,
        5.285,
        0,
    )
    assert result["habitat_before"] == 1.238
    assert "Working down the ranking" in (tmp_path / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "-5"], "is not between 0 and"),
        (["--budget", "5", "--wsgs", "ABCD"], "--wsgs is for the model"),
    ],
)
def test_the_script_refuses_bad_options(script, capsys, options, message):
    with pytest.raises(UsageError, match=message) as refusal:
        script("barriers_optimize.py", "--table", OPTIPASS, *options)
    assert (refusal.value.exit_status, capsys.readouterr().out) == (2, "")


def test_the_script_names_the_kinds_of_picture_that_it_can_draw(script, capsys):
    with pytest.raises(SystemExit) as refusal:
        script("barriers_optimize.py", "--table", OPTIPASS, "--budget=5", "--plot=curve.gif")
    printed = capsys.readouterr()
    assert (refusal.value.code, printed.out) == (2, "") and ".png, .svg, .pdf" in printed.err


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_plan(saved):
    table = """Barriers of the example;;;;

Passability;ID;Downstream ID;Cost;Habitat
10%;6;4.0;50 $;0,5
0,2;5;4.0;$100;1,2
0,5;4;1.0;NA;1,7
0,3;3;2.0;70;4,3
0;2;1.0;120;0,9
0,4;1;;250;2,1
;;;;
"""
    plan = best_plan(read_barrier_table(saved(table)), 500)
    assert (plan.repair, plan.habitat) == (["6", "3", "2", "1"], pytest.approx(8.52))


def test_a_table_may_have_several_targets_with_passabilities_of_their_own(saved):
    table = "id,downstream_id,cost,habitat_CO,habitat_bt,passability,passability_bt\nA,,1,2,4,0.5,0.25\n"
    problem = read_barrier_table(saved(table)).weighted(user_sheets.weights("CO = 3"))
    assert best_plan(problem, 0).habitat == 3 * 2 * 0.5 + 4 * 0.25
    with pytest.raises(UsageError, match="no st to weight"):
        problem.weighted({"st": 1})


def test_every_fault_of_a_table_is_named_with_its_line(saved):
    rows = ["A,,1,1,0", "A,,1,1,0", "B,Z,1,1,0", "C,D,1,1,0", "D,C,-1,,50", ",A,1,1,0", "E,E,x,1,0"]
    with pytest.raises(UsageError) as error:
        read_barrier_table(saved(HEADER + "\n".join(rows)))
    for fault in [
        'line 3: id "A" is on line 2 too',
        'line 4: downstream_id "Z" is not an id',
        'line 5: going downstream from "C" leads round in a circle',
        'line 6: cost "-1" is not between 0 and',
        "line 6: habitat is blank",
        'line 6: passability "50" is not between 0 and 1',
        "line 7: the id is blank",
        'line 8: cost "x" is not a number',
        'line 8: going downstream from "E"',
    ]:
        assert fault in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "lists no barriers"),
        ("id,downstream_id,cost,habitat\nA,,1,1\n", "has no column passability"),
        (HEADER[:-1] + ",passability_co\nA,,1,1,0,1\n", "no column habitat_co, to go with passability_co"),
        (HEADER[:-1] + ",habitat_co\nA,,1,1,0,1\n", "has habitat and habitat_co"),
        (HEADER[:-1] + ",nproj\nA,,1,1,0,2\n", "line 2: nproj is 2"),
        (HEADER[:-1] + ",postpass\nA,,1,1,0.5,0.2\n", "line 2: postpass is under passability"),
        (HEADER[:-1] + ",focus\nA,,1,1,0,0\n", "line 2: focus is not 1"),
        (HEADER + "".join(f"{n},,1,1,0\n" for n in range(50_001)), "limit of 50,000 barriers"),
    ],
    ids=["empty", "column", "stray", "both", "projects", "worse", "focus", "long"],
)
def test_a_table_that_cannot_be_used_is_refused(saved, text, message):
    with pytest.raises(UsageError, match=message):
        read_barrier_table(saved(text))


def test_costs_come_from_a_workbook_where_a_blank_cost_rules_a_barrier_out(tmp_path, cfg):
    book = openpyxl.Workbook()
    for row in [["Estimates"], ["Crossing ID", "Cost", "Passability"], [12, "$1,250,000", 0.5], ["AB-1"]]:
        book.active.append(row)
    book.save(tmp_path / "costs.xlsx")
    estimates = read_estimates(tmp_path / "costs.xlsx", cfg)
    assert estimates["12"] == Estimate(1_250_000, 0.5)
    assert math.isnan(estimates["AB-1"].cost) and estimates["AB-1"].passability is None


def test_every_column_and_tab_of_costs_that_is_not_read_is_named(tmp_path, cfg, caplog):
    book, path = openpyxl.Workbook(), tmp_path / "costs.xlsx"
    for row in [["id", "cost", "NPROJ", "passability_notes"], [12, 500, 1, "perched"], [13, 0, 0]]:
        book.active.append(row)
    book.create_sheet("Rates").append(["bridge", 30_000])
    book.save(path)
    estimates = read_estimates(path, cfg)
    assert estimates["12"] == Estimate(500, None) and math.isnan(estimates["13"].cost)
    assert "not used: passability_notes" in caplog.text and "Tabs that are not: Rates" in caplog.text
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(UsageError, match="more than one tab"):
        read_estimates(path, cfg)


@pytest.mark.parametrize(
    ("headings", "message"),
    [
        ("estimated_cost,passability", "has estimated_cost but no column cost"),
        ("cost,passability_cohoe", "Did you mean coho"),
        ("cost,pass", "has pass but no column passability"),
        ("cost,POSTPASS", "a repair passes every fish"),
        ("passability_co,passability_coho", "are for the same fish, and differ"),
    ],
)
def test_costs_under_a_heading_that_is_not_understood_are_refused(saved, cfg, headings, message):
    with pytest.raises(UsageError, match=message):
        read_estimates(saved(f"id,{headings}\n12,1,0.5\n"), cfg)


@pytest.mark.parametrize(
    "headings",
    [
        "BARID REGION FOCUS DSID USHAB PREPASS NPROJ ACTION COST POSTPASS",
        "ID REG FOCUS DSID HAB_T1 PRE_T1 NPROJ ACTION COST POST_T1",
        "BARID REGION FOCUS DSID USHAB1 PREPASS1 NPROJ ACTION COST POSTPASS1",
    ],
)
def test_an_optipass_file_is_read_as_it_is_with_its_partial_repairs(saved, headings):
    rows = ["A Up 1 NA 4 0.5 0 0 0 0", "B Up 1 A 8 0.25 1 0 10 0.75", "C Up 1 B 16 0 1 0 10 1"]
    problem = read_barrier_table(saved("\n".join([headings, *rows]).replace(" ", "\t")))
    plans = [best_plan(problem, budget) for budget in (0, 10, 20)]
    assert [plan.repair for plan in plans[::2]] == [[], ["B", "C"]]
    assert [plan.habitat for plan in plans] == pytest.approx([2 + 1, 2 + 3, 2 + 3 + 6])


def test_an_amount_with_one_comma_missing_is_refused():
    with pytest.raises(UsageError, match="could be 2000000 or 2000"):
        user_sheets.amount("2000,000", "--budget")


def test_a_tilde_is_the_home_folder_or_else_part_of_the_name(monkeypatch):
    monkeypatch.setenv("HOME", "/home/crew")
    assert [str(cli.path(text)) for text in ("~/a.csv", "~a.csv")] == ["/home/crew/a.csv", "~a.csv"]


def test_amounts_weights_and_places_are_read_as_people_type_them():
    amounts = [user_sheets.amount(text, "budget") for text in ("$250,000", "250 000", "2.5e5", "250000.0")]
    assert np.array_equal(amounts, [250_000] * 4)
    assert arguments.places("-126.5, 54.4; 12,3a-4 ;7:80") == ["-126.5, 54.4", "12", "3a-4", "7:80"]
    assert arguments.places("2.5,41;147.1 -42;(12, 48.25);12,13") == [
        "2.5,41",
        "147.1 -42",
        "(12, 48.25)",
        "12",
        "13",
    ]
    assert [user_sheets.amount("80%", "it", most) for most in (1, 100)] == [0.8, 80]
    for text in ("co", "co=1,CO=2", "co=-1", "co=nan"):
        with pytest.raises(UsageError):
            user_sheets.weights(text)
