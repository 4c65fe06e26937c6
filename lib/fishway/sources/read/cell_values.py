"""The value that a cell's text stands for in a table's column. Text that stands for none is a ValueError."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from fishway.files import cells
from fishway.files.sheet import Sheet
from fishway.files.spreadsheet import column_name
from fishway.source_tables import MODELLED_IDS_FROM, THRESHOLD_COLUMNS, USER_IDS_FROM
from fishway.sources.kinds import CREW_OBSERVATIONS, GROUP, THRESHOLDS, Kind
from fishway.sources.read.vocabulary import fish_species, hexadecimal_id, vocabulary_of

# Free text: rows that differ only in these say the same thing.
REMARKS = re.compile(r"review.*|source.*|notes|.*name|.*comment")
_HEXADECIMAL_IDS = ("cabd_id", "observation_key")
_NEVER_NEGATIVE = ("downstream_route_measure", "upstream_route_measure", *THRESHOLD_COLUMNS)
_BITS = {"int4": 31, "int8": 63}


class UnknownWordError(ValueError):
    """A coded column holds a word that is not one of its codes."""


class OtherSpeciesError(Exception):
    """The row is about a species that is not modelled."""


def cell_value(kind: Kind, sheet: Sheet, species: Collection[str], column: str, text: str) -> Any:
    """The value to store, or None for a blank. `species` are the codes that fix files may name."""
    postgres_type = kind.columns[column]
    if not text or (text.lower() in cells.BLANKS and not REMARKS.fullmatch(column)):
        return None
    if column == "species_code" and kind.is_fix and kind is not THRESHOLDS:
        return _species(kind, text, species)
    if column == "blocks_species":
        return _species_list(text, species)
    if column == GROUP and not re.fullmatch("[A-Za-z0-9]{4}", text):
        raise ValueError(f"{cells.quoted(text)} is not a code of four letters, such as BULK")
    if vocabulary := vocabulary_of(column):
        try:
            return vocabulary.code(text)
        except ValueError as error:
            raise UnknownWordError(str(error)) from None
    if postgres_type in _BITS:
        return _whole_number(kind, sheet, column, text)
    if postgres_type == "float8":
        is_metres = column.endswith(("measure", "height", "width", "_m"))
        value = sheet.number(text.removesuffix("m").rstrip() if is_metres else text)
        if value < 0 and column in _NEVER_NEGATIVE:
            raise ValueError(f'"{text}" is negative')
        return value
    if postgres_type == "bool":
        return sheet.boolean(text)
    if postgres_type == "date":
        return sheet.date(text)
    return _text(sheet, column, text)


def _whole_number(kind: Kind, sheet: Sheet, column: str, text: str) -> int:
    value = sheet.integer(text)
    if abs(value) >= 2 ** _BITS[kind.columns[column]]:
        raise ValueError(f'"{text}" is too large')
    return _own_number(column, value) if kind.is_fix else value


def _own_number(column: str, value: int) -> int:
    """A crossing's number in its own table, from that or from its id in the results."""
    if column == "modelled_crossing_id" and MODELLED_IDS_FROM < value < USER_IDS_FROM:
        return value - MODELLED_IDS_FROM
    if column == "user_crossing_misc_id" and value > USER_IDS_FROM:
        return value - USER_IDS_FROM
    return value


def _text(sheet: Sheet, column: str, text: str) -> str:
    if column == "review_date":
        # Nothing is computed from it, so one that cannot be understood is kept as typed.
        with suppress(ValueError):
            return sheet.date(text).isoformat()
    elif column == "barrier_source":
        if not re.fullmatch("[a-z][a-z0-9_]{0,39}", column_name(text)):
            raise ValueError(
                f"{cells.quoted(text)} is not a short name in plain letters, such as temperature"
            )
        return column_name(text)
    elif column == "aggregated_crossings_id":
        return hexadecimal_id(text) if "-" in text else str(sheet.integer(text))
    elif column in _HEXADECIMAL_IDS:
        if not re.fullmatch(r"\w[\w:-]{0,99}", hexadecimal_id(text)):
            raise ValueError(f"{cells.quoted(text)} is not an id")
        return hexadecimal_id(text)
    return text


def _species_code(text: str, species: Collection[str]) -> str:
    if text.upper() in species:
        return text.upper()
    names = vocabulary_of("species_code")
    code = str(names and names.code(text))
    return code if code in species else fish_species().get(code, code)


def _species(kind: Kind, text: str, species: Collection[str]) -> str:
    code = _species_code(text, species)
    if code in species:
        return code
    # Crews list whatever they catch. In other files, a word that is no fish's code or name is a slip.
    if code in fish_species() or kind is CREW_OBSERVATIONS:
        raise OtherSpeciesError(cells.quoted(text))
    raise UnknownWordError(f"{cells.quoted(text)} is not one of {', '.join(species)}")


def _species_list(text: str, species: Collection[str]) -> list[str] | None:
    """None stands for every species."""
    if text.lower() in ("all", "all species"):
        return None
    codes = set()
    for item in filter(None, (item.strip(" {}[]'\"") for item in re.split(r"[,;/|+&]| and ", text))):
        words = [item] if _species_code(item, species) in species else item.split()
        for word in words:
            if _species_code(word, species) not in species:
                raise ValueError(f"{cells.quoted(word)} is not one of {', '.join(species)}")
            codes.add(_species_code(word, species))
    if not codes:
        raise ValueError(f"{cells.quoted(text)} names no species: leave it blank for all of them")
    return sorted(codes)
