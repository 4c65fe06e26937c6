"""What a barrier does: it closes the stream above it, labels it, or is ignored."""

import json

import numpy as np

from fishway.config.bundle import BLOCKING, Config
from fishway.table import Column, Mask, Table, is_in


def is_blocking(statuses: Column) -> Mask:
    """Whether a structure of each barrier status is taken to stop fish."""
    return is_in(statuses, BLOCKING)


def has_effect(cfg: Config, barriers: Table, effect: str) -> Mask:
    """The barriers with this effect: by the bundle's word on their source, or else by their own."""
    result = is_in(barriers.barrier_source, cfg.sources_that(effect))
    for row in np.flatnonzero(~is_in(barriers.barrier_source, list(cfg.barrier_sources))):
        result[row] = json.loads(barriers.attributes[row] or "{}").get("effect") == effect
    return result
