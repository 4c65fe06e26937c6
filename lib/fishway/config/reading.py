"""Read a bundle's folder, and those of the bundles that it extends."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from fishway import paths
from fishway.config.bundle import Config
from fishway.errors import UsageError, did_you_mean
from fishway.source_tables import SOURCE_TABLES, THRESHOLD_COLUMNS
from fishway.sources import spreadsheet

BUNDLES = paths.DATA_RAW / "bundles"
_NOT_FOR_OUTPUT = {"public", "fishway", "information_schema", *(t.schema for t in SOURCE_TABLES.values())}


def load_config(name_or_path: str | Path | None = None, schema: str | None = None) -> Config:
    """A bundle by name or path, `bcfishpass` unless given. `schema` replaces the bundle's output schema."""
    file = _config_file(str(name_or_path or "bcfishpass"), Path())
    content = _with_ancestors(file, ())
    if schema:
        content["schema"] = schema
    try:
        _list_species_by_model(content)
        cfg = Config.model_validate(content)
    except ValidationError as error:
        raise UsageError("\n".join(f"{file}: {_in_words(fault)}" for fault in error.errors())) from None
    check_schema_name(cfg.schema)
    return cfg


def check_schema_name(schema: str) -> None:
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", schema):
        raise UsageError(f'Schema name "{schema}" must be lower-case letters, digits and _, at most 63.')
    if schema in _NOT_FOR_OUTPUT or schema.startswith(("pg_", "working_")):
        raise UsageError(f'Schema "{schema}" is kept for other tables. Choose another for the results.')


def _config_file(name_or_path: str, relative_to: Path) -> Path:
    shipped = sorted(folder.name for folder in BUNDLES.iterdir() if folder.is_dir())
    path = BUNDLES / name_or_path if name_or_path in shipped else relative_to / name_or_path
    file = path / "config.yaml" if path.is_dir() else path
    if not file.is_file():
        raise UsageError(
            f'There is no bundle "{name_or_path}": give {" or ".join(shipped)}, or a folder with a config.yaml.'
            + did_you_mean(name_or_path, shipped)
        )
    return file.resolve()


def _with_ancestors(file: Path, descendants: tuple[Path, ...]) -> dict[str, Any]:
    if file in descendants:
        raise UsageError(f"{file}: the bundle extends itself.")
    try:
        layer = yaml.load(file.read_bytes(), yaml.CSafeLoader)
    except (yaml.YAMLError, ValueError) as error:
        raise UsageError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(layer, dict):
        raise UsageError(f"{file} must hold keys and values, such as `extends: bcfishpass`.")
    parent = layer.pop("extends", None)
    inherited = (
        _with_ancestors(_config_file(str(parent), file.parent), (*descendants, file)) if parent else {}
    )
    content = _merged(inherited, {"name": file.parent.name} | layer)
    listed = content.get("species")
    species = (
        {code: entry for code, entry in listed.items() if isinstance(entry, dict)}
        if isinstance(listed, dict)
        else {}
    )
    thresholds = _thresholds(file.with_name("thresholds.csv"), species)
    if not parent or layer.get("use_source_thresholds"):
        return _merged(content, {"base_thresholds": thresholds})
    # What a user's bundle says must win over a thresholds table among the sources.
    for code, limits in thresholds.items():
        species[code]["thresholds"] = dict(species[code].get("thresholds") or {}) | limits
    return content


def _merged(base: dict[Any, Any], changes: dict[Any, Any]) -> dict[Any, Any]:
    """Mappings merge key by key, null removes a key, and anything else replaces."""
    result = dict(base)
    for key, change in changes.items():
        if change is None:
            result.pop(key, None)
        elif isinstance(change, dict):
            result[key] = _merged(base[key] if isinstance(base.get(key), dict) else {}, change)
        else:
            result[key] = change
    return result


def _thresholds(file: Path, species: Collection[str]) -> dict[str, dict[str, float | None]]:
    if not file.exists():
        return {}
    sheet = spreadsheet.read_sheet(file, ["species_code"])
    for column in sorted(set(sheet.columns) - {"species_code", "notes", *THRESHOLD_COLUMNS}):
        sheet.fault(1, f'"{column}" is not a threshold.{did_you_mean(column, THRESHOLD_COLUMNS)}')
    thresholds: dict[str, dict[str, float | None]] = {}
    for row in sheet.rows:
        code = row.cells["species_code"].lower()
        if code not in species:
            sheet.fault(row.line, f'the bundle has no species "{code.upper()}".')
        if code in thresholds:
            sheet.fault(row.line, f"{code.upper()} has a row already.")
        limits = thresholds[code] = {}
        for column in (column for column in THRESHOLD_COLUMNS if column in sheet.columns):
            try:
                limits[column] = sheet.number(row.cells[column]) if row.cells[column] else None
            except ValueError as error:
                sheet.fault(row.line, f"{column}: {error}")
    spreadsheet.refuse(sheet.faults, "Nothing was run.")
    return thresholds


def _list_species_by_model(content: dict[str, Any]) -> None:
    models, species = content.get("access_models"), content.get("species")
    if isinstance(models, dict) and isinstance(species, dict):
        uses = {code: entry.get("access_model") for code, entry in species.items() if isinstance(entry, dict)}
        for name, model in models.items():
            if isinstance(model, dict):
                model.setdefault("species", [code for code in uses if uses[code] == name])


def _in_words(fault: Any) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f'unknown key "{place}".'
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}." if place else f"{message}."
