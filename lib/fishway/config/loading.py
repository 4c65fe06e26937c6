"""Read a bundle's folder, and those of the bundles that it extends."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from fishway import paths, settings
from fishway.config.bundle import Config
from fishway.config.rules import Spawning, Thresholds
from fishway.config.strict_yaml import read_mapping
from fishway.config.thresholds import Limits, read_thresholds, thresholds_file
from fishway.errors import UsageError, did_you_mean
from fishway.source_tables import SOURCE_TABLES

log = logging.getLogger(__name__)

BUNDLES = paths.DATA_RAW / "bundles"
STANDARD, EXACT = "standard", "bcfishpass"
_NOT_FOR_OUTPUT = {"public", "fishway", "information_schema", *(t.schema for t in SOURCE_TABLES.values())}
_FORMAT = 2
# A whole bundle of format 1 had these defects, and no switch for them.
_QUIRKS_OF_FORMAT_1 = (
    "blank_maximum_fails",
    "gentle_class_displaces_steep",
    "link_hides_later_assessment",
    "broken_link_drops_assessment",
    "long_ids_match_nothing",
    "unknown_structure_deletes_crossing",
    "unknown_status_is_kept",
    "side_channel_repairs_mark_main_flow",
    "habitat_off_its_line_lifts_nothing",
    "overruled_habitat_lifts_barriers",
    "waterbodies_count_twice",
    "totals_count_unreachable_habitat",
    "below_barriers_is_a_difference",
)

Content = dict[Any, Any]


def load_config(name_or_path: str | Path | None = None, schema: str | None = None) -> Config:
    """Read a bundle and those that it extends, and return their rules. Raises UsageError for a fault in any.

    Args:
        name_or_path: A shipped bundle's name, or a folder or YAML file. Else the setting CONFIG, else `standard`.
        schema: The output schema, in place of the bundle's own.
    """
    file = _config_file(str(name_or_path or settings.get("CONFIG") or STANDARD), Path())
    content = _with_ancestors(file, ())
    if schema:
        content["schema"] = schema
    try:
        _list_species_by_model(content)
        cfg = Config.model_validate(content)
    except ValidationError as error:
        raise UsageError("\n".join(f"{file}: {_in_words(fault)}" for fault in error.errors())) from None
    check_schema_name(cfg.schema)
    for code, species in cfg.species.items():
        if species.thresholds.model_fields_set and not species.spawning:
            log.warning("%s: the thresholds of %s are not used, since it has no `spawning` rule.", file, code)
        for limit, test in _limits_not_given(cfg, code):
            unless = " unless parameters_habitat_thresholds has it" if cfg.use_source_thresholds else ""
            log.warning(
                "%s: %s has no %s, so no stream passes that test%s. Give one, or put `%s: false` in the rule.",
                *(file, code, limit, unless, test),
            )
    return cfg


def _limits_not_given(cfg: Config, code: str) -> list[tuple[str, str]]:
    """The thresholds that a species' rules need and the bundle lacks, each with the test that needs it."""
    base = cfg.base_thresholds.get(code, Thresholds()).model_dump()
    limits = base | cfg.species[code].thresholds.model_dump(exclude_unset=True)
    lacking = {}
    for rule in cfg.species[code].habitat_rules:
        stage = "spawn" if isinstance(rule, Spawning) else "rear"
        if rule.gradient and limits[f"{stage}_gradient_max"] is None:
            lacking[f"{stage}_gradient_max"] = "gradient"
        if rule.size and limits[f"{stage}_channel_width_min"] is None and limits[f"{stage}_mad_min"] is None:
            lacking[f"{stage}_channel_width_min"] = "size"
    return list(lacking.items())


def check_schema_name(schema: str) -> None:
    """Raise UsageError unless results can be written to a schema of this name."""
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,62}", schema):
        raise UsageError(f'Schema name "{schema}" must be lower-case letters, digits and _, at most 63.')
    if schema in _NOT_FOR_OUTPUT or schema.startswith(("pg_", "working_")):
        raise UsageError(f'Schema "{schema}" is kept for other tables. Choose another for the results.')


def _shipped() -> list[str]:
    return sorted(folder.name for folder in BUNDLES.iterdir() if folder.is_dir())


def _config_file(name_or_path: str, relative_to: Path) -> Path:
    shipped = _shipped()
    is_shipped = name_or_path in shipped
    path = BUNDLES / name_or_path if is_shipped else relative_to / _at_home(name_or_path)
    file = path / "config.yaml" if path.is_dir() else path
    if not file.is_file():
        raise UsageError(
            f'There is no bundle "{name_or_path}": give {", ".join(shipped)}, or a folder with a config.yaml.'
            + did_you_mean(name_or_path, shipped)
        )
    return file.resolve()


def _at_home(path: str) -> Path:
    """Neither Make nor `.env` expands a leading ~/."""
    return Path.home() / path[2:] if path.startswith("~/") else Path(path)


def _with_ancestors(file: Path, descendants: tuple[Path, ...]) -> Content:
    if file in descendants:
        raise UsageError(f"{file}: the bundle extends itself.")
    layer = read_mapping(file)
    parent, version = layer.pop("extends", None), layer.pop("format", 1)
    if version not in (1, _FORMAT):
        raise UsageError(f"{file} has format {version}, and this Fishway reads up to {_FORMAT}. Upgrade it.")
    if parent:
        inherited = _with_ancestors(_config_file(str(parent), file.parent), (*descendants, file))
    else:
        inherited = {"quirks": dict.fromkeys(_QUIRKS_OF_FORMAT_1, True)} if version == 1 else {}
    if misspelt := next(_unknown_removals(layer, inherited, Config), None):
        raise UsageError(f'{file}: unknown key "{misspelt}".')
    name = _name(file, layer.get("name"))
    content = _merged(inherited, layer | {"name": name, "schema": layer.get("schema") or _own_schema(name)})
    return _with_thresholds(
        file, content, layer, is_base=not parent or bool(layer.get("use_source_thresholds"))
    )


def _name(file: Path, given: Any) -> str:
    """A schema belongs to the bundle of one name, so a copy cannot keep that of a shipped bundle."""
    place = file.parent.name if file.stem == "config" else file.stem
    if file.parent.parent == BUNDLES.resolve():
        return place
    names = (str(given or place), place, f"{place}_copy")
    return next(name for name in names if name not in _shipped())


def _own_schema(name: str) -> str:
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return f"fresh_{re.sub(r'[^a-z0-9]+', '_', unaccented.lower())}"[:63]


def _with_thresholds(file: Path, content: Content, layer: Content, *, is_base: bool) -> Content:
    """A species' own thresholds win over a table among the sources, and `base_thresholds` yield to it."""
    species, table = _mappings(content.get("species")), thresholds_file(file)
    tabled = read_thresholds(table, species) if table else {}
    written = _mappings(
        {code: entry.get("thresholds") for code, entry in _mappings(layer.get("species")).items()}
    )
    for code, limits in tabled.items():
        for name, limit in limits.items():
            if (other := written.get(code, {}).get(name, limit)) != limit:
                raise UsageError(
                    f"{file}: species.{code}.thresholds.{name} is {'null' if other is None else other}, "
                    f"but {limit:g} in {table.name if table else ''}. Remove one of the two."
                )
    if is_base:
        content = _merged(content, {"base_thresholds": tabled})
        tabled = _edited(tabled) if file.parent != (BUNDLES / STANDARD).resolve() else {}
    for code, entry in _mappings(content.get("species")).items():
        # Here a written null stays, to blank the limit that would otherwise be inherited.
        own = tabled.get(code, {}) | written.get(code, {})
        if own and isinstance(entry.setdefault("thresholds", {}), dict):
            entry["thresholds"] |= own
    return content


def _edited(copy: Limits) -> Limits:
    """The limits that a user has changed in a copy of the standard table."""
    shipped = load_config(STANDARD).model_dump()["base_thresholds"]
    return {
        code: {name: limit for name, limit in limits.items() if limit != shipped.get(code, {}).get(name)}
        for code, limits in copy.items()
    }


def _mappings(content: Any) -> dict[Any, Content]:
    """The entries that are mappings. Validation reports any others."""
    entries = content.items() if isinstance(content, dict) else ()
    return {key: entry for key, entry in entries if isinstance(entry, dict)}


def _unknown_removals(changes: Content, base: Content, kind: Any) -> Iterator[str]:
    """Keys set to null that name nothing. Merging drops them, so validation would never see the misspelling."""
    kinds = (kind, *get_args(kind)) if get_origin(kind) is not dict else ()
    part = next((each for each in kinds if isinstance(each, type) and issubclass(each, BaseModel)), None)
    fields = (
        {field.alias or name: field.annotation for name, field in part.model_fields.items()} if part else {}
    )
    for key, change in changes.items():
        if change is None and key not in base and key not in fields:
            yield str(key)
        elif isinstance(change, dict):
            inner = get_args(kind)[1] if get_origin(kind) is dict else fields.get(key)
            found = _unknown_removals(change, _mappings(base).get(key, {}), inner)
            yield from (f"{key}.{path}" for path in found)


def _merged(base: Content, changes: Content) -> Content:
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


def _list_species_by_model(content: Content) -> None:
    species = _mappings(content.get("species"))
    for name, model in _mappings(content.get("access_models")).items():
        model.setdefault("species", [code for code in species if species[code].get("access_model") == name])


def _in_words(fault: Any) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f'unknown key "{place}".'
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}." if place else f"{message}."
