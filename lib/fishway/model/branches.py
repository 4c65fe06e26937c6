"""A group's anthropogenic barriers as the groups below see them.

A tributary that meets no other group is wholly above a crossing below, or not at all. So its barriers travel
as one row, with their list and their totals ready made, and a river's mouth need not read every culvert in
the basin.
"""

from collections import defaultdict

import numpy as np

from fishway.config.bundle import Config
from fishway.model.group import Group
from fishway.model.placing import POSITION
from fishway.model.upstream_parts import added_up, as_parts, sum_rows
from fishway.network.codes import positions
from fishway.table import Table, is_null, lookup, null_unless, objects


def upstream_lists(cfg: Config) -> dict[str, str | None]:
    """Each list of barriers above a crossing, and the access model that its barriers must be open to."""
    models = [] if cfg.quirks.some_totals_are_unfilled else cfg.access_models
    return {"barriers_anthropogenic_upstr": None} | {
        f"barriers_anthropogenic_{name}_upstr": name for name in models
    }


def each_alone(cfg: Config, barriers: Table) -> Table:
    """Barriers as branches of one."""
    ids = barriers.aggregated_crossings_id
    lists = {
        name: null_unless(barriers[f"barriers_{model}_dnstr"] == "", ids) if model else ids
        for name, model in upstream_lists(cfg).items()
    }
    return barriers.select("aggregated_crossings_id", "parent_id", *POSITION).assign(**lists)


def branches(group: Group, barriers: Table, parts: Table, meeting_codes: set[str]) -> tuple[Table, Table]:
    """The branches, and a part for each that holds the totals of its lowest barriers."""
    barriers = each_alone(group.cfg, barriers.take(positions(barriers)[0].upward_order()))
    code = objects(_branch_code(wscode or "", meeting_codes) for wscode in barriers.wscode_ltree.tolist())
    barriers, code = barriers.take(~is_null(code)), code[~is_null(code)]
    # Other groups may add to the totals of a barrier on a stream that they meet, so it keeps its own id.
    is_alone = np.array([wscode in meeting_codes for wscode in code.tolist()], dtype=bool)
    name = np.where(is_alone, barriers.aggregated_crossings_id, f"{group.wsg} " + code)
    joined = barriers.assign(aggregated_crossings_id=name).distinct("aggregated_crossings_id")
    branch = lookup(name, joined.aggregated_crossings_id)

    for column in upstream_lists(group.cfg):
        members: dict[int, list[str]] = defaultdict(list)
        for row, member in zip(branch[::-1].tolist(), barriers[column][::-1].tolist(), strict=True):
            members[row] += [member] if member else []
        joined = joined.assign(
            **{column: objects(";".join(members[row]) or None for row in range(len(joined)))}
        )

    parent_branch = np.append(branch, -1)[lookup(barriers.parent_id, barriers.aggregated_crossings_id)]
    # Only a bundle that subtracts has a use for the totals of a branch.
    is_lowest = (parent_branch != branch) & ~is_alone & group.cfg.quirks.below_barriers_is_a_difference
    rows, row = np.unique(branch[is_lowest], return_inverse=True)
    sums = sum_rows(added_up(group.cfg, parts, barriers.aggregated_crossings_id[is_lowest]), row, len(rows))
    return joined, as_parts(joined.take(rows), sums)


def _branch_code(wscode: str, meeting_codes: set[str]) -> str | None:
    """The code itself if groups meet on it; or else that of the tributary by which it joins one that they do."""
    branch = wscode
    while wscode and wscode not in meeting_codes:
        branch, wscode = wscode, wscode.rpartition(".")[0]
    return branch if wscode else None
