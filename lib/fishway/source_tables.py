"""The source tables as data-raw/source_tables.yaml declares them, and the part of each that the model reads."""

from dataclasses import dataclass
from typing import Any

import yaml

from fishway import paths

# In the results, a crossing's id is its number in its own table plus one of these.
MODELLED_IDS_FROM = 1_000_000_000
USER_IDS_FROM = 1_200_000_000
SITE_IDS_FROM = 1_300_000_000  # a visited site that has neither a PSCIS id nor a modelled crossing
SPECIES_NOTE = "Given with SPECIES"  # marks the presence rows that no file gave

# Every command reads the file as it starts, and the loader in C is several times quicker.
_FILE = yaml.load(
    (paths.DATA_RAW / "source_tables.yaml").read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader)
)
_TYPES = {column: postgres_type for postgres_type, columns in _FILE["types"].items() for column in columns}
DECLARATIONS: dict[str, dict[str, Any]] = _FILE["tables"]  # by schema and name


@dataclass(frozen=True)
class SourceTable:
    schema: str
    name: str
    columns: dict[str, str]  # name: PostgreSQL type
    cost_if_absent: str
    is_expected: bool = True  # False if most databases do without it, so its absence is not worth a word
    may_lack: tuple[str, ...] = ()  # columns that read as null where the stored table has none

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"


def with_types(columns: list[str]) -> dict[str, str]:
    """Each of the columns with its PostgreSQL type."""
    return {column: _TYPES.get(column, "text") for column in columns}


def _table(qualified: str, declared: dict[str, Any]) -> SourceTable:
    schema, name = qualified.split(".")
    may_lack = declared.get("may_lack", [])
    return SourceTable(
        schema,
        name,
        with_types(declared["columns"] + may_lack),
        declared["cost_if_absent"],
        declared.get("is_expected", True),
        tuple(may_lack),
    )


_TABLES = [_table(name, declared) for name, declared in DECLARATIONS.items() if "cost_if_absent" in declared]
SOURCE_TABLES = {table.name: table for table in _TABLES}
STREAMS = SOURCE_TABLES["fwa_stream_networks_sp"]
# Both tables have their key first.
PRESENCE_SPECIES = tuple(SOURCE_TABLES["wsg_species_presence"].columns)[1:]
THRESHOLD_COLUMNS = tuple(SOURCE_TABLES["parameters_habitat_thresholds"].columns)[1:]
