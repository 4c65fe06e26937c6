"""What the tiles show, read from the database into files, so that a process with no connection can cut them."""

import pickle
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from fishway.frame import Frame
from fishway.publish.export.degrees import Degrees
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.cutting import Features
from fishway.publish.export.tiles.land_layers import land_sheets
from fishway.publish.export.tiles.model_layers import model_sheets


@dataclass(frozen=True)
class Sheets:
    """A file of pickled `cutting.Sheet`s, and where they are on Earth."""

    path: Path
    frame: Frame
    bounds: list[float]

    def features(self) -> Iterator[Features]:
        """Those of each sheet in turn."""
        degrees = Degrees(self.frame)
        with self.path.open("rb") as file:
            while file.peek(1):
                yield from pickle.load(file)(degrees)


def write_sheets(snapshot: Snapshot, streams: Path, path: Path) -> Sheets:
    """`streams` is the GeoParquet file of the snapshot's streams, which the sheets refer to."""
    path.touch(mode=0o600, exist_ok=False)  # whoever can write a pickle can run code in its reader
    with path.open("wb") as file:
        for sheets in (model_sheets(snapshot, streams), land_sheets(snapshot)):
            with closing(sheets):
                for sheet in sheets:
                    pickle.dump(sheet, file)
    return Sheets(path, snapshot.frame, snapshot.bounds)
