import re

import pytest

from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.plan.explain import GroupReasons, explain


def a_segment(conn, condition, *columns):
    row = conn.execute(
        f"SELECT {', '.join(['segmented_stream_id', *columns])} FROM fresh.streams_vw"
        f" WHERE {condition} ORDER BY 1"
    ).fetchone()
    assert row, f"the basin has no segment where {condition}"
    return row


def test_a_closed_reach_names_its_barrier_and_that_barriers_group(model, cfg):
    segment, barrier = a_segment(model, "access_bt = 0", "barriers_bt_dnstr")
    name, wsg = model.execute(
        "SELECT barrier_id, watershed_group_code FROM fresh.barriers WHERE barrier_id LIKE %s",
        [f"%:{barrier}"],
    ).fetchone()
    text = explain(model, cfg, segment, ["bull trout"])
    assert "Access: closed (access_bt = 0)" in text and re.search(rf"Closed by {name} \(.*\) in {wsg},", text)


def test_an_open_reach_names_the_observations_that_lifted_a_barrier_below(model, cfg):
    segment, barrier, lifted = model.execute(
        "SELECT segmented_stream_id, barrier_id, attributes #> '{lifted,bt}' FROM fresh.barriers b"
        " JOIN fresh.streams_vw s USING (blue_line_key)"
        " WHERE attributes #>> '{lifted,bt,reason}' = 'observations'"
        " AND s.downstream_route_measure > b.downstream_route_measure AND access_bt > 0 ORDER BY 1, 2"
    ).fetchone()
    (line,) = [line for line in explain(model, cfg, segment, ["bt"]).splitlines() if barrier in line]
    assert f"lifted by at least {lifted['count']} observation" in line and "(1 needed)" in line
    assert all(re.search(rf"{key} \([A-Z]+, ", line) for key in lifted["keys"])


def test_a_failed_threshold_is_quoted_with_the_segments_own_number(model, cfg):
    segment, gradient = a_segment(model, "access_co > 0 AND spawning_co = 0 AND gradient > 0.06", "gradient")
    text = explain(model, cfg, segment, ["co"])
    assert f"NO   gradient is {100 * gradient:g}%; it must be at most 5.49%" in text


def test_a_crossing_and_a_point_stand_for_the_segment_there(model, script, cfg, dam):
    nearest = f"split_part(barriers_anthropogenic_dnstr, ';', 1) = '{dam}'"
    point = "ST_Transform(ST_LineInterpolatePoint(geom, 0.5), 4326)"
    place = "SELECT blue_line_key, round(downstream_route_measure) FROM fresh.crossings"
    segment, longitude, latitude = a_segment(
        model,
        f"{nearest} AND (blue_line_key, round(downstream_route_measure)) IN ({place} WHERE dam_id = '{dam}')",
        f"ST_X({point})",
        f"ST_Y({point})",
    )
    text = explain(model, cfg, dam, ["co", "rb"])
    assert text.startswith(f"Segment {segment} ") and f"{dam} in " in text
    printed = script("segment_explain.py", f"{longitude},{latitude}", "--species", "co,rb", conn=model)
    assert printed == text[: text.index(f"\nCrossing {dam} is BARRIER")]


def follows_from_the_marks(section):
    """Whether the yes and NO lines make the segment modelled habitat, read as a person would."""
    tests, _, ways = section.partition("in one of these ways:")
    common, *rules = re.split(r"Rule \d of \d", tests)
    if "yes  known rearing" in section or "yes  it is spawning habitat itself" in ways:
        return True
    if "rearing lake" in ways:
        return "yes " in ways
    suits = "NO " not in common and (not rules or any("NO " not in rule for rule in rules))
    return suits and (not ways or "yes " in ways)


@pytest.mark.parametrize("bundle", ["standard", "bcfishpass", "default"])
def test_the_reasons_add_up_to_the_stored_verdict_for_every_kind_of_segment(
    modelled_url, new_database, basin, bundle
):
    cfg, url, wsg = load_config(bundle), modelled_url, basin.dam_group
    if bundle != "standard":
        url = new_database(modelled_url)
        dispatch(url, cfg, [wsg], jobs=1, replace=True)
    columns = cfg.habitat_columns
    seen = set()
    with db.connect(url) as conn:
        reasons = GroupReasons(conn, cfg, wsg)
        for segment, *stored in conn.execute(
            f"SELECT DISTINCT ON (edge_type, gradient > 0.05, {', '.join(columns)}) segmented_stream_id,"
            f" {', '.join(columns)} FROM {cfg.schema}.streams_vw WHERE watershed_group_code = %s",
            [wsg],
        ).fetchall():
            text = reasons.text(segment, list(cfg.species))
            for column, code in zip(columns, stored, strict=True):
                (section,) = re.findall(rf"\({column} = {code}\)\.((?:\n .*)*)", text)
                if code >= 0:
                    assert follows_from_the_marks(section) == (code in (1, 2)), (segment, column, section)
                seen |= set(re.findall(r"(yes|NO) +(spawning lies \w+|it passes \w+)", section))
    assert {
        ("yes", "spawning lies upstream"),
        ("NO", "spawning lies within"),
        ("NO", "it passes the"),
    } <= seen


def test_a_slide_in_the_group_below_is_named_once_the_model_has_caught_up(
    modelled_url, new_database, cfg, basin, dam
):
    url = new_database(modelled_url)
    with db.connect(url) as conn:
        (segment,) = a_segment(conn, f"access_bt > 0 AND watershed_group_code = '{basin.headwater}'")
        conn.execute(
            "INSERT INTO bcfishpass.user_barriers_definite"
            " (barrier_type, barrier_name, blue_line_key, downstream_route_measure)"
            " SELECT 'MISC', 'Big slide', blue_line_key, downstream_route_measure + 50 FROM fresh.crossings"
            " WHERE dam_id = %s",
            [dam],
        )
        with pytest.raises(UsageError, match=f"{basin.headwater} is stale"):
            explain(conn, cfg, segment, ["bt"])
        dispatch(url, cfg, [basin.headwater], jobs=1)
        text = explain(conn, cfg, segment, ["bt"])
    assert re.search(rf"Closed by USER_DEFINITE:\d+ \(MISC, Big slide\) in {basin.dam_group},", text)
