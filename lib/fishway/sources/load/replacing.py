"""The two cases in which a load must ask before it removes rows, and the user's answer to them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from textwrap import fill

from psycopg import sql

from fishway import db
from fishway.errors import UsageError, did_you_mean
from fishway.sources.kinds import Kind
from fishway.sources.ledger import locate, origins, ownership, row_keys
from fishway.sources.ledger.origins import Origin
from fishway.sources.load import merge
from fishway.sources.load.merge import Change

_NO_GROUP = "no group"


@dataclass
class Consent:
    """The answer to REPLACE, and the questions that a load has for want of one."""

    is_given: bool = False
    is_all: bool = False
    groups: frozenset[str] = frozenset()
    questions: list[str] = field(default_factory=list)
    groups_seen: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, words: Sequence[str] | None) -> "Consent":
        """From `["all"]`, `["none"]` or group codes, in any case. None, or no words, is no answer."""
        codes = {word.upper() for word in words or ()}
        if codes & {"ALL", "NONE"} and len(codes) > 1:
            raise UsageError("REPLACE takes all, or none, or a list of groups such as BULK,MORR.")
        return cls(bool(codes), "ALL" in codes, frozenset(codes - {"ALL", "NONE"}))

    def ask(self, subject: str, counts: dict[str, int]) -> None:
        """Note the rows by group that are at stake, and the question if there is no answer yet."""
        self.groups_seen |= counts.keys() - {_NO_GROUP}
        if counts and not self.is_given:
            listed = ", ".join(f"{group}\N{NO-BREAK SPACE}{count:,}" for group, count in counts.items())
            lines = fill(listed, 100, initial_indent="  ", subsequent_indent="  ")
            self.questions.append(f"{subject}:\n" + lines.replace("\N{NO-BREAK SPACE}", " "))

    def check(self, loaded_groups: set[str]) -> None:
        """Raise a UsageError with every open question, or if the answer names an unknown group."""
        known = loaded_groups | self.groups_seen
        if unknown := sorted(self.groups - known):
            raise UsageError(
                f'REPLACE names "{unknown[0]}", which is not a loaded group.{did_you_mean(unknown[0], known)}'
            )
        if self.questions:
            example = ",".join(sorted(self.groups_seen)[:2]) or "A,B"
            cure = (
                f"Load again with REPLACE={example} to remove those of the groups that you name, "
                "REPLACE=all to remove them all, or REPLACE=none to keep them."
            )
            raise UsageError("\n".join([*self.questions, cure]))


def set_aside_another_file(conn: db.Connection, kind: Kind, origin: Origin, consent: Consent) -> Change:
    """If the origin's path now holds a file that shares no key with the last, ask before those rows go."""
    if not db.value(conn, db.query("sources/load/origins/shares_no_key"), {"origin": origin.id}):
        return Change()
    return set_aside(conn, kind, origin, consent)


def set_aside(conn: db.Connection, kind: Kind, origin: Origin, consent: Consent) -> Change:
    """Ask before the rows of the file that was at the origin's path go, and remove those agreed to.

    Rows that the user keeps get an origin of their own, so that later edits of the new file leave them alone.
    """
    former = origins.add(conn, kind, origins.FORMER, origin.name)
    ids = {"origin": sql.Literal(origin.id), "former": sql.Literal(former.id)}
    conn.execute(db.query("sources/load/origins/set_aside", **ids))
    rows = ownership.rows_of(kind, former)
    placed = sql.SQL("SELECT DISTINCT place, watershed_group_code FROM ({}) r LEFT JOIN ({}) l USING (place)")
    keys = sql.SQL("SELECT place FROM ({}) r").format(rows)
    row_keys.temporary(conn, "others", placed.format(keys, locate.located(conn, kind, rows, None)))
    consent.ask(
        f"{origin.name} shares no row with the file that was loaded from that path, "
        f"whose rows of {kind.name} it would remove",
        _counts(conn),
    )
    claims = ownership.claims_of([former])
    # With no answer the load is undone in the end. Until then these rows must not be asked about twice.
    if consent.is_given and not consent.is_all:
        claims += sql.SQL(" AND key IN ({})").format(_agreed(consent))
    return merge.withdraw(conn, kind, claims)


def replace_others(
    conn: db.Connection, kind: Kind, files: list[Origin], consent: Consent, label: str
) -> Change:
    """Ask about the rows that source `files` lack in the groups that they reach, and remove those agreed to.

    A removal is itself a claim of the file: it outlasts a fetch, and is undone by unloading the file.
    """
    absent = row_keys.query("origins/not_given", kind)
    # Placing rows by a spatial search is slow, and needless if none is absent.
    if kind.located_by == "nearest" and not db.value(
        conn, sql.SQL("SELECT count(*) FROM ({}) t").format(absent)
    ):
        return Change()
    groups = locate.staged_groups(conn, kind)
    if not consent.is_given:
        groups -= _kept_groups(conn, files)
    placed = sql.SQL("SELECT DISTINCT * FROM ({}) l WHERE place IS NOT NULL")
    if not groups or not row_keys.temporary(
        conn, "others", placed.format(locate.located(conn, kind, absent, groups))
    ):
        return Change()
    everyone = origins.recorded(conn, kind)
    derived = ownership.claims_of([origin for origin in everyone if origin.kind == origins.DERIVED])
    change = merge.withdraw(conn, kind, derived + sql.SQL(" AND key IN (SELECT place FROM others)"))
    # Neither the derived rows that have just gone nor the copies of crews' observations are at stake.
    implied = ownership.claims_of([origin for origin in everyone if origin.kind == origins.IMPLIED])
    conn.execute(sql.SQL("DELETE FROM others WHERE place IN (SELECT key FROM ({}) c)").format(implied))
    if change.removed:
        conn.execute("DELETE FROM others WHERE place IN (SELECT key FROM decided WHERE origin_id IS NULL)")

    counts = _counts(conn)
    consent.ask(f"{label} would remove rows of {kind.name} that came from somewhere else", counts)
    if not consent.is_given:
        return change
    kept = [] if consent.is_all else sorted(counts.keys() - consent.groups)
    conn.execute(
        "UPDATE fishway.origins SET kept_groups = %s WHERE origin_id = ANY (%s)",
        [kept, [origin.id for origin in files]],
    )
    removals = sql.SQL("INSERT INTO fishway.origin_rows (origin_id, key) SELECT {}, key FROM ({}) k")
    conn.execute(removals.format(files[-1].id, _agreed(consent)))
    ownership.claim_kept_rows(conn, files[-1])
    return change + merge.settle(conn, kind, _agreed(consent))


def give_way_to_published(
    conn: db.Connection, kind: Kind, fetched: Collection[str] | None, consent: Consent
) -> Change:
    """Withdraw the user's rows and edits of a source table, in those `fetched` groups that were agreed to."""
    groups = fetched if consent.is_all else [g for g in consent.groups if fetched is None or g in fetched]
    users = [origin for origin in origins.recorded(conn, kind) if origin.is_users]
    claims = ownership.claims_of(users)
    if not users or (groups is not None and not groups):
        return Change()
    if groups is not None:
        rows = sql.SQL(" UNION ALL ").join(
            [*(ownership.rows_of(kind, origin) for origin in users), locate.staged_rows(kind)]
        )
        row_keys.temporary(conn, "others", locate.located(conn, kind, rows, groups))
        claims += sql.SQL(" AND key IN (SELECT place FROM others)")
    return merge.withdraw(conn, kind, claims)


def _counts(conn: db.Connection) -> dict[str, int]:
    found = conn.execute("SELECT watershed_group_code, count(*) FROM others GROUP BY 1 ORDER BY 1")
    return {group or _NO_GROUP: count for group, count in found}


def _agreed(consent: Consent) -> sql.Composed:
    """A query for the keys in `others` that may go."""
    return sql.SQL(
        "SELECT DISTINCT place AS key FROM others WHERE {} OR watershed_group_code = ANY ({}::text[])"
    ).format(consent.is_all, sorted(consent.groups))


def _kept_groups(conn: db.Connection, files: list[Origin]) -> set[str]:
    statement = "SELECT unnest(kept_groups) FROM fishway.origins WHERE origin_id = ANY (%s)"
    return {group for (group,) in conn.execute(statement, [[origin.id for origin in files]])}
