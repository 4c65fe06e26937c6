"""The taxonomy of known differences, which gives each row of a comparison its label."""

from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from fishway import paths
from fishway.compare.agreement import NOT_COMPARED, UNEXPLAINED, WITHIN_TOLERANCE, Row
from fishway.errors import UsageError


def _words(given: object) -> list[str]:
    words = given if isinstance(given, list) else str(given).split(",")
    return [str(word).strip().lower() for word in words]


_AnyOf = Annotated[list[str] | None, BeforeValidator(_words)]
_HabitatType = Literal["accessible", "spawning", "rearing", "mapping_code"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class KnownDifference(_Strict):
    """Applies to a row that meets every condition given."""

    label: str = Field(pattern=r"^[A-Za-z][\w -]*$")
    cause: str
    bundles: _AnyOf = None
    references: _AnyOf = None
    groups: _AnyOf = None
    species: _AnyOf = None
    habitat_types: Annotated[list[_HabitatType] | None, BeforeValidator(_words)] = None
    diff_pct_min: float = float("-inf")
    diff_pct_max: float = float("inf")
    agreement_pct_min: float = 0

    def explains(self, row: Row, bundle: str, reference: str) -> bool:
        conditions = [
            (self.bundles, bundle),
            (self.references, reference),
            (self.groups, row.wsg),
            (self.species, row.species),
            (self.habitat_types, row.habitat_type),
        ]
        return (
            all(allowed is None or value.lower() in allowed for allowed, value in conditions)
            and self.diff_pct_min <= _diff_pct(row) <= self.diff_pct_max
            and (row.agreement_pct or 0) >= self.agreement_pct_min
        )


class Taxonomy(_Strict):
    format: Literal[1] = 1
    tolerance_pct: float = Field(ge=0, le=100)
    differences: list[KnownDifference] = []

    def label(self, row: Row, bundle: str, reference: str) -> str:
        if row.agreement_pct is None:
            return NOT_COMPARED
        # Equal totals are not enough: the kilometres must be in the same places.
        if abs(_diff_pct(row)) <= self.tolerance_pct and row.agreement_pct >= 100 - self.tolerance_pct:
            return WITHIN_TOLERANCE
        known = (entry.label for entry in self.differences if entry.explains(row, bundle, reference))
        return next(known, UNEXPLAINED)


def _diff_pct(row: Row) -> float:
    return float("inf") if row.diff_pct is None else row.diff_pct


def load_taxonomy(path: Path | None = None) -> Taxonomy:
    path = path or paths.DATA_RAW / "divergences.yaml"
    try:
        return Taxonomy.model_validate(yaml.safe_load(path.read_bytes()))
    except (OSError, yaml.YAMLError) as error:
        raise UsageError(f"Cannot read the taxonomy {path}: {error}") from None
    except ValidationError as error:
        faults = [f"  {'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]
        raise UsageError("\n".join([f"The taxonomy {path} is not valid:", *faults])) from None
