"""The phases, in order, with the tables that each reads and writes. Runs and the diagram both follow these.

phase_rules.py has the function that each applies.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from fishway.pipeline.inputs.queries import INPUTS, input_of


@dataclass(frozen=True)
class Phase:
    name: str
    stage: str
    reads: tuple[str, ...]
    writes: tuple[str, ...]


def _phase(name: str, stage: str, reads: str, writes: str) -> Phase:
    return Phase(name, stage, tuple(reads.split()), tuple(writes.split()))


RULE_PHASES = (
    _phase(
        "prepare",
        "barriers",
        reads="features neighbour_features waterfalls cabd_additions user_barriers",
        writes="natural_barriers",
    ),
    _phase(
        "crossings",
        "barriers",
        reads="""features neighbour_features pscis_records dams cabd_additions user_crossings
            modelled_crossings crossing_fixes nearby_roads crew_visits crossing_rulings""",
        writes="crossings crossing_visits",
    ),
    _phase(
        "barriers_unify",
        "barriers",
        reads="""features natural_barriers crossings barrier_controls observations upstream_observations
            known_habitat barrier_points""",
        writes="""barriers observations_above barriers_anthropogenic barriers_dams barriers_pscis
            barriers_remediations""",
    ),
    _phase(
        "break",
        "model",
        reads="features feature_attributes waterbodies observations known_habitat barriers other_barriers",
        writes="barrier_sets streams",
    ),
    _phase(
        "access",
        "model",
        reads="streams barrier_sets observations observations_above known_habitat",
        writes="streams_access",
    ),
    _phase("classify", "model", reads="streams streams_access", writes="streams_suitable"),
    _phase(
        "connect",
        "model",
        reads="streams streams_access streams_suitable known_habitat large_lakes",
        writes="streams_habitat",
    ),
    _phase(
        "mapping_code",
        "model",
        reads="streams streams_access streams_habitat",
        writes="streams_mapping_code",
    ),
)
_MADE = {table for phase in RULE_PHASES for table in phase.writes}
SETUP = _phase("setup", "", reads="", writes="")
LOAD = _phase("load", "", reads="", writes=" ".join(name for name in INPUTS if name not in _MADE))
PERSIST = _phase(
    "persist",
    "",
    reads="""barriers crossings observations_above streams streams_access streams_habitat streams_mapping_code
        barrier_sets observations waterbodies meeting_codes crossing_visits""",
    writes="",
)
PHASES = {phase.name: phase for phase in (SETUP, LOAD, *RULE_PHASES, PERSIST)}


def stage_inputs(stage: str) -> list[str]:
    """What a stage's phases read and do not make themselves. All of it is in the stage's fingerprint."""
    phases = [phase for phase in RULE_PHASES if phase.stage == stage]
    made = {table for phase in phases for table in phase.writes}
    readers = [*phases, PERSIST] if stage == "model" else phases
    return [name for name in INPUTS if name not in made and any(name in phase.reads for phase in readers)]


def may_amend(stage: str, wsg: str, changed: Iterable[str]) -> bool:
    """Whether a slice might be brought up to date without a full run, given the keys of its digests that changed."""
    if stage == "totals":
        return all(input_of(key) == "results" and key != f"results in {wsg}" for key in changed)
    if stage == "model":
        return all(input_of(key) in ("barriers", "other_barriers") for key in changed)
    others = [phase for phase in RULE_PHASES if phase.stage == stage and phase.name != "crossings"]
    of_crossings_alone = set(PHASES["crossings"].reads).difference(*(phase.reads for phase in others))
    return all(input_of(key) in of_crossings_alone for key in changed)
