"""The comparison table: kilometres on each side and their agreement, by species and habitat type."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from math import floor
from typing import NamedTuple

from fishway.compare.overlay import overlay
from fishway.compare.sides import Codes, Segments, is_mapping_code, split_column

MAPPING_CODE = "mapping_code"
HABITAT_TYPES = {
    "access": "accessible",
    "spawning": "spawning",
    "rearing": "rearing",
    MAPPING_CODE: MAPPING_CODE,
}
SPECIES_ABSENT = -9
WITHIN_TOLERANCE = "WITHIN_TOLERANCE"
UNEXPLAINED = "UNEXPLAINED"
NOT_COMPARED = "NOT_COMPARED"

# What a stretch counts as in one column: its mapping code, True for access or habitat, or None for nothing.
Values = dict[str, str | bool | None]


class Row(NamedTuple):
    """A figure is None where a side lacks the column; so is `diff_pct` where only the model has length."""

    wsg: str
    species: str
    habitat_type: str
    model_km: float | None
    reference_km: float | None
    diff_pct: float | None
    agreeing_km: float | None
    compared_km: float | None
    agreement_pct: float | None
    label: str = ""
    corrections: str = ""
    corrected_km: float | None = None
    net_agreement_pct: float | None = None  # counting what the corrections explain as agreeing


def measured_row(
    wsg: str,
    species: str,
    habitat_type: str,
    model_km: float | None,
    reference_km: float | None,
    agreeing_km: float,
    compared_km: float,
) -> Row:
    if model_km is None or reference_km is None:
        return Row(wsg, species, habitat_type, _km(model_km), _km(reference_km), None, None, None, None)
    diff_pct: float | None
    if reference_km:
        # Adding zero turns -0.0 into 0.0.
        diff_pct = round(100 * (model_km - reference_km) / reference_km, 3) + 0.0
    else:
        diff_pct = None if model_km else 0.0
    agreement = agreement_pct(agreeing_km, compared_km)
    lengths = _km(model_km), _km(reference_km), diff_pct, _km(agreeing_km), _km(compared_km)
    return Row(wsg, species, habitat_type, *lengths, agreement, "", "", 0.0, agreement)


def agreement_pct(agreeing_km: float, compared_km: float) -> float:
    """Rounded down, so that 100 means everywhere."""
    return floor(round(1e5 * agreeing_km / compared_km, 6)) / 1000 if compared_km else 100.0


def _km(length: float | None) -> float | None:
    return None if length is None else round(length, 3)


def value_reader(side: Segments) -> Callable[[Codes | None], Values]:
    """Turns a segment's codes into what it counts as. No segment counts as nothing in every column."""
    access_columns = {name: f"access_{split_column(name)[1]}" for name in side.columns}

    @cache
    def values(codes: Codes | None) -> Values:
        found: Values = dict.fromkeys(side.columns)
        by_column = dict(zip(side.columns, codes or (), strict=False))
        for name, code in by_column.items():
            if is_mapping_code(name):
                found[name] = str(code or "")
            # bcfishpass's tables keep known habitat of an absent species; its view hides it.
            elif int(code or 0) > 0 and by_column.get(access_columns[name]) != SPECIES_ABSENT:
                found[name] = True
        return found

    return values


def compare_segments(wsg: str, model: Segments, reference: Segments) -> list[Row]:
    """A row for each column that either side has. Length on one side only counts against agreement."""
    ours, theirs = value_reader(model), value_reader(reference)
    pairs: dict[tuple[Codes | None, Codes | None], float] = defaultdict(float)
    for _, start, end, our_codes, their_codes in overlay(model.rows, reference.rows):
        pairs[our_codes, their_codes] += (end - start) / 1000
    overlaid = [(ours(our_codes), theirs(their_codes), km) for (our_codes, their_codes), km in pairs.items()]
    model_km, reference_km = _lengths(model, ours), _lengths(reference, theirs)

    rows = []
    for name in {*model.columns, *reference.columns}:
        agreeing_km = compared_km = 0.0
        for our_values, their_values, km in overlaid:
            our_value, their_value = our_values.get(name), their_values.get(name)
            if our_value is not None or their_value is not None:
                compared_km += km
                agreeing_km += km * (our_value == their_value)
        prefix, species = split_column(name)
        lengths = model_km.get(name), reference_km.get(name), agreeing_km, compared_km
        rows.append(measured_row(wsg, species, HABITAT_TYPES[prefix], *lengths))
    return in_order(rows)


def in_order(rows: Iterable[Row]) -> list[Row]:
    types = list(HABITAT_TYPES.values())
    return sorted(rows, key=lambda row: (row.wsg, row.species, types.index(row.habitat_type)))


def _lengths(side: Segments, values: Callable[[Codes | None], Values]) -> dict[str, float]:
    by_codes: dict[Codes, float] = defaultdict(float)
    for _, start, end, codes in side.rows:
        by_codes[codes] += (end - start) / 1000
    counted = [(values(codes), km) for codes, km in by_codes.items()]
    return {name: sum((km for found, km in counted if found[name] is not None), 0.0) for name in side.columns}


def agreement_under(rows: Iterable[Row], pct: float) -> list[Row]:
    """The rows, of any habitat type, that agree on less than `pct` of their length, corrections aside."""
    return [row for row in rows if row.net_agreement_pct is not None and row.net_agreement_pct < pct]
