"""An ltree extension that an upgrade of PostgreSQL has left too old to take rows."""

from fishway import db
from fishway.errors import FishwayError

LTREE_CURE = "As the extension's owner or a superuser, run: ALTER EXTENSION ltree UPDATE;"


def ltree_problem(conn: db.Connection) -> str | None:
    """What is wrong with ltree, or None if it is new enough or not installed."""
    found = conn.execute(db.query("sources/audit/ltree_without_binary_input")).fetchone()
    return f"version {found[0]} has no binary input, so no watershed code can be stored." if found else None


def require_current_ltree(conn: db.Connection) -> None:
    """Raise FishwayError, with the cure, if watershed codes could not be stored."""
    if problem := ltree_problem(conn):
        raise FishwayError(f"The database's ltree extension is too old: {problem} {LTREE_CURE}")
