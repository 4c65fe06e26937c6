"""Rounding as PostgreSQL does it, and finding the piece of a blue line that holds a measure."""

from decimal import Decimal

import numpy as np

from fishway.errors import UsageError
from fishway.table import Column, Index, Table

_FIRST_BLUE_LINE_KEY = 354087610
_METRES_PER_LINE = 10**7
_LARGEST_BLUE_LINE_KEY = 9 * 10**11  # its ids still fit in 64 bits


def rounded(values: Column, decimals: int = 0) -> Column:
    """As `round(x::numeric, n)`: to 15 significant digits first, then halves away from zero."""
    scaled = np.abs(values) * 10.0**decimals
    result = np.floor(scaled + 0.5)
    for row in np.flatnonzero(np.abs(scaled - np.floor(scaled) - 0.5) < scaled * 1e-13):
        result[row] = int(Decimal(f"{abs(values[row]):.15g}").scaleb(decimals) + Decimal("0.5"))
    return np.copysign(result, values) / 10.0**decimals + 0.0


def position_ids(points: Table) -> Column:
    """bcfishpass's id for each place, from its blue line and whole metre. Raises UsageError if one has none."""
    line, metre = points.blue_line_key, np.rint(points.downstream_route_measure)
    too_large = (np.abs(line) > _LARGEST_BLUE_LINE_KEY) | (metre >= _METRES_PER_LINE)
    if too_large.any():
        raise UsageError(
            f"Blue line {int(line[too_large][0])}, at {metre[too_large][0]:,.0f} m, cannot be given an id: keys go "
            f"up to {_LARGEST_BLUE_LINE_KEY:,} and measures stay under {_METRES_PER_LINE:,} m. Correct it."
        )
    return (line.astype(np.int64) - _FIRST_BLUE_LINE_KEY) * _METRES_PER_LINE + metre.astype(np.int64)


def as_one_key(line: Column, measure: Column) -> Column:
    """One column that sorts and matches exactly as the two do: complex numbers go by their real part first."""
    return line + 1j * measure


def last_starting_by(line: Column, measure: Column, piece_line: Column, piece_start: Column) -> Index:
    """For each (line, measure), the last piece of that line to start at or below the measure, or -1."""
    if not len(piece_line):
        return np.full(len(line), -1)
    pieces = as_one_key(piece_line, piece_start)
    order = np.argsort(pieces, kind="stable")
    place = np.searchsorted(pieces[order], as_one_key(line, measure), side="right") - 1
    piece = order[place]
    return np.where((place >= 0) & (piece_line[piece] == line), piece, -1)


def piece_at(line: Column, measure: Column, piece_line: Column, start: Column, end: Column) -> Index:
    """The piece with start <= measure < end, or -1."""
    piece = last_starting_by(line, measure, piece_line, start)
    return np.where(measure < np.append(end, -np.inf)[piece], piece, -1)
