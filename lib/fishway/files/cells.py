"""Numbers, dates and yes-or-no answers as people type them. What is ambiguous is a ValueError."""

import datetime
import math
import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal

# What R, databases and GIS programs write for a missing number, date or code.
BLANKS = ("", "na", "n/a", "null", "<null>", "<na>", "nan")
_LONGEST = 64  # characters in a number or a date; it also keeps the patterns below quick
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,. '’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"[+-]?[\d.,]*\d([.,])\d+")
_TIME = re.compile(r"[T ]\d{1,2}:\d\d.*|(?<=\d)Z$")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
_DATE_FORMATS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d", "%d %b %y")
_EXCEL_DAY_ZERO = datetime.date(1899, 12, 30)
_ANSWERS = dict.fromkeys(("t", "true", "y", "yes", "1", "1.0", "x"), True) | dict.fromkeys(
    ("f", "false", "n", "no", "0", "0.0"), False
)


def quoted(text: str) -> str:
    """The text for a message, cut short if it is long."""
    return f'"{text}"' if len(text) <= _LONGEST else f'"{text[:20]}..." ({len(text):,} characters)'


def check_length(text: str, what: str) -> None:
    """Raises ValueError if the text is too long to be `what`, such as "a number"."""
    if len(text) > _LONGEST:
        raise ValueError(f"{quoted(text)} is not {what}")


def decimal_marks(texts: Collection[str]) -> set[str]:
    """The marks that some cell can only be using for decimals."""
    return {
        match[1]
        for text in texts
        if len(text) <= _LONGEST and (match := _DECIMAL.fullmatch(text)) and text.count(match[1]) == 1
        if not _EITHER_MARK.fullmatch(text)
    }


def date_orders(texts: Collection[str]) -> set[str]:
    """`dmy` and `mdy`, where some cell can only be in that order."""
    days = (_TIME.sub("", text) for text in texts if len(text) <= _LONGEST)
    dates = [match for day in days if (match := _YEAR_LAST.fullmatch(day))]
    return {order for date in dates for order, day in (("dmy", date[1]), ("mdy", date[2])) if int(day) > 12}


def _plain(text: str, decimal_mark: str | None) -> str:
    check_length(text, "a number")
    digits = re.sub(r"\s", " ", text).replace("−", "-")
    if either := _EITHER_MARK.fullmatch(digits):
        if decimal_mark is None:
            thousands, decimals = (digits.replace(either[1], mark) for mark in ("", "."))
            raise ValueError(f'"{text}" could be {thousands} or {decimals}: write {thousands} or {decimals}0')
        if either[1] != decimal_mark:
            digits = digits.replace(either[1], "")
    elif grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    if not _PLAIN.fullmatch(digits) or not math.isfinite(float(digits)):
        raise ValueError(f'"{text}" is not a number')
    return digits


def number(text: str, decimal_mark: str | None) -> float:
    """The number typed. `decimal_mark` settles 1,250 and 1.250; with None they are refused."""
    return float(_plain(text, decimal_mark))


def integer(text: str, decimal_mark: str | None) -> int:
    """The whole number typed, which may end in .0. `decimal_mark` is as for `number`."""
    if text.isdecimal() and len(text) <= _LONGEST:
        return int(text)
    value = Decimal(_plain(text, decimal_mark or ""))
    if value != value.to_integral_value():
        raise ValueError(f'"{text}" is not a whole number')
    if int(value.as_tuple().exponent) > 0:
        raise ValueError(f'"{text}" has lost its last digits: format the column as a whole number')
    return int(value)


def boolean(text: str) -> bool:
    """Yes or no, however it is spelt."""
    if text.lower() not in _ANSWERS:
        raise ValueError(f"{quoted(text)} is not t or f")
    return _ANSWERS[text.lower()]


def date(text: str, order: str | None) -> datetime.date:
    """The day typed. `order`, dmy or mdy, settles 01/02/2024; with None that is refused."""
    check_length(text, "a date")
    day = _TIME.sub("", text)
    if re.fullmatch(r"[0-9]{5}", day):
        return _EXCEL_DAY_ZERO + datetime.timedelta(days=int(day))
    formats: tuple[str, ...] = _DATE_FORMATS
    if match := _YEAR_LAST.fullmatch(day):
        if order is None and int(match[1]) != int(match[2]) and not date_orders([day]):
            raise ValueError(f'"{text}" could be day first or month first: write it as YYYY-MM-DD')
        formats = ("%m %d %Y", "%d %m %Y") if order == "mdy" else ("%d %m %Y", "%m %d %Y")
    elif re.fullmatch(r"[0-9]{8}|[0-9]{14}", day):
        formats = ("%Y%m%d" if len(day) == 8 else "%Y%m%d%H%M%S",)
    for form in formats:
        with suppress(ValueError):
            found = datetime.datetime.strptime(re.sub(r"[-/., ]+", " ", day), form).date()
            # These are dates of things seen, so a two-digit year is never in the future.
            is_early = "%y" in form and found.year > datetime.date.today().year
            return found.replace(year=found.year - 100) if is_early else found
    raise ValueError(f'"{text}" is not a date: write it as YYYY-MM-DD')
