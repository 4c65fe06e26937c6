"""What a crew may have named a photo or its folder for."""

from collections.abc import Collection, Mapping, Sequence

from fishway import db
from fishway.publish.bucket.conditions import require_model
from fishway.sources.field_records import ids_relation
from fishway.sources.kinds import VISITS

# Each id in lower case, with the crossings that it names: none for a visited site that is not in the model.
PhotoIds = Mapping[str, Sequence[str]]


def photo_ids(conn: db.Connection, schema: str) -> PhotoIds:
    """Every id of every crossing in an output schema, and the ids of crews' other visits."""
    require_model(conn, schema)
    ids: dict[str, list[str]] = {}
    if db.table_exists(conn, VISITS.schema, VISITS.name):
        ids = {label: [] for (label,) in conn.execute(db.query("publish/bucket/visit_labels"))}
    statement = db.query("publish/bucket/photo_ids", ids=ids_relation(conn, schema))
    return ids | dict(conn.execute(statement).fetchall())


def as_photo_ids(crossings: Collection[str]) -> PhotoIds:
    """In a plain collection of ids, each names the crossing that has it."""
    return crossings if isinstance(crossings, Mapping) else {each: [each] for each in crossings}
