"""What a repair costs, where that figure comes from, and what it buys."""

import math
import re
from dataclasses import dataclass

from fishway.field.rates import Rate, Rates
from fishway.field.sizing import BRIDGE, CULVERT, FIX_NAMES, Repair

_UNPRICED = ("DAM", "WEIR")
_PRICE_OF_FIX = {
    BRIDGE: "bridge",
    CULVERT: "culvert",
    "RM": "removal",
    "EM": "substrate",
    "BW": "backwatering",
}
# What a name alone says of a road. "Old Highway Road" and "Railway Avenue" are streets.
_STREET = re.compile(r"\b(road|rd|street|st|avenue|ave|drive|dr|lane|trail)\.?$|\b(frontage|old|driveway)\b")
_FOREST_ROAD = re.compile(r"\bfsr\b|\bforest (service )?(road|rd)\b")
_CLASS_BY_NAME = {
    "railway": re.compile(r"\b(rail|railway|railroad|railline|cnr|cpr)\b|^(cn|cp)$"),
    "highway": re.compile(r"\b(highway|hwy|freeway|motorway)(\b|\d)"),
}


@dataclass(frozen=True)
class Road:
    """What a crossing carries. Anything unknown is None."""

    feature_type: str | None = None  # the crossing's `crossing_feature_type`
    road_class: str | None = None  # such as "Road highway major"
    surface: str | None = None  # such as "loose"
    name: str | None = None
    is_forest_tenure: bool = False


@dataclass(frozen=True)
class Cost:
    amount: float | None  # in the rates' currency; None if there is nothing to go by
    basis: str  # own, measured, typical or none
    source: str  # the same in words, with the working


def crossing_cost(
    rates: Rates,
    road: Road,
    repair: Repair | None = None,
    own: float | None = None,
    own_source: str = "your own figure",
) -> Cost:
    """The cost of repairing one crossing, from the best that is known of it.

    Args:
        road: The road or railway over it.
        repair: The fix and span, if it has been measured.
        own: The user's figure, in the rates' currency, which wins. None and NaN mean that there is none.
        own_source: Where that figure came from, in words.

    Returns:
        The user's figure; else the price of the repair times the multipliers for the road's class and
        surface; else the rate for an unvisited crossing of that kind. A dam or a weir has only the first.
    """
    if own is not None and not math.isnan(own):
        return Cost(own, "own", own_source)
    if road.feature_type in _UNPRICED:
        return Cost(None, "none", f"no cost: a {road.feature_type.lower()} needs an estimate of its own")
    if repair and (measured := _measured_cost(rates, road, repair)):
        return measured
    rate = rates.for_words("unvisited", f"{_class_of(road)} {_surface_of(road)}")
    rate = rate or rates.by_name["unvisited:other"]
    kind = rate.name.partition(":")[2].replace("other", "resource or unclassed road")
    kind = f"{kind} road" if kind in ("arterial", "collector", "local", "paved") else kind
    return Cost(rates[rate.name], "typical", f"typical rate: {kind} ({rate.credit})")


def road_in_words(road: Road) -> tuple[str | None, str | None]:
    """The class and the surface that a road is priced as, such as `Local road` and `Loose`. None is unknown."""
    surface = _surface_of(road).removeprefix("unknown").capitalize() or None
    words = re.sub(r"^road |^private | (non-)?demographic$| major$| minor$", "", _class_of(road))
    if words:
        needs_noun = not re.search("highway|freeway|railway|motorway|driveway|trail|road|lane|ramp", words)
        return words.capitalize() + (" road" if needs_noun else ""), surface
    if _is_forest_road(road):
        return "Resource road", surface
    return ("Unclassed road" if (road.feature_type or "").startswith("ROAD") else None), surface


def benefit(
    upstream_km: float | None, cost: float | None, channel_width_m: float | None = None
) -> tuple[float | None, float | None]:
    """Metres of stream upstream for each 1,000 spent, and square metres at half the channel's width.

    Either is None where it cannot be worked out: a figure is None or NaN, or the cost is nothing.
    """
    if upstream_km is None or math.isnan(upstream_km) or cost is None or not cost > 0:
        return None, None
    metres = upstream_km * 1000 / (cost / 1000)
    return metres, metres * channel_width_m / 2 if channel_width_m and channel_width_m > 0 else None


def _measured_cost(rates: Rates, road: Road, repair: Repair) -> Cost | None:
    price = rates.by_name.get(_PRICE_OF_FIX.get(repair.fix, ""))
    if price is None or price.value is None:
        return None
    amount, working = price.value, f"{FIX_NAMES[repair.fix].lower()} at {rates.money(price.value)}"
    if repair.fix == BRIDGE:
        if not repair.span_m:
            return None
        amount *= repair.span_m
        working = f"{repair.span_m:g} m bridge at {rates.money(price.value)} a metre"
    for family, words in (("class", _class_of(road)), ("surface", _surface_of(road))):
        multiplier = rates.for_words(family, words) or rates.by_name[f"{family}:other"]
        amount *= rates[multiplier.name]
        if multiplier.value != 1:
            working += f", × {multiplier.value:g} for {_reason(multiplier, words)}"
    return Cost(amount, "measured", f"measured: {working} ({price.credit})")


def _reason(multiplier: Rate, words: str) -> str:
    family, _, word = multiplier.name.partition(":")
    if word == "other":
        word = words or "unknown"
    return f"{word} surface" if family == "surface" else word


def _class_of(road: Road) -> str:
    """Words for the road's class: from the record, or else from its name."""
    if road.feature_type == "RAIL":
        return "railway"
    recorded, name = _words(road.road_class), _words(road.name)
    if _STREET.search(name) or _FOREST_ROAD.search(name):
        return recorded
    # A crew that stood on a highway knows better than the nearest line on a map.
    named = next((kind for kind, pattern in _CLASS_BY_NAME.items() if pattern.search(name)), "")
    return recorded if named in recorded else named


def _surface_of(road: Road) -> str:
    surface, road_class = _words(road.surface), _class_of(road)
    if road_class in _CLASS_BY_NAME and road_class not in _words(road.road_class):
        return ""  # the record, if any, is of another road
    if surface in ("", "unknown") and _is_forest_road(road):
        return "loose"
    return surface


def _is_forest_road(road: Road) -> bool:
    return road.is_forest_tenure or bool(_FOREST_ROAD.search(_words(road.name)))


def _words(text: str | None) -> str:
    """Lower case. A table's blank may arrive as NaN."""
    return text.strip().lower() if isinstance(text, str) else ""
