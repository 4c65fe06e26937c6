"""What repairing a barrier would cost, and where that figure comes from."""

import math
from types import SimpleNamespace

from fishway.field.pricing import Cost, Road, crossing_cost
from fishway.field.rates import Rates
from fishway.field.sizing import Repair

_NO_RATES = Cost(None, "none", "no cost: the rates are British Columbia's, and RATES= names your own")


def road_of(crossing: SimpleNamespace) -> Road:
    """What a row of facts says of the road or railway that the crossing carries."""
    return Road(
        feature_type=crossing.crossing_feature_type,
        road_class=crossing.transport_line_type_description,
        surface=crossing.transport_line_surface_description,
        name=crossing.road_name,
        is_forest_tenure=bool(crossing.ften_forest_file_id),
    )


def cost_of(
    crossing: SimpleNamespace, own: dict[str, float | None], repair: Repair | None, rates: Rates | None
) -> Cost:
    """The first of the user's `own` figures, which go by their source; or else the cost by the `rates`."""
    for source, amount in own.items():
        if amount is not None and not math.isnan(amount):
            return Cost(amount, "own", source)
    if not crossing.carries_road:
        return Cost(
            None, "none", f"no cost: no rate covers its kind ({crossing.crossing_feature_type.lower()})"
        )
    return crossing_cost(rates, road_of(crossing), repair) if rates else _NO_RATES
