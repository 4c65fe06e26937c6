"""Whether each kind of crossing stands and is a barrier, after fixes. Nothing here needs to know where it is."""

import numpy as np

from fishway.config.bundle import Config
from fishway.network.measures import position_ids
from fishway.source_tables import MODELLED_IDS_FROM, USER_IDS_FROM
from fishway.table import Column, Mask, Table, coalesce, is_in, is_null, null_if_blank, objects

STATUSES = ("BARRIER", "POTENTIAL", "PASSABLE", "UNKNOWN")
_STRUCTURES, _NO_STRUCTURE = ("OBS", "CBS"), ("NONE", "FORD")


def as_text(ids: Column) -> Column:
    """Whole numbers as the text of `aggregated_crossings_id`."""
    return objects(map(str, ids.astype(np.int64).tolist()))


def modelled_ids(modelled_crossing_id: Column) -> Column:
    """The `aggregated_crossings_id` of each modelled crossing."""
    return as_text(modelled_crossing_id + MODELLED_IDS_FROM)


def user_ids(user_crossing_misc_id: Column) -> Column:
    """The `aggregated_crossings_id` of each of a user's own crossings."""
    return as_text(user_crossing_misc_id + USER_IDS_FROM)


def in_capitals(words: Column) -> Column:
    """Coded words as their codes, whatever their case and spacing. A blank is null."""
    return null_if_blank(objects((word or "").strip().upper() for word in words.tolist()))


def known_status(cfg: Config, words: Column) -> Column:
    """Each word as one of STATUSES: UNKNOWN if it is blank or no such word."""
    if cfg.quirks.unknown_status_is_kept:
        return words
    codes = in_capitals(words)
    return np.where(is_in(codes, STATUSES), codes, "UNKNOWN")


def assessed_status(cfg: Config, records: Table) -> Column:
    """The barrier status of PSCIS records: `user_barrier_status`, or else `current_barrier_result_code`."""
    return known_status(
        cfg, coalesce(in_capitals(records.user_barrier_status), records.current_barrier_result_code)
    )


def crew_overrules(status_fix: Column, crews_status: Column) -> Mask:
    """Whether the point of a crew gives an assessment its status. A fix that names the assessment outranks it."""
    return is_null(status_fix) & ~is_in(crews_status, (None, "UNKNOWN"))


def pscis_status(records: Table) -> Column:
    """How far PSCIS records are towards repair, from `current_pscis_status` and `is_confirmed`."""
    status = in_capitals(records.current_pscis_status)
    is_further_on = is_in(status, ("REMEDIATED", "DESIGN", None))
    return np.where(records.is_confirmed & ~is_further_on, "HABITAT CONFIRMATION", status)


def dam_status(cfg: Config, dams: Table) -> Column:
    """The barrier status of CABD dams: by `updated_passability_code`, or else `passability_status_code`."""
    codes = dams.passability_status_code
    if not cfg.quirks.dams_ignore_fixes:
        codes = coalesce(dams.updated_passability_code, codes)
    return known_status(cfg, objects(map(cfg.structures.cabd_passability.get, codes.tolist())))


def added(additions: Table, feature_type: str) -> Table:
    """The rows of `cabd_additions` for dams or for waterfalls, barriers first."""
    rows = additions.take(additions.feature_type == feature_type)
    return rows.sort(rows.barrier_status != "BARRIER", "downstream_route_measure", "name")


def added_dams(cfg: Config, additions: Table) -> Table:
    """The rows of `cabd_additions` that count as dams, each with its `dam_id` and `barrier_status`."""
    dams = added(additions, "dams")
    dams = dams.take(np.full(len(dams), not cfg.quirks.dams_ignore_fixes))
    return dams.assign(dam_id=as_text(position_ids(dams)))


def is_kept(cfg: Config, modelled: Table) -> Mask:
    """Modelled crossings, less those whose fix gives a `structure` that removes them."""
    removed = is_in(modelled.structure, _NO_STRUCTURE)
    if cfg.quirks.culvert_fix_deletes_crossing:
        removed |= modelled.structure == "CBS"
    if cfg.quirks.unknown_structure_deletes_crossing:
        removed |= ~is_in(modelled.structure, (None, *_STRUCTURES))
    return ~removed


def modelled_type(modelled: Table) -> Column:
    """OBS or CBS for each modelled crossing: its fix's `structure`, or else `modelled_crossing_type`."""
    is_fixed = is_in(modelled.structure, _STRUCTURES)
    return np.where(is_fixed, modelled.structure, in_capitals(modelled.modelled_crossing_type))


def modelled_status(modelled: Table) -> Column:
    """An open-bottomed structure passes fish. Any other may not."""
    return np.where(modelled_type(modelled) == "OBS", "PASSABLE", "POTENTIAL").astype(object)
