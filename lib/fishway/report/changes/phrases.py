"""The words and figures of a change report that every format shares."""

from fishway.compare.changes.change_account import Cause, Changes, Place, RankMove, rounded
from fishway.compare.changes.stretches import MEASURES
from fishway.files.terminal import some_of

NET_HEADINGS = ("Species", *(measure.capitalize() for measure in MEASURES))
RANK_HEADINGS = ("Crossing", "Stream", "Group", "Rank was", "Rank is", "Gain was (km)", "Gain is (km)")


def title(changes: Changes) -> str:
    return f"Changes from {changes.reference} to {changes.model}, in {some_of(changes.groups, 6)}"


def signed(km: float) -> str:
    """To 10 m, or to the metre if that would show nothing."""
    if not rounded(km):
        return "0"
    return f"{km:+,.2f}" if round(km, 2) else f"{km:+.3f}"


def cause_km(cause: Cause) -> str:
    """Both parts, where it gained in some places and lost in others."""
    if rounded(cause.gained_km) and rounded(cause.lost_km):
        return f"{signed(cause.gained_km)} {signed(-cause.lost_km)}"
    return signed(cause.km)


def net_rows(changes: Changes) -> list[list[str]]:
    """Under NET_HEADINGS, each species that has any stream: its net km, and that as a share of what there was."""
    return [
        [name, *map(_with_share, changes.net[code], changes.before[code])]
        for code, name in changes.species.items()
        if changes.before[code].any() or changes.after[code].any()
    ]


def effect(cause: Cause) -> str:
    """The measures that it moved, and for which species."""
    moved = {code: [bool(rounded(km)) for km in lengths] for code, lengths in cause.by_species.items()}
    measures = [name for number, name in enumerate(MEASURES) if any(each[number] for each in moved.values())]
    if not measures:
        return (
            "no net change"
            if rounded(cause.size_km)
            else "no km moved: it is behind, or beside, another barrier"
        )
    return f"{', '.join(measures)}: {', '.join(code for code in moved if any(moved[code]))}"


def where(place: Place) -> str:
    """The group, the line and measure as `make explain AT=` takes them, and latitude and longitude."""
    if place.blue_line_key is None:
        return ""
    degrees = f" ({place.latitude:.5f}, {place.longitude:.5f})" if place.latitude is not None else ""
    return f"{place.watershed_group_code} {place.blue_line_key}:{place.downstream_route_measure:.0f}{degrees}"


def rank_row(move: RankMove) -> list[str]:
    """Under RANK_HEADINGS."""
    ranks = ("none" if rank is None else str(rank) for rank in (move.rank_before, move.rank_after))
    gains = ("" if km is None else f"{km:,.2f}" for km in (move.gain_km_before, move.gain_km_after))
    return [move.id, move.place.stream_name or "", move.place.watershed_group_code or "", *ranks, *gains]


def remainder(changes: Changes) -> str:
    """A sentence on what no cause accounts for."""
    left = changes.unexplained
    if changes.is_all_explained:
        return "Every changed reach has a cause." if changes.causes else "No reach changed."
    place = (
        f" The longest part is on {left.place.stream_name}, {where(left.place)}." if where(left.place) else ""
    )
    return f"Unexplained: {cause_km(left)} km ({effect(left)}).{place}"


def more_causes(changes: Changes, shown: int) -> str:
    rest = changes.causes[shown:]
    return (
        f"and {len(rest):,} smaller causes, {signed(sum(cause.km for cause in rest))} km in all"
        if rest
        else ""
    )


def cautions(changes: Changes) -> list[str]:
    stale = f"STALE, and shown as last modelled: {some_of(changes.stale_groups)}. Run `make dispatch` first."
    return [stale, *changes.notes] if changes.stale_groups else changes.notes


def _with_share(km: float, before: float) -> str:
    return f"{signed(km)} ({100 * km / before:+.1f}%)" if rounded(km) and before else signed(km)
