"""What an audit reports."""

from collections.abc import Iterator
from dataclasses import dataclass

from psycopg import sql

from fishway import db
from fishway.source_tables import SOURCE_TABLES


@dataclass(frozen=True)
class Finding:
    place: str
    problem: str
    cure: str
    stops_a_run: bool = False

    @classmethod
    def of_refusal(cls, place: str, error: Exception) -> "Finding":
        """From the error that a run would stop with, whose first sentence is the problem and the rest the cure."""
        problem, _, cure = str(error).partition(". ")
        return cls(place, f"{problem.rstrip('.')}.", cure, stops_a_run=True)

    def __str__(self) -> str:
        return f"{self.place}: {self.problem} {self.cure}"


def identifier(table: str) -> sql.Identifier:
    return sql.Identifier(SOURCE_TABLES[table].schema, table)


@dataclass(frozen=True)
class Rule:
    """Something that no row should show. sql/sources/audit/<query>.sql lists the rows that do."""

    query: str
    problem: str
    cure: str
    named_by: str  # what the query lists
    stops_a_run: bool = False

    def broken(self, conn: db.Connection, name: str, **parts: str | sql.Composable) -> Iterator[Finding]:
        parts.setdefault("table", identifier(name))
        offenders = db.query(f"sources/audit/{self.query}", key=self.named_by, **parts)
        count, examples = conn.execute(db.query("sources/audit/tally", offenders=offenders)).fetchall()[0]
        if count:
            listed = ", ".join(map(str, examples)) + (", …" if count > len(examples) else "")
            problem = f"{self.problem} ({count:,}: {self.named_by} {listed})."
            yield Finding(SOURCE_TABLES[name].qualified, problem, self.cure, self.stops_a_run)
