"""What will become of each visit that has just been loaded, by the model's own rules on the streams around it."""

import logging
from collections import defaultdict
from typing import Any

from psycopg import sql
from psycopg.rows import dict_row

from fishway import db
from fishway.config import Config, load_config
from fishway.files.sheet import line_list
from fishway.model.crossings import IMPORTED_KINDS
from fishway.model.placing import Streams
from fishway.model.visits import assessed_crossings
from fishway.pipeline.inputs.catalogue import Catalogue, read_catalogue
from fishway.sources.corrections.fate import worded
from fishway.sources.corrections.fate_queries import filled
from fishway.sources.kinds import STREAMS, VISITS
from fishway.sources.ledger import locate, registry
from fishway.sources.read.records import Record
from fishway.table import Table, is_in
from fishway.table_io import read_table

log = logging.getLogger(__name__)

_MATCHED = {
    "PSCIS ID": "matched by PSCIS id",
    "LINK": "matched by your link",
    "REFERENCE": "matched by reference",
    "PLACE": "matched by place",
    "NEW": "new",
}
_OUTSIDE, _DOUBTFUL = "outside the loaded streams", "doubtful"
_DOUBTS_LISTED = 20


def report_visits(conn: db.Connection, records: list[Record]) -> None:
    """Log the lines of each sheet that are matched, new or outside the loaded streams, and each doubtful one."""
    if not registry.exists(conn, STREAMS):
        log.warning("No streams are loaded, so the visits wait for them.")
        return
    catalogue = read_catalogue(conn, with_signals=False)
    cfg = load_config("standard")
    ids = [record.values["visit_id"] for record in records]
    given = _parameters(cfg) | {"visits": ids, "table": VISITS.qualified}
    tied_by = _ties(conn, catalogue, cfg, given)
    tied_by |= dict.fromkeys(_at_dams(conn, catalogue, cfg, tied_by), "PLACE")
    fates = _fates(conn, catalogue, given, list(tied_by))

    lines: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    doubts = []
    for record, visit_id in zip(records, ids, strict=True):
        row = fates.get(visit_id)
        if row is None:
            verdict = _MATCHED[tied_by[visit_id]]
        elif row["fate"] == "visit_outside":
            verdict = _OUTSIDE
        else:
            verdict = _DOUBTFUL
            doubts.append(worded(VISITS.name, row | {"sheet": record.sheet.label, "line": record.line}))
        lines[record.sheet.label][verdict].append(record.line)
    for label, verdicts in lines.items():
        total = sum(map(len, verdicts.values()))
        listed = [
            f"\n  {len(verdicts[verdict]):,} {verdict}: {line_list(verdicts[verdict])}"
            for verdict in (*_MATCHED.values(), _OUTSIDE, _DOUBTFUL)
            if verdict in verdicts
        ]
        log.info("%s: %s visit%s.%s", label, f"{total:,}", "" if total == 1 else "s", "".join(listed))
    for doubt in doubts[:_DOUBTS_LISTED]:
        log.warning("%s", doubt)
    if more := doubts[_DOUBTS_LISTED:]:
        log.warning(
            "After a dispatch, corrections_vw has the causes of the other %d doubtful rows.", len(more)
        )


def _parameters(cfg: Config) -> dict[str, Any]:
    return {
        "wsgs": [],
        "long_ids_match": True,
        "pscis_snap_m": cfg.pscis.snap_m,
        "pscis_link_reach_m": cfg.pscis.snap_m + cfg.pscis.link_m + 2,
        "pscis_halo_m": 5 * cfg.pscis.snap_m + cfg.pscis.duplicate_m + 2 * cfg.pscis.link_m,
    }


def _ties(conn: db.Connection, catalogue: Catalogue, cfg: Config, given: dict[str, Any]) -> dict[int, str]:
    """How each visit that can be placed is tied to its crossing, by its `visit_id`."""
    parts = {"search_box": db.query("sources/corrections/arrivals/box", srid=locate.srid(conn))}
    parts["pscis_near"] = filled(catalogue, "sources/corrections/arrivals/near", parts)

    def read(file: str) -> Table:
        return read_table(conn, filled(catalogue, file, parts), given)

    features = read("sources/corrections/arrivals/streams")
    if not len(features):
        return {}
    visits = assessed_crossings(
        cfg,
        Streams(features, features.take(features.linear_feature_id[:0])),
        read("pipeline/inputs/pscis_records"),
        read("pipeline/inputs/crew_visits"),
        read("sources/corrections/arrivals/crossings"),
    ).visits
    # A site that an earlier load made is not new to this one.
    known = set(visits.aggregated_crossings_id[~is_in(visits.visit_id, given["visits"])].tolist())
    return {
        int(visit.visit_id): "PLACE"
        if visit.tied_by == "NEW" and visit.aggregated_crossings_id in known
        else visit.tied_by
        for visit in visits.take(visits.visit_source == "CREW").rows()
    }


def _at_dams(conn: db.Connection, catalogue: Catalogue, cfg: Config, tied_by: dict[int, str]) -> list[int]:
    """Of the visits that would be new sites, those that the model will take for a structure that it has."""
    given = {
        "new": [visit_id for visit_id, way in tied_by.items() if way == "NEW"],
        "same_crossing_m": cfg.structures.same_crossing_m,
        "road_kinds": [kind for kind, (_, subtype) in IMPORTED_KINDS.items() if subtype != "WEIR"],
    }
    statement = filled(catalogue, "sources/corrections/arrivals/at_dams", {"srid": locate.srid(conn)})
    return [visit_id for (visit_id,) in conn.execute(statement, given)]


def _fates(
    conn: db.Connection, catalogue: Catalogue, given: dict[str, Any], placed: list[int]
) -> dict[int, dict[str, Any]]:
    """The visits that are not simply matched or new, as the list of corrections will have them."""
    parts = {
        "table": registry.identifier(VISITS),
        "wanted_rows": sql.SQL("SELECT *, NULL AS row_key FROM fishway.fix_rows(%(table)s)"),
        "placed_visits": sql.SQL(
            "SELECT unnest(%(placed)s::bigint[]) AS visit_id, NULL AS watershed_group_code"
        ),
    }
    statement = filled(catalogue, "sources/corrections/user_assessments", parts)
    rows = conn.cursor(row_factory=dict_row).execute(statement, given | {"placed": placed})
    return {row["visit_id"]: row for row in rows if row["fate"]}
