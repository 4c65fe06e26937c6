"""Keeping the list of fates in the output schema, and saying a few of them."""

import json
import logging
from collections.abc import Iterable
from datetime import UTC, datetime

import psycopg
from psycopg import sql

from fishway import cli, db
from fishway.config import Config
from fishway.errors import FishwayError
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.preparation import surveyed
from fishway.sources.corrections.fate import Fate, wordings
from fishway.sources.corrections.judged_rows import read_judged_rows, write_judged_rows
from fishway.sources.corrections.settled import Basis, read_basis
from fishway.store import output_schema
from fishway.store.locks import holding

log = logging.getLogger(__name__)

LINES_SHOWN = 6
GROUPS_SHOWN = 5
TABLE, VIEW = "correction_fates", "corrections_vw"
_COLUMNS = sql.SQL(", ").join(map(sql.Identifier, Fate._fields))


def report_fates(conn: db.Connection, cfg: Config, wsgs: Iterable[str]) -> None:
    """Bring `corrections_vw` up to date after a dispatch of `wsgs`, and log a few of its rows.

    The newest come first, and those of `wsgs` before those of other groups. The models are stored by now, so a
    failure here is only a warning.
    """
    started = datetime.now(UTC)
    try:
        if _refresh(conn, cfg):
            _say(conn, cfg.schema, list(wsgs), started)
    except (FishwayError, psycopg.Error) as error:
        log.warning("The list of corrections without effect could not be made. %s", cli.describe(error))


def _say(conn: db.Connection, schema_name: str, wsgs: list[str], since: datetime) -> None:
    """A minor fate is said only if it was first noted `since`."""
    minor = [name for name, wording in wordings().items() if wording.get("is_minor")]
    given = {"wsgs": wsgs, "most": LINES_SHOWN, "minor": minor, "since": since}
    statement = db.query("sources/corrections/first_few", schema=schema_name, columns=_COLUMNS)
    shown = [Fate(*row) for row in conn.execute(statement, given)]
    for fate in shown:
        log.warning("%s", fate)
    [(idle, surprising, worth_saying, outside, waiting, groups)] = conn.execute(
        db.query("sources/corrections/summary", schema=schema_name), given
    )
    if worth_saying > len(shown):
        counts = f"In all, {idle:,} of your rows have no effect, and {surprising:,} a surprising one"
        log.warning("%s. See them all in %s.%s.", counts, schema_name, VIEW)
    if outside:
        log.info(
            "Visits and tracked structures that are not in the model: %s. See %s.%s.",
            f"{outside:,}",
            schema_name,
            VIEW,
        )
    if waiting:
        named = ", ".join(groups[:GROUPS_SHOWN]) + (" and others" if groups[GROUPS_SHOWN:] else "")
        log.info("Rows of yours that wait for %s to be loaded or modelled: %s.", named, f"{waiting:,}")


def update_fates(conn: db.Connection, cfg: Config) -> list[Fate]:
    """Bring `corrections_vw` in the bundle's schema up to date, and return its rows, the newest first.

    Nothing is judged again unless a source table, a group's results or the bundle has changed. Where Fishway
    has loaded nothing, no row is known to be the user's own, and the list is empty.
    """
    return list(_stored(conn, cfg.schema)) if _refresh(conn, cfg) else []


def _refresh(conn: db.Connection, cfg: Config) -> bool:
    """Judge the rows again if need be. False if this database keeps no list."""
    if not db.value(conn, db.query("sources/corrections/is_available")) or not db.table_exists(
        conn, cfg.schema, TABLE
    ):
        return False
    if not db.table_exists(conn, "fishway", "origins"):
        from fishway.sources.ledger.upgrade import upgrade_registry

        upgrade_registry(conn)
    signal = (
        f"{cfg.name} {cfg.digest} {db.value(conn, db.query('sources/corrections/signal', schema=cfg.schema))}"
    )
    if _recorded_basis(conn, cfg.schema).get("signal") != signal:
        with holding(conn, cfg.schema, TABLE):
            _judge_again(conn, cfg, signal)
    return True


def _recorded_basis(conn: db.Connection, schema_name: str) -> Basis:
    return json.loads(output_schema.recorded(conn, schema_name, "fates_signal") or "{}")


def _judge_again(conn: db.Connection, cfg: Config, signal: str) -> None:
    from fishway.sources.corrections import judging  # an idle dispatch has no use for it

    listed = _stored(conn, cfg.schema)
    before = judging.Judgement(
        list(listed), read_judged_rows(conn, cfg.schema), _recorded_basis(conn, cfg.schema)
    )
    now = judging.Judgement([], {}, {})
    if with_own_rows := conn.execute(db.query("sources/corrections/tables_with_own_rows")).fetchall():
        run = surveyed(conn, read_run(conn, cfg))
        basis = read_basis(conn, run)
        with db.snapshot(conn):
            now = judging.judge(conn, run, dict(with_own_rows), before, basis)
    with conn.transaction():
        _write_fates(conn, cfg.schema, listed, now.fates)
        write_judged_rows(conn, cfg.schema, before.rows, now.rows)
        output_schema.record(conn, cfg.schema, "fates_signal", json.dumps(now.basis | {"signal": signal}))


def _write_fates(
    conn: db.Connection, schema_name: str, listed: dict[Fate, datetime], fates: list[Fate]
) -> None:
    """Only the rows of the groups whose fates differ from those `listed`."""
    changed = {fate.watershed_group_code or "" for fate in listed.keys() ^ set(fates)}
    # By subject, so that a row is not news again for having waited for its group in between.
    noted_at = {(fate.source_table, fate.subject): time for fate, time in listed.items()}
    table, now = sql.Identifier(schema_name, TABLE), datetime.now(UTC)
    statement = sql.SQL("DELETE FROM {} WHERE coalesce(watershed_group_code, '') = ANY (%s)")
    conn.execute(statement.format(table), [sorted(changed)])
    with conn.cursor().copy(sql.SQL("COPY {} ({}, noted_at) FROM STDIN").format(table, _COLUMNS)) as copy:
        for fate in fates:
            if (fate.watershed_group_code or "") in changed:
                copy.write_row([*fate, noted_at.get((fate.source_table, fate.subject), now)])


def _stored(conn: db.Connection, schema_name: str) -> dict[Fate, datetime]:
    """Each fate, with when it was first noted."""
    statement = sql.SQL("SELECT {}, noted_at FROM {} ORDER BY noted_at DESC, effect, origin, line, subject")
    rows = conn.execute(statement.format(_COLUMNS, sql.Identifier(schema_name, TABLE)))
    return {Fate(*fate): noted_at for *fate, noted_at in rows}
