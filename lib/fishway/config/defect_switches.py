"""The defects of bcfishpass that a bundle can correct, one at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from fishway import paths
from fishway.config.bundle import Config
from fishway.config.loading import EXACT, STANDARD, load_config
from fishway.config.strict_yaml import read_mapping


@dataclass(frozen=True)
class Correction:
    name: str
    defect: str  # what bcfishpass does, as a sentence
    keys: tuple[str, ...]  # the bundle's settings that switch it, as in quirks.dams_ignore_fixes
    changes: frozenset[str]  # of access, habitat, structures, observed, codes and totals

    @property
    def label(self) -> str:
        return self.name.upper()


@cache
def every() -> list[Correction]:
    """Each way in which the standard bundle departs from bcfishpass."""
    return [
        Correction(name, entry["defect"], tuple(entry["keys"]), frozenset(entry["changes"]))
        for name, entry in read_mapping(paths.DATA_RAW / "corrections.yaml").items()
    ]


def made_by(cfg: Config) -> list[Correction]:
    """The corrections for which the bundle `cfg` does not do as bcfishpass does."""
    ours, theirs = cfg.model_dump(), _settings(EXACT)

    def differs(key: str) -> bool:
        *parents, last = key.split(".")
        part = _part(ours, parents)  # a user's bundle may lack the species
        return part is not None and part[last] != _part(theirs, parents)[last]

    return [each for each in every() if any(map(differs, each.keys))]


def undone(cfg: Config, names: Iterable[str]) -> Config:
    """The bundle `cfg` with the defects of the named corrections switched on."""
    return _with_settings_of(EXACT, cfg, names)


def made(cfg: Config, names: Iterable[str]) -> Config:
    """The bundle `cfg` with the named corrections made."""
    return _with_settings_of(STANDARD, cfg, names)


def _with_settings_of(shipped: str, cfg: Config, names: Iterable[str]) -> Config:
    by_name = {each.name: each for each in every()}
    # Which thresholds are set matters: only those win over a table among the sources.
    content = cfg.model_dump(by_alias=True, exclude_unset=True)
    content.setdefault("quirks", {})
    for key in (key for name in names for key in by_name[name].keys):
        *parents, last = key.split(".")
        ours, theirs = _part(content, parents), _part(_settings(shipped), parents)
        if ours is not None:  # a user's bundle may lack the species
            ours[last] = theirs[last]
    return Config.model_validate(content)


@cache
def _settings(shipped: str) -> dict[str, Any]:
    return load_config(shipped).model_dump()


def _part(content: Any, keys: list[str]) -> Any:
    for key in keys:
        content = (content or {}).get(key)
    return content
