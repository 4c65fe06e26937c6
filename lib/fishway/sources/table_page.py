"""The docs' page on the source tables, made from their declarations."""

from typing import Any

from fishway import paths
from fishway.source_tables import DECLARATIONS, with_types

PAGE = paths.DATA_RAW.parent / "docs" / "source-tables.md"

_INTRODUCTION = """\
# Source tables

Every table that `make load` and `make fetch` fill, under the name that fwapg or bcfishpass gives it. Only the streams
are needed. [File formats](formats.md) says how a file is matched to its table, and [field records](field-records.md)
describes the forms and lists that fill the last two.

A file must have the columns in **bold**. The model also reads the plain ones, and those in *italics* are only stored.
A table that is [read in place](existing-database.md) must have the bold and the plain ones, but for those marked †.

`make tables` writes this page from `data-raw/source_tables.yaml`.
"""
_TYPE_NAMES = {"float8": "number", "int4": "integer", "int8": "integer", "bool": "t or f", "text[]": "list"}


def source_tables_page() -> str:
    """The whole page, as Markdown."""
    return "\n".join([_INTRODUCTION, *(_section(name, declared) for name, declared in DECLARATIONS.items())])


def _section(name: str, declared: dict[str, Any]) -> str:
    columns = [*declared["columns"], *declared.get("may_lack", []), *declared.get("also_kept", [])]
    by_type: dict[str, list[str]] = {}
    for column, postgres_type in with_types(columns).items():
        by_type.setdefault(_TYPE_NAMES.get(postgres_type, postgres_type), []).append(
            _marked(column, declared)
        )
    facts = [f"Key: {', '.join(f'`{column}`' for column in declared['key'])}."]
    if declared.get("is_fix"):
        facts.append("It is checked row by row.")
    if cost := declared.get("cost_if_absent"):
        facts.append(f"Without it, {cost}.")
    else:
        facts.append("It serves only to make other tables.")
    rows = [f"| {type_name} | {', '.join(marked)} |" for type_name, marked in by_type.items()]
    return "\n".join([f"## {name}", "", " ".join(facts), "", "| Type | Columns |", "|---|---|", *rows, ""])


def _marked(column: str, declared: dict[str, Any]) -> str:
    if column in declared.get("may_lack", []):
        return f"`{column}` †"
    if column in declared.get("also_kept", []):
        return f"*`{column}`*"
    is_needed = column not in declared.get("optional", []) and not declared.get("has_own_reader")
    return f"**`{column}`**" if is_needed else f"`{column}`"
