"""The species that fix files may name. A bundle can add species, and so can a presence or thresholds file."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, replace

from fishway import db, paths
from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.spreadsheet import Sheet, read_sheet
from fishway.source_tables import PRESENCE_SPECIES
from fishway.sources.kinds import PRESENCE, THRESHOLDS, Kind
from fishway.sources.ledger import registry
from fishway.sources.read.inventory import Supply

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KnownSpecies:
    codes: list[str]  # in upper case, as fix files have them
    presence: Kind  # with a column for each species that is flagged anywhere


def known_species(conn: db.Connection, supplies: dict[str, Supply], asked: list[str]) -> KnownSpecies:
    """Raises a UsageError if one of `asked` is unknown."""
    tables = [read_sheet(path, ["species_code"]) for path in paths.DATA_RAW.glob("bundles/*/thresholds.csv")]
    tables += [sheet for _, sheet in supplies.get(THRESHOLDS.name, Supply()).sheets]
    modelled = {row.cells["species_code"].lower() for table in tables for row in table.rows} - {""}
    flagged = {name for name, kind in registry.stored_columns(conn, PRESENCE).items() if kind == "bool"}
    flagged |= set(PRESENCE_SPECIES)
    for _, sheet in supplies.get(PRESENCE.name, Supply()).sheets:
        for name in (name for name in sheet.columns if name not in PRESENCE.columns):
            if name not in modelled | flagged:
                if not _looks_like_a_species(sheet, name):
                    continue
                log.warning("%s: no bundle that comes with Fishway has the species %s.", sheet.label, name)
            flagged.add(name)
    known = sorted(modelled | flagged)
    if unknown := [code for code in asked if code not in known]:
        raise UsageError(f"Unknown species {', '.join(unknown)}. The species are {', '.join(known)}.")
    columns = PRESENCE.columns | dict.fromkeys(sorted({*flagged, *asked}), "bool")
    return KnownSpecies([code.upper() for code in known], replace(PRESENCE, columns=columns))


def _looks_like_a_species(sheet: Sheet, column: str) -> bool:
    with suppress(ValueError):
        texts = (row.cells[column] for row in sheet.rows)
        flags = [sheet.boolean(text) for text in texts if text.lower() not in cells.BLANKS]
        return bool(flags and re.fullmatch(r"[a-z][a-z0-9_]{1,15}", column))
    return False
