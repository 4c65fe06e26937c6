"""The Canadian Wildlife Federation's ranking: sets of barriers along each stream, their ranks and tiers."""

import numpy as np

from fishway.table import Column, Table, objects, sort_order, starts_run

_SMALL_GAIN_KM = 0.5
_TIERS, _SETS_PER_TIER = "ABCD", 10


def rank_sets(candidates: Table) -> Table:
    """The candidates, best first, with their sets and ranks. A set is named after its lowest barrier.

    They need `id`, `line`, `measure`, `barriers_below`, `gain` (km up to the next barriers) and `upstream`.
    """
    rows = candidates.sort("line", "measure", "id")
    if not len(rows):
        starts = np.zeros(0, dtype=np.int64)
    else:
        lines = np.split(rows.gain, np.flatnonzero(starts_run(rows.line))[1:])
        starts = np.cumsum([0, *(size for gains in lines for size in _set_sizes(gains))])[:-1]
    size = np.diff(starts, append=len(rows))
    member_of = np.repeat(np.arange(len(starts)), size)
    set_id = rows.id[starts]
    gain = np.add.reduceat(rows.gain, starts)
    # Sums that differ only by rounding are ties, which go by id.
    mean = (gain / size).round(9)
    upstream = np.maximum.reduceat(rows.upstream, starts).round(9)

    # Every barrier takes a place in the immediate order, and a set has the place of its lowest barrier.
    is_small = mean < _SMALL_GAIN_KM
    immediate = _places(is_small[member_of], rows.barriers_below, -mean[member_of], rows.id)[starts]
    potential = _places(-upstream, set_id)
    combined = _places(immediate + potential, set_id)
    sets = Table(
        rank_combined=combined,
        tier=objects(_TIERS[min((rank - 1) // _SETS_PER_TIER, len(_TIERS) - 1)] for rank in combined),
        set_id=set_id,
        set_barriers=size,
        set_gain=gain,
        set_mean_gain=mean,
        rank_immediate=immediate,
        rank_potential=potential,
    )
    return rows.assign(**sets.take(member_of).columns).sort("rank_combined")


def _set_sizes(gains: Column) -> list[int]:
    """From downstream, the shortest run with the best mean gain; then the same for the rest."""
    sizes = []
    while len(gains):
        sizes.append(1 + int(np.argmax((np.cumsum(gains) / np.arange(1, len(gains) + 1)).round(9))))
        gains = gains[sizes[-1] :]
    return sizes


def _places(*keys: Column) -> Column:
    return np.argsort(sort_order(*keys)) + 1
