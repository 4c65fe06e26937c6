"""The crossings that moved in rank. Each side is ranked by the functions that `make rank` uses."""

import sys
from collections.abc import Sequence

import numpy as np

from fishway.compare.changes.barrier_changes import read_barriers
from fishway.compare.changes.change_account import RankMove, rounded
from fishway.compare.changes.editions import Edition
from fishway.compare.changes.gazetteer import Gazetteer
from fishway.compare.changes.pairing import Pair
from fishway.compare.changes.stretches import STAGES, with_side_channels
from fishway.plan.area import Area
from fishway.plan.gains import gains
from fishway.plan.ranking import rank_candidates, rank_measures
from fishway.plan.reaches import habitat_km
from fishway.plan.start_points import BARRIERS_BELOW
from fishway.table import Table, concat, is_in, objects


def habitat_behind_barriers(pair: Pair, counted: Table) -> Table:
    """As little of a group's segments as a ranking needs, so that a province's fit in memory."""
    codes = [f"{stage}_{code}" for code in pair.species for stage in STAGES]
    rows = counted.take(
        (habitat_km(counted, pair.species, "either") > 0) & counted[BARRIERS_BELOW].astype(bool)
    )
    return rows.select("edge_type", "length_metre", "per_km").assign(
        **{name: rows[name].astype(np.int8) for name in codes},
        **{BARRIERS_BELOW: objects(map(sys.intern, rows[BARRIERS_BELOW].tolist()))},
    )


def ranked(pair: Pair, side: Edition, area: Area, wsgs: Sequence[str], habitat: list[Table]) -> Table:
    """The ranking of one side's barriers in `wsgs`, given the `habitat` of those groups and the ones above."""
    measures = rank_measures(pair.species, "either")
    above = gains(area, concat(*habitat), measures)
    candidates = []
    for wsg in wsgs:
        barriers = read_barriers(side, wsg)
        barriers = barriers.take(is_in(barriers.id, above.ids) & barriers.blocks_species.astype(bool))
        candidates.append(with_side_channels(pair, side, wsg, barriers))
    barriers = concat(*candidates)
    below = [text.count(";") + 1 if text else 0 for text in barriers[BARRIERS_BELOW].tolist()]
    return rank_candidates(barriers.assign(barriers_below=np.array(below, dtype=np.int64)), above, *measures)


def rank_moves(before: Table, after: Table, gazetteer: Gazetteer) -> list[RankMove]:
    """The crossings whose rank differs, the largest move first. Having no rank counts as coming last."""
    was, now = ({row.id: row for row in side.rows()} for side in (before, after))
    last = 1 + max((row.rank_combined for side in (was, now) for row in side.values()), default=0)
    moves = []
    for crossing in sorted(was.keys() | now.keys()):
        rows = was.get(crossing), now.get(crossing)
        rank_before, rank_after = (row.rank_combined if row else None for row in rows)
        if rank_before != rank_after:
            gain_before, gain_after = (rounded(row.gain_km) if row else None for row in rows)
            place = gazetteer.of_barrier(now.get(crossing) or was[crossing])
            moves.append(RankMove(crossing, rank_before, rank_after, gain_before, gain_after, place))
    return sorted(moves, key=lambda move: -abs((move.rank_after or last) - (move.rank_before or last)))
