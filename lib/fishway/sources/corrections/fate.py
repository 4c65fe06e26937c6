"""One row's fate, and its wording in data-raw/fates.yaml."""

from functools import cache
from pathlib import PurePath
from typing import Any, NamedTuple

import yaml

from fishway import paths


class Fate(NamedTuple):
    """A row of `corrections_vw`."""

    source_table: str
    origin: str | None
    place: str
    line: int | None
    watershed_group_code: str | None
    subject: str
    effect: str
    fate: str
    cause: str
    cure: str
    rests_on: str | None  # the one group on which the fate rests, if there is one; not in the view

    def __str__(self) -> str:
        verdict = " has no effect" if self.effect == "none" else ""
        return f"{self.place}: {self.subject}{verdict}: {self.cause}. {self.cure}."


@cache
def wordings() -> dict[str, dict[str, Any]]:
    """For each fate: its effect, cause and cure, and whether it rests on a group's results."""
    return yaml.load((paths.DATA_RAW / "fates.yaml").read_bytes(), yaml.CSafeLoader)


def place_of(table: str, row: dict[str, Any]) -> str:
    """Where the user finds a row of a query in sql/sources/corrections/: its file, tab and line."""
    if not row["origin"]:
        return f"{table}, typed in SQL"
    file = row["sheet"] or PurePath(row["origin"]).name
    return f"{file}, line {row['line']}" if row["line"] else file


def worded(table: str, row: dict[str, Any]) -> Fate:
    """The fate of a row of a query in sql/sources/corrections/, whose columns fill in the wording."""
    wording = wordings()[row["fate"]]
    cause, cure = (wording[part].format_map(row).rstrip(".") for part in ("cause", "cure"))
    where = row["origin"], place_of(table, row), row["line"], row["wsg"]
    subject = row["subject"] or "a row"
    return Fate(table, *where, subject, wording["effect"], row["fate"], cause, cure, row.get("rests_on"))
