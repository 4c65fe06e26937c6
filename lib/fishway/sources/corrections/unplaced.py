"""Why an assessment is not among the crossings, as the model's own matching gives it."""

from typing import Any

from fishway import db
from fishway.pipeline.inputs.run import Run

NOT_PLACED = "not_placed"
REASONS = (NOT_PLACED, "no_stream", "culvert_on_river", "implausible", "duplicate", "dropped_by_link")


def why_not_placed(conn: db.Connection, run: Run, rows: list[dict[str, Any]]) -> None:
    """Give each row the reason as its `fate`. It has `stream_crossing_id`, `wsg`, and `distance_m` to a stream."""
    by_group: dict[str, dict[int, Any]] = {}
    for row in rows:
        if row["distance_m"] is None:  # the record has no point
            continue
        if row["distance_m"] >= run.cfg.pscis.snap_m:
            row["fate"] = "no_stream"
            continue
        if row["wsg"] not in by_group:
            by_group[row["wsg"]] = _matches(conn, run, row["wsg"])
        match = by_group[row["wsg"]].get(row["stream_crossing_id"])
        if match and match.fate in REASONS:
            row["fate"] = match.fate
            row["other"] = int(match.other_id) if match.fate == "duplicate" else None


def _matches(conn: db.Connection, run: Run, wsg: str) -> dict[int, Any]:
    from fishway.model import pscis
    from fishway.model.placing import streams_of
    from fishway.pipeline.inputs.reading import read_inputs

    names = ("features", "neighbour_features", "pscis_records", "modelled_crossings")
    features, neighbours, records, modelled = read_inputs(conn, run, wsg, names)[0].values()
    found = pscis.fates(run.cfg, streams_of(features, neighbours), records, modelled)
    return {row.stream_crossing_id: row for row in found.rows()}
