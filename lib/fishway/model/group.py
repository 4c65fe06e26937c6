"""What the rules need to know about the watershed group being modelled, besides its tables."""

from dataclasses import dataclass

from fishway.config.bundle import Config
from fishway.config.rules import RearingRule, Thresholds


@dataclass(frozen=True)
class Group:
    wsg: str
    cfg: Config
    methods: dict[str, str]  # of every run group: cw, mad, or blank for access only
    presence: dict[str, frozenset[str]]  # the species flagged in every group
    thresholds: dict[str, Thresholds]
    has_gradients: bool = True  # False for a network that came with no elevations

    @property
    def is_run(self) -> bool:
        return self.wsg in self.methods

    @property
    def models_habitat(self) -> bool:
        return bool(self.methods.get(self.wsg))

    @property
    def by_discharge(self) -> bool:
        return self.methods.get(self.wsg) == "mad"

    def has_species(self, code: str) -> bool:
        """Whether the species is flagged in this group."""
        return code in self.presence.get(self.wsg, ())

    def has_model(self, name: str) -> bool:
        """Whether any species of the access model is."""
        model = self.cfg.access_models[name]
        return any(map(self.has_species, model.species + model.also_counts))

    def lake_ha_min(self, code: str, rule: RearingRule) -> float | None:
        """The least area of lake, in hectares, that one of a species' rearing rules asks for, if any."""
        return self.thresholds[code].rear_lake_ha_min if rule.lake_ha_min == "threshold" else rule.lake_ha_min

    def smallest_nursery_lake(self, code: str) -> float | None:
        """In hectares, for a species that spawns near the lakes that it rears in."""
        species = self.cfg.species[code]
        rules = (
            species.rearing.rules
            if species.rearing and species.spawning and species.spawning.near_lake
            else []
        )
        return min(
            (area for rule in rules if (area := self.lake_ha_min(code, rule)) is not None), default=None
        )
