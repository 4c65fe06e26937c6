"""The stretches where a model and its reference differ, and the corrections that make them differ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from fishway.compare.agreement import Values, value_reader
from fishway.compare.overlay import overlay
from fishway.compare.sides import Codes, Segments

TOGETHER = "SEVERAL_CORRECTIONS"  # all of them give the reference's value, but no one of them decides it
# Finding which act together takes as many runs again, so it is done only for this share of what they explain.
WORTH_NAMING = 0.05
_UNNAMED = frozenset[str]()

# Given sets of defects and blue line keys, yields those lines' segments with no defect and then with each set.
Replay = Callable[[Sequence[frozenset[str]], set[int]], Iterator[Segments]]
_Reader = Callable[[Codes | None], Values]


class Difference(NamedTuple):
    """A stretch, in metres. `corrections` names, for each of `columns` that they explain, those that do."""

    line: int
    start: float
    end: float
    model: Values
    reference: Values
    columns: tuple[str, ...]  # those that differ
    corrections: dict[str, frozenset[str]]


def differences(model: Segments, reference: Segments) -> list[Difference]:
    """Every stretch on which the two sides count differently in a column that both have, in order."""
    ours, theirs = value_reader(model), value_reader(reference)
    shared = [name for name in model.columns if name in reference.columns]

    @cache
    def judged(our_codes: Codes | None, their_codes: Codes | None) -> tuple[Values, Values, tuple[str, ...]]:
        our_values, their_values = ours(our_codes), theirs(their_codes)
        columns = tuple(name for name in shared if our_values[name] != their_values[name])
        return our_values, their_values, columns

    found = []
    for line, start, end, our_codes, their_codes in overlay(model.rows, reference.rows):
        our_values, their_values, columns = judged(our_codes, their_codes)
        if columns:
            found.append(Difference(line, start, end, our_values, their_values, columns, {}))
    return found


def with_corrections(
    found: list[Difference], defects: Iterable[str], replay: Replay
) -> tuple[list[Difference], bool]:
    """Name the corrections behind each difference, where there is evidence for it.

    The evidence is that the rules give the model's value there, and give the reference's once every defect is
    switched on. A correction is named if switching on its defect alone changes that value; or, failing any
    such, if the reference's value cannot be had without it; see WORTH_NAMING.

    Returns:
        The differences, and whether the rules gave the model's value on every one.
    """
    every = frozenset(defects)
    alone = sorted(every)
    runs = replay([every, *(frozenset([name]) for name in alone)], {each.line for each in found})
    plain, defective = next(runs), next(runs)
    values = value_reader(plain)
    found, is_reproduced = _explained(found, plain, defective, values)
    if not any(each.corrections for each in found):
        return found, is_reproduced
    explained, plain_rows = _open(found, lambda _: True), set(plain.rows)
    for name, segments in zip(alone, runs, strict=True):
        if segments is not plain:
            # On any other line the segments are the plain ones, which give the model's values.
            lines = {row[0] for row in plain_rows.symmetric_difference(segments.rows)}
            on_those = [(each, columns) for each, columns in explained if each.line in lines]
            _credit(name, on_those, segments, values, "model")
    unnamed = _open(found, lambda names: not names)
    if _metres(unnamed) > WORTH_NAMING * _metres(explained):
        runs = replay([every - {name} for name in alone], {each.line for each, _ in unnamed})
        next(runs)
        for name, segments in zip(alone, runs, strict=True):
            _credit(name, unnamed, segments, values, "reference")
    for each, columns in _open(found, lambda names: not names):
        each.corrections.update(dict.fromkeys(columns, frozenset([TOGETHER])))
    return found, is_reproduced


def _explained(
    found: list[Difference], plain: Segments, defective: Segments, values: _Reader
) -> tuple[list[Difference], bool]:
    """The differences, cut wherever either run is, with no names yet for the columns that are explained."""
    both: list[Any] = [(*piece[:3], piece[3:]) for piece in overlay(plain.rows, defective.rows)]
    pieces, is_reproduced = [], True
    for number, start, end, codes in _under(found, both):
        each = found[number]
        ours, theirs = map(values, codes or (None, None))
        reproduced = [name for name in each.columns if ours[name] == each.model[name]]
        is_reproduced &= len(reproduced) == len(each.columns)
        columns = [name for name in reproduced if theirs[name] == each.reference[name]]
        corrections = dict.fromkeys(columns, _UNNAMED)
        pieces.append(
            Difference(each.line, start, end, each.model, each.reference, each.columns, corrections)
        )
    return pieces, is_reproduced


def _open(
    found: list[Difference], is_open: Callable[[frozenset[str]], bool]
) -> list[tuple[Difference, list[str]]]:
    """The differences that have explained columns whose names pass the test, with those columns."""
    columns = ([name for name, names in each.corrections.items() if is_open(names)] for each in found)
    return [(each, its_columns) for each, its_columns in zip(found, columns, strict=True) if its_columns]


def _metres(found: list[tuple[Difference, list[str]]]) -> float:
    return sum((each.end - each.start) * len(columns) for each, columns in found)


def _credit(
    name: str, explained: list[tuple[Difference, list[str]]], segments: Segments, values: _Reader, side: str
) -> None:
    """Add the name wherever `segments` depart from that side of the difference."""
    for number, _, _, codes in _under([each for each, _ in explained], segments.rows):
        each, columns = explained[number]
        found, expected = values(codes), getattr(each, side)
        for column in columns:
            if found[column] != expected[column]:
                each.corrections[column] |= {name}


def _under(found: list[Difference], rows: list[Any]) -> Iterator[tuple[int, float, float, Any]]:
    """Each piece of each difference: its place in `found`, its ends, and the codes that `rows` have there."""
    numbered: list[Any] = [(*each[:3], (number,)) for number, each in enumerate(found)]
    lines = {each.line for each in found}
    for _, start, end, number, codes in overlay(numbered, [row for row in rows if row[0] in lines]):
        if number is not None:
            yield int(number[0] or 0), start, end, codes
