"""A segment's habitat, the structures below it and its flow, as one code for a map's legend."""

import numpy as np

from fishway.model.access import accessible
from fishway.model.group import Group
from fishway.table import Column, Mask, Table, is_null, objects


def mapping_code(
    group: Group, streams: Table, streams_access: Table, streams_habitat: Table
) -> dict[str, Table]:
    """Join the tokens for habitat, structures and intermittent flow, as in SPAWN;DAM;INTERMITTENT."""
    cfg = group.cfg
    intermittent = streams.feature_code == cfg.network.intermittent_feature_code
    has_below = {
        name: ~is_null(streams_access[f"barriers_{name}_dnstr"])
        for name in ("dams", "pscis", "anthropogenic")
    }
    columns = {}
    for subject, (_, species) in cfg.mapping_subjects.items():
        reachable = accessible(streams_access, subject)
        use = {
            "SPAWN": is_habitat(streams_habitat, ["spawning"], species),
            "REAR": is_habitat(streams_habitat, ["rearing"], species),
            "ACCESS": reachable,
        }
        nearest_only = all(cfg.species[code].dam_only_when_nearest for code in species)
        structures = {
            "REMEDIATED": streams_access.remediated_dnstr_ind,
            "DAM": streams_access.dam_dnstr_ind if nearest_only else has_below["dams"],
            "ASSESSED": has_below["pscis"],
            "MODELLED": has_below["anthropogenic"],
            "NONE": reachable,
        }
        columns[f"mapping_code_{subject}"] = _joined(
            use,
            {token: reachable & holds for token, holds in structures.items()},
            {"INTERMITTENT": reachable & intermittent},
        )
    return {"streams_mapping_code": Table(segmented_stream_id=streams.segmented_stream_id, **columns)}


def is_habitat(streams_habitat: Table, stages: list[str], species: list[str]) -> Mask:
    """Modelled or known habitat of any of the species, at any of the stages."""
    found = np.zeros(len(streams_habitat), dtype=bool)
    for column in {f"{stage}_{code}" for stage in stages for code in species} & set(streams_habitat.columns):
        found |= streams_habitat[column] > 0
    return found


def _joined(*choices: dict[str, Mask]) -> Column:
    """The first token that holds from each choice, if any does."""
    codes, which = [""], np.zeros((), dtype=np.int64)
    for choice in choices:
        which = which * (len(choice) + 1) + np.select(list(choice.values()), range(len(choice)), len(choice))
        codes = [f"{code};{token}".strip(";") for code in codes for token in (*choice, "")]
    return objects(codes)[which]
