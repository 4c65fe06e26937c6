"""The natural barrier that closes a stream, as the tiles describe it."""

import numpy as np
import pyarrow as pa

from fishway.config.rules import AccessModel
from fishway.model.barrier_sets import with_source_ids
from fishway.network.measures import position_ids
from fishway.publish.export.degrees import Degrees
from fishway.publish.export.tiles.repeated_texts import relabelled
from fishway.table import Table, is_in


class ClosingBarriers:
    def __init__(self, rows: Table, degrees: Degrees) -> None:
        """`rows` are those of closing_barriers.sql."""
        self._barriers = barriers = with_source_ids(rows)
        points = degrees.points(np.column_stack([barriers.x, barriers.y]))
        self._described = [
            f"{source};{longitude};{latitude};{name or ''}"
            for source, (longitude, latitude), name in zip(
                barriers.barrier_source, points, barriers.name, strict=True
            )
        ]

    def lowest(self, model: AccessModel, lists: pa.DictionaryArray) -> pa.DictionaryArray:
        """The lowest of each of an access model's lists of natural barriers, as `source;longitude;latitude;name`."""
        barriers = self._barriers
        ids = position_ids(barriers).astype(str) if model.position_ids else barriers.id
        stopping = [
            each for each in set(barriers.blocks_species) if set(model.species) <= set(each.split(";"))
        ]
        rows = np.flatnonzero(is_in(barriers.blocks_species, stopping))
        by_id = dict(zip(ids[rows].tolist(), map(self._described.__getitem__, rows.tolist()), strict=True))
        return relabelled(lists, lambda text: by_id.get(text.rpartition(";")[2]))
