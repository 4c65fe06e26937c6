"""What the map's search finds: named places with their crossings, and crossings by any id or by name."""

import re
import unicodedata
from collections import defaultdict

import numpy as np

from fishway.publish.export import surroundings
from fishway.publish.export.degrees import around
from fishway.publish.export.map_files import MapFiles, Record
from fishway.publish.export.selection import Snapshot

PLACES_IN_A_FILE = 200
TERMS_IN_A_FILE = 5_000
_MATCHES_FOR_A_TERM = 50  # hundreds of names end in Road
_LISTED_CROSSINGS = 500


def plain(text: str) -> str:
    """As `plain` in the page's words.js: without case, accents or punctuation."""
    if text.isascii() and text.isalnum():  # as most ids are
        return text.lower()
    letters = "".join(
        each for each in unicodedata.normalize("NFD", text) if unicodedata.category(each)[0] != "M"
    )
    return re.sub(r"[\s-]+", " ", re.sub("['’.]", "", letters)).strip().lower()


class SearchIndex:
    """A term leads to matches, each of which is a kind (`crossing` or `place`), a key, a name and a note."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._terms: dict[str, list[tuple[str, str, str, str]]] = defaultdict(list)
        self._places: dict[str, Record] = {}

    def add_crossing(self, id_: str, record: Record) -> None:
        """Its own id needs no term, since the files of crossings are in that order."""
        where = ", ".join(filter(None, [record.get("road"), record.get("stream")]))
        others = {*record.get("other_ids", ()), *filter(None, [record.get("reference")])} - {id_}
        for other in sorted(others) if id_ == plain(id_) else sorted({*others, id_}):
            self._terms[plain(other)].append(("crossing", id_, other, where))
        if road := record.get("road"):
            kind = "railway" if record.get("feature") == "RAIL" else "road"
            self._place(kind, road, record["group"], record["point"] * 2)["crossings"].append(id_)
        elif name := record.get("name"):
            self._add_name(name, ("crossing", id_, name, where))

    def write(self, files: MapFiles, briefs: dict[str, Record]) -> Record:
        """Write the files, given each crossing `in_brief`. Returns what map.json must say of them."""
        self._add_surroundings()
        for key, place in sorted(self._places.items()):
            self._add_name(
                place["name"], ("place", key, place["name"], f"{place['kind'].title()}, {place['group']}")
            )
        streams = self._add_streams()
        files.write("map_streams", len(streams), streams=streams)

        def listed(place: Record) -> Record:
            ids = place["crossings"]
            return place | {"count": len(ids), "crossings": [briefs[id_] for id_ in ids[:_LISTED_CROSSINGS]]}

        places = ((key, listed(place)) for key, place in sorted(self._places.items()))
        terms = ((term, found[:_MATCHES_FOR_A_TERM]) for term, found in sorted(self._terms.items()) if term)
        return {
            "first_place_keys": files.write_in_parts("places", places, PLACES_IN_A_FILE),
            "first_terms": files.write_in_parts("terms", terms, TERMS_IN_A_FILE),
        }

    def _add_name(self, name: str, match: tuple[str, str, str, str]) -> None:
        """A name is found from the start of any of its words."""
        words = plain(name).split(" ")
        self._terms[" ".join(words)].insert(0, match)
        for start in range(1, len(words)):
            self._terms[" ".join(words[start:])].append(match)

    def _place(self, kind: str, name: str, group: str, bounds: list[float], number: int = 0) -> Record:
        """The place of that name in the group, made if it is new, and grown to hold `bounds`."""
        key = ":".join([kind, group, name, *([str(number)] if number else [])])
        new = {"kind": kind, "name": name, "group": group, "bounds": bounds, "crossings": []}
        place = self._places.setdefault(key, new)
        place["bounds"] = around([place["bounds"], bounds])
        return place

    def _add_surroundings(self) -> None:
        """A road is one place in each group. Lakes of one name are each their own."""
        snapshot, waters = self.snapshot, defaultdict[tuple[str, str], int](int)
        tables = [(rows, False) for rows in surroundings.roads(snapshot)]
        tables += [(rows, True) for rows in surroundings.waters(snapshot)]
        for rows, is_water in tables:
            for batch in snapshot.batches(snapshot.query("map_named", rows=rows), 10_000):
                boxes = np.array([row[2:] for row in batch])
                groups = self._nearest_groups((boxes[:, :2] + boxes[:, 2:]) / 2)
                for (kind, name, *_), group, bounds in zip(
                    batch, groups, snapshot.degrees.boxes(boxes), strict=True
                ):
                    if is_water:
                        self._place(kind, name, group, bounds, waters[name, group])
                        waters[name, group] += 1
                    else:
                        self._place(kind if kind == "railway" else "road", name, group, bounds)

    def _nearest_groups(self, xy: np.ndarray) -> list[str]:
        """By the middles of the groups, each distance taken in proportion to its group's size."""
        codes, extents = list(self.snapshot.extents), np.array(list(self.snapshot.extents.values()))
        middles, sizes = (extents[:, :2] + extents[:, 2:]) / 2, (extents[:, 2:] - extents[:, :2]).clip(min=1)
        distances = (((xy[:, None] - middles) / sizes) ** 2).sum(axis=2)
        return [codes[nearest] for nearest in distances.argmin(axis=1).tolist()]

    def _add_streams(self) -> list[list[object]]:
        """Streams are few enough for one file, in which any part of a name is found. Returns its rows."""
        rows = self.snapshot.conn.execute(self.snapshot.query("map_streams")).fetchall()
        boxes = self.snapshot.degrees.boxes([row[3] for row in rows])
        streams: list[list[object]] = []
        for (name, number, group, _, ids), bounds in zip(rows, boxes, strict=True):
            self._place("stream", name, group, bounds, number).update(
                watershed_key=number, crossings=ids or []
            )
            streams.append([name, group, bounds, number])
        return streams
