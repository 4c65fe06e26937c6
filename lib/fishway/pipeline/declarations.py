"""The phases, in order, with the tables that each reads and writes. Runs and the diagram both follow these."""

from dataclasses import dataclass

from fishway.pipeline.inputs.queries import INPUTS


@dataclass(frozen=True)
class Phase:
    name: str
    stage: str
    rule: str  # module.function in fishway.model, named so that a state check need not import it
    reads: tuple[str, ...]
    writes: tuple[str, ...]


def _phase(name: str, stage: str, rule: str, reads: str, writes: str) -> Phase:
    return Phase(name, stage, rule, tuple(reads.split()), tuple(writes.split()))


RULE_PHASES = (
    _phase(
        "prepare",
        "barriers",
        "natural.prepare",
        reads="features neighbour_features waterfalls cabd_additions user_barriers",
        writes="natural_barriers",
    ),
    _phase(
        "crossings",
        "barriers",
        "crossings.crossings",
        reads="""features neighbour_features pscis_records dams cabd_additions user_crossings
            modelled_crossings crossing_fixes nearby_roads""",
        writes="crossings",
    ),
    _phase(
        "barriers_unify",
        "barriers",
        "own_barriers.all_barriers",
        reads="""features natural_barriers crossings barrier_controls observations upstream_observations
            known_habitat barrier_points""",
        writes="""barriers observations_above barriers_anthropogenic barriers_dams barriers_pscis
            barriers_remediations""",
    ),
    _phase(
        "break",
        "model",
        "segments.break_streams",
        reads="features feature_attributes waterbodies observations known_habitat barriers other_barriers",
        writes="barrier_sets streams",
    ),
    _phase(
        "access",
        "model",
        "access.access",
        reads="streams barrier_sets observations observations_above known_habitat",
        writes="streams_access",
    ),
    _phase(
        "classify", "model", "habitat.classify", reads="streams streams_access", writes="streams_suitable"
    ),
    _phase(
        "connect",
        "model",
        "connectivity.connect",
        reads="streams streams_access streams_suitable known_habitat large_lakes",
        writes="streams_habitat",
    ),
    _phase(
        "mapping_code",
        "model",
        "mapping_codes.mapping_code",
        reads="streams streams_access streams_habitat",
        writes="streams_mapping_code",
    ),
)
_MADE = {table for phase in RULE_PHASES for table in phase.writes}
SETUP = _phase("setup", "", "", reads="", writes="")
LOAD = _phase("load", "", "", reads="", writes=" ".join(name for name in INPUTS if name not in _MADE))
PERSIST = _phase(
    "persist",
    "",
    "",
    reads="""barriers crossings observations_above streams streams_access streams_habitat streams_mapping_code
        barrier_sets observations waterbodies meeting_codes""",
    writes="",
)
PHASES = {phase.name: phase for phase in (SETUP, LOAD, *RULE_PHASES, PERSIST)}


def stage_inputs(stage: str) -> list[str]:
    """What a stage's phases read and do not make themselves. All of it is in the stage's fingerprint."""
    phases = [phase for phase in RULE_PHASES if phase.stage == stage]
    made = {table for phase in phases for table in phase.writes}
    readers = [*phases, PERSIST] if stage == "model" else phases
    return [name for name in INPUTS if name not in made and any(name in phase.reads for phase in readers)]
