"""The barrier score of the PSCIS form, and what follows from it."""

from fishway.field.visit import Visit

# The form's own scale: the least measurement that earns so many points, highest first.
_LENGTH_M = ((30, 6), (15, 3))
_OUTLET_DROP_M = ((0.30, 10), (0.15, 5))
_SLOPE_PCT = ((3, 10), (1, 5))
_WIDTH_RATIO = ((1.3, 6), (1, 3))
_RESULTS = ((20, "BARRIER"), (15, "POTENTIAL"), (0, "PASSABLE"))
_EMBEDDED_M, _EMBEDDED_SHARE = 0.3, 0.2
_NOT_EMBEDDED, _THINLY_EMBEDDED = 10, 5
_ONE_STEP_LOWER = {"HIGH": "MEDIUM", "MEDIUM": "LOW", "LOW": "LOW"}


def points(visit: Visit) -> dict[str, int]:
    """The points for `length`, `embedment`, `outlet_drop`, `slope` and `width_ratio`. A blank scores 0."""
    return {
        "length": _on_scale(visit.length_m, _LENGTH_M),
        "embedment": _embedment_points(visit),
        "outlet_drop": _on_scale(visit.outlet_drop_m, _OUTLET_DROP_M),
        "slope": _on_scale(visit.culvert_slope_pct, _SLOPE_PCT),
        "width_ratio": _on_scale(width_ratio(visit), _WIDTH_RATIO),
    }


def score(visit: Visit) -> int:
    """The sum of the visit's points, from 0 to 42."""
    return sum(points(visit).values())


def result(visit: Visit) -> str:
    """BARRIER, POTENTIAL, PASSABLE or UNKNOWN. Only a closed-bottom structure is judged by its score."""
    if visit.crossing_type == "OBS":
        return "PASSABLE"
    if visit.crossing_type != "CBS":
        return "UNKNOWN"
    total = score(visit)
    return next(name for least, name in _RESULTS if total >= least)


def width_ratio(visit: Visit) -> float | None:
    """Channel width divided by the culvert's diameter, or None without both."""
    return _ratio(visit.channel_width_m, visit.diameter_m)


def disagreements(visit: Visit) -> list[str]:
    """In words, where the score or the result on the form does not follow from its measurements."""
    found = []
    if visit.form_score is not None and visit.form_score != score(visit):
        found.append(f"the form's score is {visit.form_score}, but its measurements give {score(visit)}")
    if visit.form_result is not None and visit.form_result != result(visit):
        found.append(f"the form says {visit.form_result}, but its measurements give {result(visit)}")
    return found


def priority(result: str | None, habitat_value: str | None) -> str | None:
    """HIGH, MEDIUM or LOW: a barrier's habitat value, and one step lower for a potential one. Else None."""
    value = (habitat_value or "").upper()
    if value not in _ONE_STEP_LOWER:
        return None
    return {"BARRIER": value, "POTENTIAL": _ONE_STEP_LOWER[value]}.get(result or "")


def _embedment_points(visit: Visit) -> int:
    if visit.embedded is None:
        return 0
    if not visit.embedded:
        return _NOT_EMBEDDED
    depth_m = visit.embedment_m or 0
    share = _ratio(depth_m, visit.diameter_m)
    is_deep = depth_m >= _EMBEDDED_M and (share is None or share > _EMBEDDED_SHARE)
    return 0 if is_deep else _THINLY_EMBEDDED


def _ratio(part: float | None, whole: float | None) -> float | None:
    # In binary, 1.17 / 0.9 falls just short of 1.3. A spreadsheet's comparisons forgive that too.
    return round(part / whole, 12) if part is not None and whole else None


def _on_scale(value: float | None, scale: tuple[tuple[float, int], ...]) -> int:
    if value is None:
        return 0
    return next((earned for least, earned in scale if value >= least), 0)
