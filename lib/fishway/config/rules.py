"""The parts of a bundle. docs/bundles.md says what each key means."""

import math
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator

# These become parts of column names, which PostgreSQL cuts at 63 characters.
Code = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,15}$")]
Amount = Annotated[float, Field(ge=0)]
Slope = Annotated[float, Field(ge=0, le=1)]
Capitals = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Thresholds(Part):
    """Slopes as fractions, widths in m, discharges in m³/s, areas in ha. docs/bundles.md says what a blank means."""

    spawn_gradient_max: Slope | None = None
    spawn_channel_width_min: Amount | None = None
    spawn_channel_width_max: Amount | None = None
    spawn_mad_min: Amount | None = None
    spawn_mad_max: Amount | None = None
    rear_gradient_max: Slope | None = None
    rear_channel_width_min: Amount | None = None
    rear_channel_width_max: Amount | None = None
    rear_mad_min: Amount | None = None
    rear_mad_max: Amount | None = None
    rear_lake_ha_min: Amount | None = None


class ChannelKind(Part):
    waterbody: list[Literal["L", "R", "W", "X", "none"]] | None = None
    edge_types: list[int] | None = None


class NearLake(Part):
    below_m: Amount
    below_gradient_max: Slope
    above_touches_lake_m: Amount | None = None
    below_is_lenient: bool = False
    except_in_groups: list[Capitals] = []


class Spawning(Part):
    channel: str = "strict"
    gradient: bool = True
    size: bool = True
    discharge: Literal["range", "open"] = "range"
    river_skips_min_width: bool = True
    near_lake: NearLake | None = None
    ignores_barriers_by_discharge: bool = False
    mined_and_modelled_code: Literal[-4, -5] = -5


class RearingRule(Part):
    channel: str = "any"
    gradient: bool = True
    size: bool = True
    river_skips_min_width: bool = False
    lake_ha_min: Amount | Literal["threshold"] | None = None
    wetland_ha_min: Amount | None = None


class Weight(Part):
    factor: Amount
    edge_types: list[int] | None = None


class Rearing(Part):
    rules: list[RearingRule] = Field(default_factory=lambda: [RearingRule(channel="loose")], min_length=1)
    on_spawning_rules: list[RearingRule] | None = None
    needs_spawning: bool = True
    below_known_spawning: bool = False
    known_counts_as_modelled: bool = False
    area_of: Literal["lakes", "wetlands"] | None = None
    weights: list[Weight] = []


class Species(Part):
    name: str
    access_model: Code
    observed_as: Code | None = None
    presence_if_unlisted: list[Code] | None = None
    dam_only_when_nearest: bool = False
    spawning: Spawning | None = None
    rearing: Rearing | None = None
    thresholds: Thresholds = Field(default_factory=Thresholds)

    @property
    def habitat_rules(self) -> list[Spawning | RearingRule]:
        """Every rule that tests a segment for this species."""
        rearing = [*self.rearing.rules, *(self.rearing.on_spawning_rules or [])] if self.rearing else []
        return [self.spawning, *rearing] if self.spawning else []


class ObservationLift(Part):
    species: list[Code]
    count: Annotated[int, Field(ge=1)] = 1
    after: date | None = None
    tolerance_m: Amount = 20
    control_applies: bool = False


class HabitatLift(Part):
    species: list[Code] | None = None
    tolerance_m: Amount = 200


class AccessModel(Part):
    species: list[Code]
    also_counts: list[Code] = []
    summary: Code | None = None
    gradient_limit: Annotated[float, Field(gt=0, le=1)] | None
    observations: ObservationLift | None = None
    known_habitat: HabitatLift | None = None
    position_ids: bool = False
    user_barriers_need_presence: bool = False
    barriers_only_in_groups: list[Capitals] | None = None

    @field_validator("gradient_limit", mode="before")
    @classmethod
    def _none_is_no_limit(cls, limit: object) -> object:
        """It must be said in a word, so that a limit which was forgotten does not open every slope."""
        return None if isinstance(limit, str) and limit.lower() == "none" else limit

    @property
    def gradient_limit_pct(self) -> float:
        """The slope that is a barrier, from 0 to 100; infinite if none is."""
        return math.inf if self.gradient_limit is None else round(self.gradient_limit * 100, 6)


class Quirks(Part):
    dams_ignore_fixes: bool = False
    control_rows_keep_falls: bool = False
    barriers_sharing_an_id_are_lifted_together: bool = False
    side_channel_barriers_block_main_flow: bool = False
    culvert_fix_deletes_crossing: bool = False
    shared_link_drops_assessment: bool = False
    upstream_species_need_own_observation: bool = False
    spawning_minimum_is_exclusive: bool = False
    rearing_gap_limit_is_exclusive: bool = False
    blank_discharge_limits_fail: bool = False
    blank_maximum_fails: bool = False
    gentle_class_displaces_steep: bool = False
    link_hides_later_assessment: bool = False
    broken_link_drops_assessment: bool = False
    long_ids_match_nothing: bool = False
    unknown_structure_deletes_crossing: bool = False
    unknown_status_is_kept: bool = False
    side_channel_repairs_mark_main_flow: bool = False
    habitat_off_its_line_lifts_nothing: bool = False
    overruled_habitat_lifts_barriers: bool = False
    waterbodies_count_twice: bool = False
    totals_count_unreachable_habitat: bool = False
    below_barriers_is_a_difference: bool = False
    some_totals_are_unfilled: bool = False
    below_barriers_subtracts: dict[str, str] = {}
    totals_left_at_zero: dict[str, Literal["always", "unless_subtracted"]] = {}


class Network(Part):
    excluded_edge_types: list[int]
    excluded_features: list[int]
    subsurface_edge_types: list[int]
    intermittent_feature_code: str


class Gradient(Part):
    window_m: Annotated[float, Field(gt=0)]
    classes: list[Annotated[int, Field(gt=0, le=100)]] = Field(min_length=1)
    edge_types: list[int]


class Habitat(Part):
    gradient_min: float | None = None
    open_discharge_order: int
    first_order_parent_min: int
    cluster_m: Amount
    confluence_m: Amount
    gap_m: Amount
    gap_gradient_max: Slope


class Structures(Part):
    cabd_snap_m: Amount
    cabd_passability: dict[int, Literal["BARRIER", "POTENTIAL", "PASSABLE", "UNKNOWN"]]
    hydro_dam_use: str
    same_crossing_m: Amount | None = None
    road_m: Amount
    rail_m: Amount
    rail_label_m: Amount
    demographic_roads: list[str]


class WidthRule(Part):
    orders: tuple[int, int]
    at_least: float | None = None
    under: float | None = None
    rejects: bool


class LargeRiver(Part):
    """A river polygon, or a line of this order or of these edge types."""

    order_min: int
    edge_types: list[int]


class Pscis(Part):
    snap_m: Amount
    nearest_features: int
    link_m: Amount
    linked_weight: Amount
    loser_m: Amount
    duplicate_m: Amount
    tributary_name_m: Amount
    width_test_m: Amount
    river_width_min: Amount
    widths: list[WidthRule]
    no_culverts_on: LargeRiver | None = None


class Totals(Part):
    stream_channel: str
    single_line_edge_types: list[int]
    slope_classes: list[int] = Field(min_length=1)
    species_groups: dict[Code, list[Code]] = {}
