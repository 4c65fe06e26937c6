"""Giving each row of a comparison its label, from the corrections and the taxonomy."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fishway.compare.agreement import HABITAT_TYPES, UNEXPLAINED, Row, agreement_pct, measured_row
from fishway.compare.differences import Difference
from fishway.compare.sides import split_column


@dataclass
class _Tally:
    """One column's differing stream, in km."""

    corrected: float = 0.0
    other: float = 0.0
    taken_away: float = 0.0  # corrected, and counted by the reference alone
    added: float = 0.0  # corrected, and counted by the model alone
    by_name: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def labelled(rows: Iterable[Row], found: list[Difference], known: Callable[[Row], str]) -> list[Row]:
    """The rows with their labels and corrections. `known` gives the taxonomy's label for a row."""
    tallies = _tallies(found)
    return [_label(row, tallies[row.species, row.habitat_type], known) for row in rows]


def _tallies(found: list[Difference]) -> dict[tuple[str, str], _Tally]:
    by_column: dict[str, _Tally] = defaultdict(_Tally)
    for each in found:
        km = (each.end - each.start) / 1000
        for column in each.columns:
            tally = by_column[column]
            if column not in each.corrections:
                tally.other += km
                continue
            tally.corrected += km
            tally.taken_away += km * (each.model[column] is None)
            tally.added += km * (each.reference[column] is None)
            for name in each.corrections[column]:
                tally.by_name[name] += km
    tallies: dict[tuple[str, str], _Tally] = defaultdict(_Tally)
    for column, tally in by_column.items():
        prefix, species = split_column(column)
        tallies[species, HABITAT_TYPES[prefix]] = tally
    return tallies


def _label(row: Row, tally: _Tally, known: Callable[[Row], str]) -> Row:
    if not tally.corrected or row.model_km is None or row.compared_km is None:
        return row._replace(label=known(row))
    names = ";".join(sorted(tally.by_name, key=lambda name: (-tally.by_name[name], name)))
    label = names
    if tally.other:
        # What is left is judged as if the model had the reference's values wherever a correction acts.
        model_km, compared_km = row.model_km + tally.taken_away - tally.added, row.compared_km - tally.added
        rest = measured_row(*row[:3], model_km, row.reference_km, compared_km - tally.other, compared_km)
        label = UNEXPLAINED if known(rest) == UNEXPLAINED else f"{names};{known(rest)}"
    return row._replace(
        label=label,
        corrections=names,
        corrected_km=round(tally.corrected, 3),
        net_agreement_pct=agreement_pct(max(row.compared_km - tally.other, 0), row.compared_km),
    )
