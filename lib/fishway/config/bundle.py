"""A whole bundle, and the names that follow from it."""

import hashlib
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from fishway.config import rules
from fishway.config.rules import Capitals, Code
from fishway.source_tables import PRESENCE_SPECIES

BLOCKING = ("BARRIER", "POTENTIAL")  # the statuses of a structure that is taken to stop fish
STRUCTURE_SETS = ("anthropogenic", "pscis", "dams", "dams_hydro")
# Rows of `barriers` with any other source are a user's own, and no stage replaces them.
BUILT_SOURCES = [
    "GRADIENT",
    "FALLS",
    "SUBSURFACE_FLOW",
    "USER_DEFINITE",
    "PSCIS",
    "CABD",
    "USER_CROSSING",
    "MODELLED",
]
_RESERVED = {*STRUCTURE_SETS, "total", "crossings", "remediations", "gradient", "falls", "below"}


class Config(rules.Part):
    name: str
    description: str = ""
    output_schema: str = Field(alias="schema")
    use_source_thresholds: bool = False
    base_thresholds: dict[Code, rules.Thresholds] = Field(default_factory=dict)
    species: dict[Code, rules.Species]
    access_models: dict[Code, rules.AccessModel] = Field(min_length=1, max_length=16)
    barrier_sources: dict[
        Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")],
        Literal["closes", "labels", "ignored"],
    ]
    break_order: list[Literal["observations", "barriers", "known_habitat", "crossings"]]
    observation_aliases: dict[Capitals, Capitals] = Field(default_factory=dict)
    channels: dict[str, list[rules.ChannelKind]]
    quirks: rules.Quirks = Field(default_factory=rules.Quirks)
    network: rules.Network
    gradient: rules.Gradient
    habitat: rules.Habitat
    structures: rules.Structures
    pscis: rules.Pscis
    totals: rules.Totals

    @property
    def schema(self) -> str:  # type: ignore[override]
        return self.output_schema

    def in_schema(self, schema: str) -> "Config":
        """The same bundle, writing to `schema`."""
        return self.model_copy(update={"output_schema": schema})

    @cached_property
    def digest(self) -> str:
        """A hash of all that can change a stored result: not of names, nor of what only plans read."""
        return self._hash(species={"__all__": {"name": True, "rearing": {"weights"}}})

    @cached_property
    def planning_digest(self) -> str:
        """A hash of all that can change a plan, a map or an export."""
        return self._hash()

    def _hash(self, **left_out: Any) -> str:
        names = dict.fromkeys(("name", "description", "output_schema"), True)
        return hashlib.sha256(self.model_dump_json(exclude=names | left_out).encode()).hexdigest()[:16]

    @property
    def needs_gradients(self) -> bool:
        """Whether any rule reads a slope, and so cannot be applied to streams with no elevations."""
        has_limit = any(model.gradient_limit is not None for model in self.access_models.values())
        slopes_close = has_limit and self.barrier_sources.get("GRADIENT") == "closes"
        traces_to_a_slope = any(
            (each.spawning and each.spawning.near_lake) or (each.rearing and each.rearing.needs_spawning)
            for each in self.species.values()
        )
        return slopes_close or traces_to_a_slope or any(rule.gradient for rule in self._habitat_rules)

    @property
    def needs_sizes(self) -> bool:
        """Whether any rule reads channel width or discharge."""
        return any(rule.size for rule in self._habitat_rules)

    @property
    def needs_presence(self) -> bool:
        """Whether any species depends on `wsg_species_presence`, instead of being present everywhere."""
        return any(
            code in PRESENCE_SPECIES or species.presence_if_unlisted for code, species in self.species.items()
        )

    @property
    def _habitat_rules(self) -> list[rules.Spawning | rules.RearingRule]:
        return [rule for species in self.species.values() for rule in species.habitat_rules]

    @property
    def habitat_species(self) -> list[str]:
        return [code for code, species in self.species.items() if species.spawning]

    @property
    def habitat_columns(self) -> list[str]:
        rearing = [code for code, species in self.species.items() if species.rearing]
        return [f"spawning_{code}" for code in self.habitat_species] + [f"rearing_{code}" for code in rearing]

    @property
    def access_subjects(self) -> dict[str, tuple[str, list[str]]]:
        """For each x of the `access_<x>` columns: its access model, and the species that it stands for."""
        subjects = {
            code: (species.access_model, [code])
            for code, species in self.species.items()
            if species.spawning or not self.access_models[species.access_model].summary
        }
        for name, model in self.access_models.items():
            if model.summary:
                subjects[model.summary] = (name, model.species + model.also_counts)
        return subjects

    @property
    def mapping_subjects(self) -> dict[str, tuple[str, list[str]]]:
        """The same for the `mapping_code_<x>` columns, which need habitat."""
        with_habitat = {
            subject: (
                model,
                [c for c in self.access_models[model].species if c in codes and self.species[c].spawning],
            )
            for subject, (model, codes) in self.access_subjects.items()
        }
        return {subject: entry for subject, entry in with_habitat.items() if entry[1]}

    def sources_that(self, role: str) -> list[str]:
        """The barrier sources with this role: closes, labels or ignored."""
        return [source for source, its_role in self.barrier_sources.items() if its_role == role]

    def own_sources(self, role: str | None = None) -> list[str]:
        """The barrier sources whose rows a user adds, and no run builds."""
        sources = self.sources_that(role) if role else self.barrier_sources
        return [source for source in sources if source not in BUILT_SOURCES]

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        faults = [f'"{name}" cannot name an access model' for name in _RESERVED & set(self.access_models)]
        for code, species in self.species.items():
            if species.access_model not in self.access_models:
                faults.append(
                    f'species.{code}.access_model: there is no access model "{species.access_model}"'
                )
            faults += [f"species.{code}: {fault}" for fault in self._species_faults(code, species)]
        for name, model in self.access_models.items():
            if not model.species or model.species != [
                c for c, s in self.species.items() if s.access_model == name
            ]:
                faults.append(f"access_models.{name}: give it species by naming it as their access_model")
            named = [*model.also_counts]
            named += [
                code
                for rule in (model.observations, model.known_habitat)
                if rule
                for code in rule.species or []
            ]
            unknown = sorted(set(named) - {*PRESENCE_SPECIES, *self.species})
            faults += [f'access_models.{name}: there is no species "{code}"' for code in unknown]
            if model.summary in self.species:
                faults.append(f'access_models.{name}.summary: "{model.summary}" is a species')
        if self.totals.stream_channel not in self.channels:
            faults.append(f'totals.stream_channel: there is no channel "{self.totals.stream_channel}"')
        if faults:
            raise ValueError("; ".join(faults))
        return self

    def _species_faults(self, code: str, species: rules.Species) -> list[str]:
        spawning, rearing = species.spawning, species.rearing
        if not spawning:
            return ["rearing needs a spawning entry too, even an empty one"] if rearing else []
        channels = {rule.channel for rule in species.habitat_rules}
        faults = [f'there is no channel "{name}"' for name in sorted(channels - set(self.channels))]
        if spawning.near_lake and (not rearing or rearing.needs_spawning):
            faults.append("spawning near a lake needs rearing with needs_spawning: false")
        has_thresholds = code in self.base_thresholds or species.thresholds.model_fields_set
        if not has_thresholds and any(rule.gradient or rule.size for rule in species.habitat_rules):
            faults.append("it has habitat rules but no thresholds")
        return faults
