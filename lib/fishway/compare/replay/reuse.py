"""Applying a rule again only if a setting or a table that it reads differs from an earlier time."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from types import MethodType
from typing import Any, NamedTuple, cast

import numpy as np
from pydantic import BaseModel

from fishway.config import Config
from fishway.model.group import Group
from fishway.table import Table

_Path = tuple[str, ...]  # to a setting, as in ("species", "bt", "spawning")


class _Result(NamedTuple):
    """What a rule made, and from what."""

    settings: dict[_Path, Any]
    given: dict[str, Table]
    made: Table


class Reuse:
    """The first results of each rule for one group, up to `kept` of them."""

    def __init__(self, kept: float) -> None:
        self._kept = kept
        self._results: dict[str, list[_Result]] = defaultdict(list)
        self._versions: dict[str, list[Table]] = defaultdict(list)

    def result(self, rule: Callable[..., Table], group: Group, **given: Table) -> Table:
        """`rule(group, **given)`. Whatever else the rule reads must never change."""
        results = self._results[rule.__name__]
        for earlier in results:
            has_same_tables = all(table is earlier.given[name] for name, table in given.items())
            if has_same_tables and _has_settings(group.cfg, earlier.settings):
                return earlier.made
        if len(results) >= self._kept:
            return self.shared(rule.__name__, rule(group, **given))
        settings: dict[_Path, Any] = {}
        watched = replace(group, cfg=cast(Config, _Watched(group.cfg, settings)))
        made = self.shared(rule.__name__, rule(watched, **given))
        results.append(_Result(settings, given, made))
        return made

    def shared(self, name: str, table: Table) -> Table:
        """The very table that came under this name before, if it is equal, so that `is` can compare them."""
        versions = self._versions[name]
        for earlier in versions:
            if table is earlier or _are_equal(table, earlier):
                return earlier
        if len(versions) < self._kept:
            versions.append(table)
        return table


class _Watched:
    """Stands in for a bundle, or a part of one, and notes each setting that is read through it."""

    def __init__(self, part: BaseModel, read: dict[_Path, Any], path: _Path = ()) -> None:
        self._part, self._read, self._path = part, read, path

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._part, name)
        if isinstance(value, MethodType):
            return MethodType(value.__func__, self)  # so that what the method reads is noted
        self.__dict__[name] = self._noted(value, (*self._path, name))
        return self.__dict__[name]

    def _noted(self, value: Any, path: _Path) -> Any:
        self._read[path] = _outline(value)
        if isinstance(value, BaseModel):
            return _Watched(value, self._read, path)
        if _holds_parts(value):
            return {key: self._noted(part, (*path, key)) for key, part in value.items()}
        return value


def _holds_parts(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(part, BaseModel) for part in value.values())


def _outline(value: Any) -> Any:
    """A setting's value. Of a part with settings of its own, only enough to tell that it has the same ones."""
    if isinstance(value, BaseModel):
        return type(value)
    return list(value) if _holds_parts(value) else value


def _has_settings(cfg: Config, settings: dict[_Path, Any]) -> bool:
    # A part is noted before its settings, so none is looked for in a part that `cfg` lacks.
    return all(_outline(_setting(cfg, path)) == outline for path, outline in settings.items())


def _setting(part: Any, path: _Path) -> Any:
    for name in path:
        part = part[name] if isinstance(part, dict) else getattr(part, name)
    return part


def _are_equal(one: Table, other: Table) -> bool:
    return one.columns.keys() == other.columns.keys() and all(
        np.array_equal(column, other[name], equal_nan=column.dtype.kind == other[name].dtype.kind == "f")
        for name, column in one.columns.items()
    )
