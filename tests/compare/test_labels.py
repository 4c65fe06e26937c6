"""A difference from bcfishpass is put down to a correction only on evidence."""

import pyogrio
import pytest

from fishway import db
from fishway.compare import replay
from fishway.compare.agreement import agreement_under
from fishway.compare.differences import differences, with_corrections
from fishway.compare.groups import compare_groups
from fishway.compare.sides import Segments
from fishway.compare.snapshot import load_reference
from fishway.compare.step import comparison_step
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from support import reference_data, scratch_database

EXACT = "schema:exact"


@pytest.fixture(autouse=True)
def _logs(tmp_path, monkeypatch):
    monkeypatch.setenv("LOG_DIR", str(tmp_path))


@pytest.fixture(scope="module")
def url(basin, modelled_url, tmp_path_factory):
    """The basin with its dam updated to passable, which only `standard` heeds, modelled by both bundles."""
    with scratch_database(modelled_url) as url, db.connect(url) as conn:
        dams = conn.execute(
            "SELECT dam_id FROM fresh.crossings WHERE dam_id IS NOT NULL AND watershed_group_code = %s",
            [basin.dam_group],
        )
        updates = tmp_path_factory.mktemp("fixes") / "cabd_passability_status_updates.csv"
        updates.write_text("cabd_id,passability_status_code\n" + "".join(f"{dam},3\n" for (dam,) in dams))
        load_sources(conn, [updates])
        for cfg in (load_config(), load_config("bcfishpass", "exact")):
            dispatch(url, cfg, [basin.headwater], jobs=1)
        yield url


def compared(conn, wsg, **options):
    return {row[1:3]: row for row in compare_groups(conn, load_config(), [wsg], EXACT, **options).rows}


def test_a_correction_in_a_group_below_is_named_in_the_table_the_rollup_and_the_layer(basin, url, tmp_path):
    with db.connect(url) as conn:
        rows = compared(conn, basin.headwater, gpkg=tmp_path / "reaches.gpkg")
    codes = rows["bt", "mapping_code"]
    assert "DAM_FIXES" in codes.label.split(";") and codes.agreement_pct < 90
    assert codes.corrected_km == pytest.approx(codes.compared_km - codes.agreeing_km, abs=0.002)
    assert rows["bt", "accessible"].label == "WITHIN_TOLERANCE"
    assert agreement_under(rows.values(), 100) == []
    assert "**DAM_FIXES**: Added dams" in (tmp_path / "compare/fresh/schema:exact-rollup.md").read_text()
    assert pyogrio.read_dataframe(tmp_path / "reaches.gpkg").corrections.notna().all()


@pytest.mark.parametrize("side", ["fresh", "exact"])
def test_a_wrong_value_on_either_side_cannot_hide_behind_a_correction(basin, url, side):
    with db.connect(url) as conn, conn.transaction(force_rollback=True):
        conn.execute("SET LOCAL fishway.writing = on")
        conn.execute(
            f"UPDATE {side}.segment_outcomes SET mapping_code_bt = 'REAR;REMEDIATED'"
            " WHERE starts_with(mapping_code_bt, 'SPAWN')"
        )
        rows = compared(conn, basin.headwater)
        is_kept = comparison_step(conn, load_config(), EXACT).is_current(conn, basin.headwater)
    codes = rows["bt", "mapping_code"]
    assert (codes.label, "DAM_FIXES" in codes.corrections) == ("UNEXPLAINED", True)
    assert agreement_under(rows.values(), 99) == [codes]
    assert is_kept == (side == "exact")  # a model that its sources do not give is compared again


def test_nothing_is_modelled_again_when_the_sides_agree_or_the_reference_has_no_defects(
    basin, url, monkeypatch
):
    monkeypatch.setattr(replay, "Replay", lambda *_: pytest.fail("modelled again"))
    with db.connect(url) as conn, conn.transaction(force_rollback=True):
        conn.execute("CREATE SCHEMA saved; CREATE TABLE saved.streams_vw AS SELECT * FROM exact.streams_vw")
        rows = compare_groups(conn, load_config(), [basin.headwater], "schema:saved").rows
        assert "UNEXPLAINED" in {row.label for row in rows}
        conn.execute("CREATE SCHEMA fishway_reference")
        conn.execute("CREATE TABLE fishway_reference.streams_vw AS SELECT * FROM fresh.streams_vw")
        rows = compare_groups(conn, load_config(), [basin.headwater]).rows
        assert {row.label for row in rows} == {"WITHIN_TOLERANCE"}


def test_corrections_that_act_only_together_are_named_and_an_idle_one_is_not():
    def side(access):
        return Segments(["access_bt"], [(1, 0.0, 100.0, (access,))], "")

    def closed_by_both(variants, _lines):
        return (side(0 if {"A", "B"} <= defects else 1) for defects in [set(), *variants])

    (found,), _ = with_corrections(differences(side(1), side(0)), ["A", "B", "IDLE"], closed_by_both)
    assert found.corrections == {"access_bt": {"A", "B"}}


@pytest.mark.parametrize(("name", "wsgs"), [("bulkley", ["BULK"]), ("cascade", ["TRIB", "UPPR"])])
def test_every_difference_from_bcfishpass_is_that_of_a_correction(
    name, wsgs, reference_url, new_database, caplog
):
    """Of cascade, two groups that depend on others below them."""
    with db.connect(new_database(reference_url(name))) as conn:
        caplog.clear()
        load_reference(conn, reference_data(name, "expected"), wsgs)
        result = compare_groups(conn, load_config(), wsgs)
    assert not result.errors and "left out" not in caplog.text
    assert {row.net_agreement_pct for row in result.rows if row.label != "NOT_COMPARED"} == {100}
    assert any("RESIDENT_BARRIERS" in row.label for row in result.rows)
