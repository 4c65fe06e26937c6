"""Telling the user what a load covers, uncovers and loses. These read the working tables of `merge.store`."""

import logging
from itertools import groupby
from pathlib import PurePath

from fishway import db
from fishway.sources.kinds import Kind
from fishway.sources.ledger import origins, row_keys
from fishway.sources.ledger.origins import Origin

log = logging.getLogger(__name__)

_SHRUNKEN_FROM = 5  # the loss of a row or two from a handful is an edit
_ORIGINS_NAMED = 3


def say_what_is_covered(conn: db.Connection, kind: Kind, suppliers: list[Origin]) -> None:
    """A source's rows that are the same as those beneath are not worth a word."""
    ids = row_keys.id_array(origin.id for origin in suppliers)
    found = conn.execute(
        row_keys.query("origins/covered", kind, origins=ids, keys="given" if kind.is_fix else "changing")
    )
    names = {origin.id: PurePath(origin.name).name for origin in suppliers}
    for origin_id, counts in groupby(found, lambda row: row[0]):
        parts = [_rows_from(*count[1:]) for count in counts]
        log.warning("%s covers %s with the same %s.", names[origin_id], _some(parts), ", ".join(kind.key))


def say_what_comes_back(conn: db.Connection, kind: Kind, suppliers: list[Origin]) -> None:
    """Someone who deletes a row expects it gone, and may have forgotten the copy beneath."""
    found = conn.execute(
        row_keys.query("origins/uncovered", kind, origins=row_keys.id_array(o.id for o in suppliers))
    )
    if parts := [_rows_from(*row) for row in found]:
        log.warning("%s: in force in place of deleted rows: %s.", kind.name, _some(parts))


def say_what_stays_beneath(kind: Kind, count: int) -> None:
    """`count` published rows of a source differ from the user's, which stay in force."""
    log.warning(
        f"{kind.name}: your own rows stay in force over {count:,} published ones that differ. "
        "To have the published ones, fetch with REPLACE=all or REPLACE=A,B."
    )


def _some(parts: list[str]) -> str:
    return ", ".join(parts[:_ORIGINS_NAMED]) + (" and more" if len(parts) > _ORIGINS_NAMED else "")


def _rows_from(origin_kind: str, name: str, count: int) -> str:
    rows = "row" if count == 1 else "rows"
    if origin_kind == origins.PUBLISHED:
        return f"{count:,} published {rows}"
    if origin_kind == origins.SQL:
        return f"{count:,} {rows} edited in SQL"
    return f"{count:,} {rows} " + ("loaded earlier" if origin_kind == origins.EARLIER else f"of {name}")


def warn_of_losses(conn: db.Connection, kind: Kind, label: str) -> None:
    """Call out a file that lacks at least as many of its earlier rows as it now has."""
    lost, now = conn.execute("SELECT count(*), (SELECT count(*) FROM given) FROM released").fetchall()[0]
    if lost >= max(now, _SHRUNKEN_FROM):
        log.warning(
            f"{kind.name} has shrunk sharply: {label} has {now:,} rows, and lacks {lost:,} that it had. "
            "Is it complete?"
        )
