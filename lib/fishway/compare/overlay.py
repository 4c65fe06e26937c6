"""Two segmentations of the same streams, laid over each other by measure."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf
from operator import itemgetter

from fishway.compare.sides import Codes, Segment

# Neighbouring features of the Freshwater Atlas overlap or part by up to 3 mm. That is not a difference.
ROUNDING_M = 0.01
_MEASURES = itemgetter(1, 2)

# Blue line, from, to, the model's codes, the reference's codes. None: that side has no segment here.
Piece = tuple[int, float, float, Codes | None, Codes | None]


def overlay(model: list[Segment], reference: list[Segment]) -> Iterator[Piece]:
    """Every stretch that either side covers, once, cut wherever either side is cut, in order."""
    ours, theirs = _by_line(model), _by_line(reference)
    for line in sorted(ours.keys() | theirs.keys()):
        yield from _overlay_line(line, iter(ours.get(line, [])), iter(theirs.get(line, [])))


def _by_line(segments: list[Segment]) -> dict[int, list[Segment]]:
    lines: dict[int, list[Segment]] = defaultdict(list)
    for segment in segments:
        lines[segment[0]].append(segment)
    for its_segments in lines.values():
        its_segments.sort(key=_MEASURES)
    return lines


def _overlay_line(line: int, model: Iterator[Segment], reference: Iterator[Segment]) -> Iterator[Piece]:
    past_the_end: Segment = (line, inf, inf, ())
    position = -inf
    ours, theirs = next(model, past_the_end), next(reference, past_the_end)
    while True:
        while ours[2] <= position:
            ours = next(model, past_the_end)
        while theirs[2] <= position:
            theirs = next(reference, past_the_end)
        start = max(position, min(ours[1], theirs[1]))
        if start == inf:
            return
        in_ours, in_theirs = ours[1] <= start, theirs[1] <= start
        position = min(ours[2] if in_ours else ours[1], theirs[2] if in_theirs else theirs[1])
        if position - start >= ROUNDING_M:
            yield line, start, position, ours[3] if in_ours else None, theirs[3] if in_theirs else None
