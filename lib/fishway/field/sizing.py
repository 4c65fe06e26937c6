"""What replaces a barrier, and how large it is."""

from dataclasses import dataclass

from fishway.config.bundle import BLOCKING
from fishway.field.form_words import FIX_NAMES
from fishway.field.rates import Rates

__all__ = ["BRIDGE", "CULVERT", "FIX_NAMES", "Repair", "repair"]

BRIDGE, CULVERT = "OBS", "SS-CBS"


@dataclass(frozen=True)
class Repair:
    fix: str  # a key of FIX_NAMES
    span_m: float | None  # a bridge's span or a culvert's diameter

    def __str__(self) -> str:
        return FIX_NAMES.get(self.fix, self.fix) + (f", {self.span_m:g} m" if self.span_m else "")


def repair(
    result: str | None,
    rates: Rates,
    *,
    channel_width_m: float | None = None,
    fill_depth_m: float | None = None,
    fix: str | None = None,
    span_m: float | None = None,
) -> Repair | None:
    """The repair for an assessed crossing.

    Args:
        result: Its barrier result. Only BARRIER and POTENTIAL are repaired.
        channel_width_m: The channel's width below it. None, NaN and 0 mean that it was not measured.
        fill_depth_m: The depth of road fill over it.
        fix: The code of the fix that the crew recommends, which wins over the rule.
        span_m: The span or diameter that the crew recommends, which wins too.

    Returns:
        None if no repair is needed, or if there is neither a width nor a recommendation to go by.
    """
    if result not in BLOCKING:
        return None
    width_m, span_m = _measured(channel_width_m), _measured(span_m)
    fill_m = _measured(fill_depth_m) or 0
    if not isinstance(fix, str) or not fix:
        if span_m:
            fix = CULVERT if span_m <= rates["large_culvert_m"] else BRIDGE
        elif width_m:
            fix = CULVERT if _takes_culvert(width_m, fill_m, rates) else BRIDGE
        else:
            return None
    if span_m or not width_m or fix not in (BRIDGE, CULVERT):
        return Repair(fix, span_m)
    if fix == BRIDGE:
        return Repair(fix, _bridge_span_m(width_m, fill_m, rates))
    is_narrow = width_m < rates["small_culvert_channel_m"]
    return Repair(fix, rates["small_culvert_m" if is_narrow else "large_culvert_m"])


def _measured(value: float | None) -> float | None:
    return value if value is not None and value > 0 else None


def _takes_culvert(width_m: float, fill_m: float, rates: Rates) -> bool:
    narrow_m = rates["small_culvert_channel_m"]
    is_deeply_buried = fill_m > rates["large_culvert_fill_m"]
    return width_m < narrow_m or (narrow_m < width_m <= rates["large_culvert_channel_m"] and is_deeply_buried)


def _bridge_span_m(width_m: float, fill_m: float, rates: Rates) -> float:
    deep_fill_m = max(0, fill_m - rates["bridge_fill_m"])
    span_m = rates["bridge_span_m"] + rates["bridge_span_for_fill"] * deep_fill_m
    if width_m > rates["bridge_channel_m"] and span_m < width_m + rates["bridge_clearance_m"]:
        span_m += width_m - rates["bridge_channel_m"]
    return round(span_m * 2) / 2  # to half a metre
