"""Modelling a group again in memory with some of bcfishpass's defects switched on. Nothing is written."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fishway import db
from fishway.compare.replay.barrier_variants import BarrierVariants
from fishway.compare.replay.barriers_below import BarriersBelow
from fishway.compare.replay.stream_variants import Modelled, StreamVariants
from fishway.compare.replay.variants import Defects, inputs_of, quietly, with_defects
from fishway.compare.sides import POSITION, Segments
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.pipeline.inputs.run import Run
from fishway.table import concat, is_in

_NONE = Defects()


class Replay:
    """One group, whose inputs are read once. `columns` are the compared columns to give."""

    def __init__(self, conn: db.Connection, run: Run, wsg: str, columns: list[str]) -> None:
        self._group, self._columns = run.group(wsg), columns
        inputs = inputs_of(conn, run, wsg, "barriers", "model")
        stored = inputs["other_barriers"]
        self._typed_in = stored.take(~is_in(stored.barrier_source, BUILT_SOURCES))
        self._below = BarriersBelow(conn, run, wsg)
        self._barriers, self._streams = BarrierVariants(inputs), StreamVariants(inputs)

    def segments(self, variants: Sequence[Defects], lines: set[int]) -> Iterator[Segments]:
        """Yield the group's segments as its bundle makes them, and then as each set of defects would.

        Args:
            variants: The sets of defects to switch on.
            lines: The blue line keys whose segments are wanted.
        """
        bundles = {defects: with_defects(self._group.cfg, defects) for defects in (_NONE, *variants)}
        with quietly():
            self._below.make(bundles)
        plain = self._modelled(_NONE, bundles[_NONE])
        plain_segments = _segments(plain, self._columns, lines)
        yield plain_segments
        for defects in variants:
            variant = self._modelled(defects, bundles[defects])
            is_plain = all(table is plain_table for table, plain_table in zip(variant, plain, strict=True))
            yield plain_segments if is_plain else _segments(variant, self._columns, lines)

    def _modelled(self, defects: Defects, cfg: Config) -> Modelled:
        group = replace(self._group, cfg=cfg)
        with quietly():
            own = self._barriers.barriers(group)
            self._below.pass_on(defects, own)
            return self._streams.modelled(group, own, concat(self._typed_in, *self._below.of(defects)))


def _segments(modelled: Modelled, columns: list[str], lines: set[int]) -> Segments:
    wanted = np.flatnonzero(is_in(modelled.streams.blue_line_key, lines))
    results = modelled.access.columns | modelled.habitat.columns | modelled.mapping_codes.columns
    codes = [results[name][wanted].tolist() for name in columns]
    positions = [modelled.streams[name][wanted].tolist() for name in POSITION]
    return Segments(columns, list(zip(*positions, zip(*codes, strict=True), strict=True)), "")
