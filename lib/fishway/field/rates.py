"""The table of sizes and prices that repairs are costed from. It is read when a plan is made."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from fishway import paths, settings
from fishway.errors import UsageError
from fishway.files import cells
from fishway.files.spreadsheet import Row, Sheet, read_sheet, refuse

SHIPPED = paths.DATA_RAW / "rates.csv"
# Rows such as `class:highway` apply to the roads that have that word on record. Users may add their own.
_BY_WORD = re.compile(r"(class|surface|unvisited):[^\W_]+( [^\W_]+)*")
_WORD = re.compile(r"[^\W_]+")
_CURRENCY = re.compile(r"[A-Z]{3}\b")
_SYMBOLS = {"CAD": "$", "USD": "$", "AUD": "$", "NZD": "$", "EUR": "€", "GBP": "£"}


@dataclass(frozen=True)
class Rate:
    name: str
    value: float | None  # None: nobody has published one
    unit: str  # that of a price starts with its currency: "CAD a metre"
    meaning: str
    source: str
    year: str

    @property
    def currency(self) -> str | None:
        """The three capitals that a price's unit starts with. None for a size or a multiplier."""
        match = _CURRENCY.match(self.unit)
        return match[0] if match else None

    @property
    def credit(self) -> str:
        """The source and its year."""
        return " ".join(filter(None, (self.source, self.year)))


@dataclass(frozen=True)
class Rates:
    by_name: Mapping[str, Rate]
    currency: str
    path: Path | None = None  # the user's copy

    def __getitem__(self, name: str) -> float:
        value = self.by_name[name].value
        if value is None:
            raise KeyError(name)
        return value

    @cached_property
    def rows(self) -> list[Rate]:
        """Those that have a value, in the table's order."""
        return [rate for rate in self.by_name.values() if rate.value is not None]

    def for_words(self, family: str, text: str | None) -> Rate | None:
        """The dearest row of a family, such as `class`, whose word is in the text; or None."""
        words = " " + " ".join(_WORD.findall((text or "").lower())) + " "
        return next((rate for word, rate in self._by_word[family] if word in words), None)

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, Rate]]]:
        """Each family's words between spaces, with their rows, the dearest first."""
        families = defaultdict(list)
        for rate in sorted(self.rows, key=lambda rate: rate.value or 0, reverse=True):
            family, _, word = rate.name.partition(":")
            families[family].append((f" {word} ", rate))
        return families

    def money(self, amount: float) -> str:
        """To the nearest whole unit: `$1,200,000`, or `SEK 1,200,000` where there is no usual sign."""
        sign = _SYMBOLS.get(self.currency, f"{self.currency} ")
        return f"{sign}{amount:,.0f}"

    def assumptions(self) -> list[tuple[str, str]]:
        """Each rate's meaning, with its value, unit, source and year in words."""
        return [(rate.meaning, f"{rate.value:,.10g} {rate.unit} ({rate.credit})") for rate in self.rows]


def load_rates(path: Path | None = None) -> Rates:
    """The shipped rates, with the rows of the user's copy in their place.

    Args:
        path: The user's copy, as CSV or a workbook. It needs only `name` and `value`, and only the rows that
            differ. None means the file named by the setting RATES, if any.

    Raises:
        UsageError: A row is faulty, or the prices would be in more than one currency.
    """
    if path is None and (named := settings.get("RATES")):
        path = Path(named).expanduser()
    rates = _read(SHIPPED, {})
    if path is not None:
        rates |= _read(path, rates)
    prices = [rate for rate in rates.values() if rate.currency and rate.value is not None]
    currency = rates["bridge"].currency or ""
    if others := [f"{rate.name} ({rate.currency})" for rate in prices if rate.currency != currency]:
        raise UsageError(
            f"{(path or SHIPPED).name}: bridge is in {currency}, but not {', '.join(others)}. "
            "Give every price in one currency."
        )
    return Rates(rates, currency, path)


def _read(path: Path, shipped: Mapping[str, Rate]) -> dict[str, Rate]:
    sheet = read_sheet(path, ("name", "value"))
    sheet.number_columns = ("value",)
    rates: dict[str, Rate] = {}
    for row in sheet.rows:
        try:
            rate = _rate(sheet, row)
            if shipped:
                rate = _in_place_of_shipped(rate, shipped, path)
            if rates.setdefault(rate.name, rate).value != rate.value:
                raise ValueError(f"{rate.name} is given twice, with different values")
        except ValueError as error:
            sheet.fault(row.line, f"{error}.")
    refuse(sheet.faults, "Nothing was costed.")
    return rates


def _rate(sheet: Sheet, row: Row) -> Rate:
    name = re.sub(r" ?: ?", ":", " ".join(row.cells["name"].lower().split()))
    typed = row.cells["value"].strip("$€£ ")
    value = None if typed.lower() in cells.BLANKS else sheet.number(typed)
    if value is not None and value < 0:
        raise ValueError(f"{name} is below zero")
    return Rate(name, value, *(row.cells.get(column, "") for column in ("unit", "meaning", "source", "year")))


def _in_place_of_shipped(rate: Rate, shipped: Mapping[str, Rate], path: Path) -> Rate:
    """The user's row, with what it leaves blank filled in."""
    family, _, word = rate.name.partition(":")
    if rate.name in shipped:
        old = shipped[rate.name]
    elif _BY_WORD.fullmatch(rate.name):
        old = replace(shipped[f"{family}:other"], value=None, meaning=f"{family.capitalize()}: {word}")
    else:
        raise ValueError(f"{cells.quoted(rate.name)} is not one of the names in {SHIPPED}")
    if rate.value is None and old.value is not None:
        raise ValueError(f"{rate.name} has no value")
    rate = replace(rate, unit=rate.unit or old.unit, meaning=rate.meaning or old.meaning)
    if bool(rate.currency) != bool(old.currency):
        raise ValueError(f'the unit of {rate.name} is {cells.quoted(rate.unit)}, and not like "{old.unit}"')
    if rate.value == old.value and rate.unit == old.unit and not rate.source:
        return old
    # A figure that was changed under the old credit is no longer that source's.
    is_miscredited = (rate.value, rate.unit) != (old.value, old.unit) and rate.credit == old.credit
    return replace(rate, source=path.name, year="") if is_miscredited or not rate.source else rate
