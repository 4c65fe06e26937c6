"""Channel width from drainage area or discharge, by a named formula."""

import numpy as np
import yaml

from fishway import paths
from fishway.errors import UsageError
from fishway.table import Column

_CURES = {
    "area": "drainage areas. Name their column with AREA (--area) or UPSTREAM_AREA (--upstream-area)",
    "precipitation": "precipitation. Give mm a year, or their column, with PRECIPITATION (--precipitation)",
    "discharge": "discharge. Name its column with DISCHARGE (--discharge)",
}


def formula_named(name: str) -> dict[str, float]:
    """A formula of data-raw/width_formulas.yaml, or a UsageError that lists them."""
    formulas = yaml.safe_load((paths.DATA_RAW / "width_formulas.yaml").read_bytes())
    if name.lower() not in formulas:
        raise UsageError(f'There is no width formula "{name}". Choose one of {", ".join(formulas)}.')
    return formulas[name.lower()]


def widths_m(name: str, area_km2: Column, precipitation_mm: Column, discharge_m3s: Column) -> Column:
    """Each line's width by the formula `name`; NaN where a value that it needs is missing."""
    formula = formula_named(name)
    terms = {
        "area": area_km2,
        "precipitation": precipitation_mm * formula.get("precipitation_scale", 1),
        "discharge": discharge_m3s,
    }
    widths = np.full(len(area_km2), formula["factor"])
    for term, values in terms.items():
        if term in formula:
            if np.isnan(values).all():
                raise UsageError(f"The width formula {name} needs {_CURES[term]}.")
            widths *= values ** formula[term]
    return widths
