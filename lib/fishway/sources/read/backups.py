"""Old copies of a file beside it. Loaded with it, they would bring back the rows that it has withdrawn."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from fishway.files.sheet import Sheet
from fishway.files.spreadsheet import column_name
from fishway.sources.kinds import POSITION, Kind
from fishway.sources.read.coordinates import GEOMETRY, NUMBER_COLUMNS
from fishway.sources.read.layer import Layer
from fishway.sources.read.unpacking import SourceFile

_OLD = r"backups?|bak|bkp|old|older|copy(?:_of)?|orig|original|prev|previous|archived?|superseded|withdrawn"
_DAY = r"(?:19|20)\d\d_?[01]\d_?[0-3]\d(?:[t_]?\d{4,6})?|[0-3]\d_[0-3]\d_(?:19|20)\d\d"
# Crews also name separate files so, by season or by download.
_EDITION = r"(?:19|20)\d\d|v_?\d+|(?:rev|version)_?\d*|new|final|draft|latest|current|updated?|edited|revised"
_MARK = re.compile(rf"(?<![^_])(?:(?P<old>{_OLD})|(?P<day>{_DAY})|{_EDITION})(?![^_])")
_OF_A_VISIT = ("date", "pscis_id", "reference", "easting", "northing")


@dataclass(frozen=True)
class _Named:
    part: Layer | Sheet
    shown: str
    words: tuple[str, ...]  # of its path, without those that mark a version
    old_marks: frozenset[str]
    days: frozenset[str]


def versions_of_one(kind: Kind, parts: Sequence[tuple[SourceFile, Layer | Sheet]]) -> Iterator[str]:
    """A fault for each set of a table's files or tabs that look like versions of one."""
    alike: dict[Hashable, list[_Named]] = defaultdict(list)
    # A tab that is called nothing but `old` or `withdrawn` is a version of the others, whatever their names.
    with_old_tabs = {
        file
        for file, part in parts
        if isinstance(part, Sheet) and re.fullmatch(_OLD, column_name(part.title))
    }
    for file, part in parts:
        if not file.is_published:
            named = _named(file, part)
            alike[file if file in with_old_tabs else named.words].append(named)
    for versions in alike.values():
        if len(versions) > 1 and (pair := _marked_pair(versions) or _overlapping_pair(kind, versions)):
            yield (
                f"{pair[0].shown} and {pair[1].shown} look like versions of one file of {kind.name}. "
                "Move the old one out of what you load. If both hold rows to keep, name each for its crew "
                "or its area."
            )


def _named(file: SourceFile, part: Layer | Sheet) -> _Named:
    inner = part.title if isinstance(part, Sheet) else part.name
    inner = "" if inner == file.path.stem or re.fullmatch(r"Sheet ?1?", inner) else inner
    path = str(file.origin or file.path).removesuffix(file.suffix)
    text = column_name(re.sub(r"\(\d{1,3}\)", "", f"{path} {inner}"))
    marks = list(_MARK.finditer(text))
    return _Named(
        part,
        f"{file.path.parent.name}/{part.label}",
        tuple(word for word in _MARK.sub("", text).split("_") if word),
        frozenset(mark["old"] for mark in marks if mark["old"]),
        frozenset(mark["day"] for mark in marks if mark["day"]),
    )


def _marked_pair(versions: list[_Named]) -> tuple[_Named, _Named] | None:
    """One is called a backup, or is the other with a date added."""
    plain = min(versions, key=lambda version: len(version.old_marks) + len(version.days))
    for other in versions:
        if other.old_marks != plain.old_marks or other.days > plain.days:
            return plain, other
    return None


def _overlapping_pair(kind: Kind, versions: list[_Named]) -> tuple[_Named, _Named] | None:
    """Half or more of the smaller sheet's rows are about the same things as the other's."""
    columns = (*kind.key, *POSITION.split(), *NUMBER_COLUMNS, GEOMETRY, *_OF_A_VISIT)
    first_in: dict[Hashable, int] = {}
    sizes = []
    for index, version in enumerate(versions):
        rows = version.part.rows if isinstance(version.part, Sheet) else []
        subjects = {tuple(row.cells.get(column, "").lower() for column in columns) for row in rows}
        subjects = set(filter(any, subjects))
        sizes.append(len(subjects))
        for earlier, shared in Counter(first_in.setdefault(subject, index) for subject in subjects).items():
            if earlier != index and 2 * shared >= min(sizes[earlier], len(subjects)):
                return versions[earlier], version
    return None
