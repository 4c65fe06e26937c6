"""What the totals lack because it is not loaded: groups above, and streams in a gap."""

import numpy as np

from fishway.network.codes import positions
from fishway.network.relations import upstream
from fishway.pipeline.inputs.run import Outlet, Run
from fishway.table import Column, Mask, Table, null_if_blank, objects


def with_unloaded(run: Run, wsg: str, crossings: Table, missing: Column) -> Column:
    """Each crossing's `totals_missing_groups`, with the unloaded groups above it and the gaps that bear on it."""
    gaps, outlets = run.gap_lines.get(wsg, []), run.unloaded_outlets.get(wsg, [])
    if not len(crossings) or not (gaps or outlets):
        return missing
    main_flow = crossings.blue_line_key == crossings.watershed_key
    lacking: list[tuple[str, Mask]] = []
    for gap in gaps:
        if gap.blue_line_key is None:  # what lies below every crossing of the group is unknown
            lacking.append((gap.name, np.ones(len(crossings), dtype=bool)))
        else:
            on_its_way = crossings.blue_line_key == gap.blue_line_key
            lacking.append((gap.name, on_its_way & (crossings.downstream_route_measure <= gap.measure_max)))
    for group in {outlet.wsg for outlet in outlets}:
        its_outlets = [outlet for outlet in outlets if outlet.wsg == group]
        lacking.append((group, main_flow & _is_below(crossings, its_outlets)))
    names = [set(text.split(";")) if text else set() for text in missing.tolist()]
    for name, is_lacking in lacking:
        for row in np.flatnonzero(is_lacking):
            names[row].add(name)
    return null_if_blank(objects(";".join(sorted(each)) for each in names))


def _is_below(crossings: Table, outlets: list[Outlet]) -> Mask:
    if any(outlet.wscode is None for outlet in outlets):  # so it could enter anywhere
        return np.ones(len(crossings), dtype=bool)
    places = Table(
        blue_line_key=np.array([outlet.blue_line_key for outlet in outlets]),
        downstream_route_measure=np.array([outlet.measure for outlet in outlets]),
        wscode_ltree=objects(outlet.wscode for outlet in outlets),
        localcode_ltree=objects(outlet.localcode or outlet.wscode for outlet in outlets),
    )
    at_crossings, at_outlets = positions(crossings, places)
    return upstream(at_crossings, at_outlets).any(np.ones(len(outlets), dtype=bool))
