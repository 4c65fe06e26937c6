"""What a report rests on: its data, when that was loaded, and whom to credit."""

import datetime
from dataclasses import dataclass

from fishway import db
from fishway.plan.area import Area
from fishway.sources.fetch.published_files import credits
from fishway.synthetic import ROOT_CODE

_OWN_RECORDS = {
    "bcfishpass.user_assessments": "The crews' own assessments",
    "bcfishpass.user_tracked_structures": "The restoration plan's tracking lists",
}


@dataclass(frozen=True)
class Credit:
    words: str
    licence: str = ""
    loaded: datetime.date | None = None


@dataclass(frozen=True)
class DataUsed:
    modelled: datetime.date | None
    is_synthetic: bool
    credits: list[Credit]


def data_used(conn: db.Connection, area: Area) -> DataUsed:
    """The dates and credits for an area's model. It names no file or folder."""
    statement = db.query("report/basis", schema=area.cfg.schema)
    [(modelled_at, is_under)] = conn.execute(statement, {"wsgs": area.wsgs, "root": ROOT_CODE})
    is_synthetic = bool(is_under) and area.frame.is_atlas
    loaded: dict[str, datetime.date] = {}
    if db.table_exists(conn, "fishway", "origins"):
        rows = conn.execute(db.query("report/load_dates"), {"is_imported": not area.frame.is_atlas})
        loaded = {table: _day(moment) for table, moment in rows}
    if is_synthetic:
        found = [Credit("A basin invented by Fishway", loaded=min(loaded.values(), default=None))]
    elif area.frame.is_atlas and loaded:
        found = _published(loaded)
    else:
        found = [Credit(area.frame.credit or area.frame.name, loaded=max(loaded.values(), default=None))]
    found += [Credit(words, loaded=loaded[table]) for table, words in _OWN_RECORDS.items() if table in loaded]
    return DataUsed(modelled_at and _day(modelled_at), is_synthetic, found)


def _published(loaded: dict[str, datetime.date]) -> list[Credit]:
    latest: dict[str, datetime.date] = {}
    for table, day in loaded.items():
        for each in credits([table]):
            latest[each["dataset"]] = max(day, latest.get(each["dataset"], day))
    return [Credit(each["credit"], each["licence"], latest[each["dataset"]]) for each in credits(loaded)]


def _day(moment: datetime.datetime) -> datetime.date:
    return moment.astimezone().date()
