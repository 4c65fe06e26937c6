"""A change report gives each changed reach one cause, and owns up to what it cannot explain."""

import random

import numpy as np
import pyogrio
import pytest

from fishway import db
from fishway.compare import ComparisonError
from fishway.compare.changes.finding import find_changes
from fishway.compare.changes.kept_run import take_snapshot
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan.ranking import rank_barriers
from fishway.report.changes import as_files, as_text
from fishway.sources.load import load_sources
from random_edits import Edits
from support import scratch_database

BEFORE = "schema:before"
NAME = "<b>Stray</b> | [row](x)"
FORM = (
    "Date of Assessment,PSCIS Crossing ID,Crossing Type,Diameter or Span (meters),Length or Width (meters),"
    "Continuous Embeddedment? Yes/No,Average Depth Embededdment (meters),Outlet Drop (meters),"
    "Culvert Slope (%),Downstream Channel Width (meters)"
)


def load(conn, folder, table, text):
    (folder / f"{table}.csv").write_text(text)
    load_sources(conn, [folder / f"{table}.csv"])


def best_culvert(ranking):
    """The row of the assessed barrier that opens most habitat."""
    is_first = (ranking.crossing_source == "PSCIS") & (ranking.barriers_anthropogenic_dnstr_count == 0)
    return ranking[is_first].sort_values("gain_km").iloc[-1]


def mark_passable(conn, folder, culvert):
    text = f"stream_crossing_id,user_barrier_status\n{culvert.aggregated_crossings_id},PASSABLE\n"
    load(conn, folder, "user_pscis_barrier_status", text)


def report_a_bridge(conn, folder, culvert):
    load(
        conn,
        folder,
        "crew",
        f"{FORM}\n2026-08-14,{culvert.aggregated_crossings_id},Open Bottom Structure,8,5,,,,,3\n",
    )


def add_a_stray_barrier(conn, folder, culvert):
    """At the foot of the largest tributary of coho that has nothing to do with the culvert."""
    [(line, measure)] = conn.execute(
        "SELECT blue_line_key, round(upstream_route_measure) FROM fresh.streams_vw WHERE spawning_co > 0"
        " AND NOT wscode @> (SELECT wscode FROM fresh.crossings_vw WHERE aggregated_crossings_id = %s)"
        " AND blue_line_key NOT IN (SELECT blue_line_key FROM fresh.wsg_drainage)"
        " AND NOT coalesce(%s = ANY (string_to_array(crossings_dnstr, ';')), false)"
        " ORDER BY stream_magnitude DESC, 1, 2 LIMIT 1",
        [culvert.aggregated_crossings_id] * 2,
    )
    text = f"barrier_type,barrier_name,blue_line_key,downstream_route_measure\nMISC,{NAME},{line},{measure}\n"
    load(conn, folder, "user_barriers_definite", text)


def km_by_species(conn, schema, cfg):
    sums = ", ".join(f"sum(length_metre * (access_{code} > 0)::int) / 1000" for code in cfg.habitat_species)
    return np.array(conn.execute(f"SELECT {sums} FROM {schema}.streams_vw").fetchone())


@pytest.fixture(scope="module")
def edited(modelled_url, tmp_path_factory):
    """The basin after two edits, with a snapshot from before them, and the ranking then."""
    cfg, folder = load_config(), tmp_path_factory.mktemp("edits")
    with scratch_database(modelled_url) as url, db.connect(url) as conn:
        conn.execute("DELETE FROM cabd.dams")  # or every culvert would be behind one
        dispatch(url, cfg, ["all"], jobs=1)
        take_snapshot(conn, cfg, "Before")
        ranking = rank_barriers(conn, cfg)
        report_a_bridge(conn, folder, best_culvert(ranking))
        add_a_stray_barrier(conn, folder, best_culvert(ranking))
        dispatch(url, cfg, ["all"], jobs=1)
        yield conn, ranking, find_changes(conn, cfg, BEFORE, for_a_map=True)


def test_on_cascade_a_fixed_culvert_and_a_stray_barrier_each_have_the_km_of_that_edit_alone(
    reference_url, new_database, tmp_path
):
    cfg, url = load_config(), new_database(reference_url("cascade"))
    with db.connect(url) as conn:
        take_snapshot(conn, cfg, "before")
        culvert = best_culvert(rank_barriers(conn, cfg))
        mark_passable(conn, tmp_path, culvert)
        add_a_stray_barrier(conn, tmp_path, culvert)
        dispatch(url, cfg, ["all"], jobs=1)
        both = find_changes(conn, cfg, BEFORE).as_json()
        load(conn, tmp_path, "user_pscis_barrier_status", "stream_crossing_id,user_barrier_status\n")
        dispatch(url, cfg, ["all"], jobs=1)
        barrier, fixed = sorted(both["causes"], key=lambda cause: cause["km"])
        alone = find_changes(conn, cfg, BEFORE, [barrier["watershed_group_code"]]).as_json()
        lost_km = km_by_species(conn, "fresh", cfg) - km_by_species(conn, "before", cfg)
    assert (fixed["id"], fixed["km"]) == (
        culvert.aggregated_crossings_id,
        pytest.approx(culvert.gain_km, abs=0.001),
    )
    assert [barrier] == alone["causes"] and both["unexplained"] == {}
    assert [each["accessible_km"] for each in alone["net"].values()] == pytest.approx(lost_km, abs=0.001)
    assert fixed["rows"] == ["user_pscis_barrier_status.csv, line 2"]
    assert barrier["rows"] == ["user_barriers_definite.csv, line 2"]


def test_the_moves_in_rank_are_those_between_the_two_rankings(edited):
    conn, ranking, changes = edited
    was, now = (
        dict(zip(frame.aggregated_crossings_id, frame.rank_combined, strict=True))
        for frame in (ranking, rank_barriers(conn, load_config()))
    )
    moved = {each: (was.get(each), now.get(each)) for each in {*was, *now} if was.get(each) != now.get(each)}
    assert {move.id: move[1:3] for move in changes.rank_moves} == moved != {}


def test_every_format_names_both_causes_and_keeps_a_users_text_as_text(edited, tmp_path):
    _, _, changes = edited
    assert [cause.reason.kind for cause in sorted(changes.causes, key=lambda cause: cause.km)] == [
        "added",
        "status",
    ]
    for name in ("report.html", "report.md", "report.gpkg"):
        as_files.write_report(changes, tmp_path / name)
    page, markdown = ((tmp_path / name).read_text() for name in ("report.html", "report.md"))
    assert "&lt;b&gt;Stray" in page and "<b>" not in page and "Access or habitat lost" in page
    assert r"\<b\>Stray\</b\> \| \[row\](x)" in markdown and "user_barriers_definite.csv, line 2" in markdown
    assert "crew.csv, line 2" in markdown
    reaches = pyogrio.read_dataframe(tmp_path / "report.gpkg", "changed_reaches")
    stretches = reaches.drop_duplicates(["cause", "blue_line_key", "downstream_route_measure"])
    drawn_km = (stretches.length.groupby(stretches.cause).sum() / 1000).tolist()
    assert drawn_km == pytest.approx([cause.size_km for cause in changes.causes], rel=0.01)
    assert len(pyogrio.read_dataframe(tmp_path / "report.gpkg", "causes")) == 2

    (tmp_path / "report.md").write_text("my notes")
    for name, complaint in (("report.md", "REPLACE=all"), ("report.pdf", "end it in")):
        with pytest.raises(UsageError, match=complaint):
            as_files.check_destination(tmp_path / name, replace=False)
    crowded = type(changes)(**vars(changes) | {"causes": changes.causes * 50})
    lines = as_text.screen(crowded).splitlines()
    assert len(lines) <= as_text.SCREEN_LINES and any("smaller causes" in line for line in lines)


def test_a_result_that_was_edited_by_hand_is_unexplained_even_beside_real_causes(edited):
    conn, _, changes = edited
    cfg, touched, km = load_config(), list({reach.blue_line_key for reach in changes.reaches}), []
    take_snapshot(conn, cfg, "by_hand")
    conn.execute("TRUNCATE by_hand.streams_vw, by_hand.barriers")
    for table in ("streams_vw", "barriers"):
        conn.execute(f"INSERT INTO by_hand.{table} SELECT * FROM before.{table}")
    for column in ("access_bt", "spawning_bt", "rearing_bt"):
        [(line, metres)] = conn.execute(
            f"UPDATE by_hand.streams_vw SET {column} = 0 WHERE segmented_stream_id ="
            f" (SELECT min(segmented_stream_id) FROM by_hand.streams_vw WHERE {column} = 1"
            " AND blue_line_key <> ALL (%s) AND stream_order < 3) RETURNING blue_line_key, length_metre",
            [touched],
        )
        touched.append(line)
        km.append(metres / 1000)
    found = find_changes(conn, cfg, "schema:by_hand", species=["bull trout"])
    assert list(found.unexplained.by_species["bt"][:3]) == pytest.approx(km)
    assert "Unexplained: +" in as_text.screen(found)


def test_a_bare_copy_of_the_streams_gives_the_same_causes(edited):
    conn, _, changes = edited
    conn.execute("CREATE SCHEMA bare; CREATE TABLE bare.streams_vw AS SELECT * FROM before.streams_vw")
    found = find_changes(conn, load_config(), "schema:bare")
    assert [(cause.reason.id, cause.km, cause.rows) for cause in found.causes] == [
        (cause.reason.id, pytest.approx(cause.km), cause.rows) for cause in changes.causes
    ]
    assert found.rank_moves is None and "make snapshot" in found.notes[0]


def test_a_snapshot_takes_no_other_schemas_place_and_a_bad_reference_is_named(edited, basin):
    conn, cfg = edited[0], load_config()
    for name, complaint in [
        *((name, "another use") for name in ("fresh", "bcfishpass", "public")),
        *((name, "cannot name") for name in ("", "x; DROP SCHEMA fresh", "2026", "fishway_reference")),
    ]:
        with pytest.raises(UsageError, match=complaint):
            take_snapshot(conn, cfg, name, replace=True)
    with pytest.raises(UsageError, match="already a snapshot"):
        take_snapshot(conn, cfg, "before")
    take_snapshot(conn, cfg, "dry", dry_run=True)
    for name, complaint in [
        ("schema:dry", "make snapshot"),
        ("bcfishpass", "make compare"),
        ("bundle:default", "make dispatch"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            find_changes(conn, cfg, name)
    take_snapshot(conn, cfg, "part", [basin.headwater.lower()])
    with pytest.raises(ComparisonError, match="no segments in"):
        find_changes(conn, cfg, "schema:part", [basin.dam_group])


def test_after_random_edits_the_causes_add_up_and_nothing_is_unexplained(
    basin, modelled_url, new_database, tmp_path
):
    cfg, url, chance = load_config(), new_database(modelled_url), random.Random(16)
    kinds, seen = chance.sample(Edits.KINDS, len(Edits.KINDS)), set()
    with db.connect(url) as conn:
        edits = Edits(conn, chance, tmp_path)
        for some in (kinds[start::2] for start in range(2)):
            take_snapshot(conn, cfg, "before", replace=True)
            for kind in some:
                getattr(edits, kind)()
            dispatch(url, cfg, ["all"], jobs=1)
            changes = find_changes(conn, cfg, BEFORE)
            assert changes.is_all_explained, (some, as_text.screen(changes))
            explained = [
                sum(cause.by_species.get(code, np.zeros(4))[0] for cause in changes.causes)
                for code in changes.species
            ]
            net = km_by_species(conn, "fresh", cfg) - km_by_species(conn, "before", cfg)
            assert explained == pytest.approx(net, abs=0.001)
            seen |= {cause.reason.kind for cause in changes.causes}

        dispatch(url, load_config("default"), [basin.headwater], jobs=1)
        wider = find_changes(conn, load_config("default"), "bundle:standard")
    assert len(seen) >= 8, seen
    assert wider.is_all_explained and wider.causes[0].reason.kind in ("rules", "thresholds")
