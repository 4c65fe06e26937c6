"""Staged streams: refusing what cannot be modelled, and completing the rest as fwapg does."""

from psycopg import sql

from fishway import db, paths
from fishway.errors import UsageError
from fishway.files.spreadsheet import read_sheet
from fishway.sources.kinds import STREAMS
from fishway.sources.ledger import locate

CORRECTIONS = paths.DATA_RAW / "fwa_local_code_corrections.csv"


def define_incoming(conn: db.Connection, label: str) -> None:
    """The view `incoming`: the staged streams as they are to be stored."""
    faults = conn.execute(db.query("sources/load/streams_faults")).fetchall()
    if faults and conn.execute(db.query("sources/load/streams_join_parts")).rowcount:
        faults = conn.execute(db.query("sources/load/streams_faults")).fetchall()
    if faults:
        raise UsageError(
            "\n".join(
                f"{label}: {count:,} streams have {fault} (linear_feature_id {', '.join(map(str, ids))}"
                f"{', ...' if count > len(ids) else ''})."
                for fault, count, ids in faults
            )
        )
    corrections = [row.cells for row in read_sheet(CORRECTIONS, ["linear_feature_id", "localcode"]).rows]
    conn.execute(
        db.query(
            "sources/load/streams_incoming",
            srid=locate.srid(conn),
            columns=sql.SQL(", ").join(map(sql.Identifier, STREAMS.columns)),
            corrected_ids=sql.Literal([int(row["linear_feature_id"]) for row in corrections]),
            corrected_codes=sql.Literal([row["localcode"] or None for row in corrections]),
        )
    )
