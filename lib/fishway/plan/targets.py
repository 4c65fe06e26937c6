"""The species and life stages that a plan is for, as users name them."""

from collections.abc import Mapping, Sequence

from fishway.config import Config
from fishway.errors import UsageError, did_you_mean

STAGES = {"spawning": ["spawning"], "rearing": ["rearing"], "either": ["spawning", "rearing"]}
STAGE_LABELS = {"spawning": "spawning", "rearing": "rearing", "either": "spawning or rearing"}


def chosen_species(
    cfg: Config, words: Sequence[str] | None, choices: Sequence[str] | None = None
) -> list[str]:
    """The codes that `words` stand for: codes, names or groups such as `salmon`, in any case.

    No words stand for all the `choices`, which by default are the species with habitat rules.
    """
    choices = list(choices or cfg.habitat_species)
    names = {"all": choices} | {name: list(codes) for name, codes in cfg.totals.species_groups.items()}
    names |= {name: [code] for code in choices for name in (code, _plain(cfg.species[code].name))}
    names = {_plain(name): codes for name, codes in names.items()}
    for word in words or ():
        if _plain(word) not in names:
            hint = did_you_mean(_plain(word), names)
            raise UsageError(f'The species "{word}" is not one of {", ".join(choices)}.{hint}')
    return [code for code in choices if any(code in names[_plain(word)] for word in words or ["all"])]


def require_stage(stage: str) -> None:
    if stage not in STAGES:
        raise UsageError(f'The stage "{stage}" is not one of {", ".join(STAGES)}.')


def subjects(species: Sequence[str]) -> dict[str, list[str]]:
    """Each species by itself, and then `all` of them if there are several."""
    return {code: [code] for code in species} | ({"all": list(species)} if len(species) > 1 else {})


def by_species_code(cfg: Config, values: Mapping[str, float], what: str) -> dict[str, float]:
    """`values` given by a species' code or name, or to a group of species, for each species by its code.

    `what` is their name in the plural, for the error that two different ones for a species raise.
    """
    by_code: dict[str, float] = {}
    for name, value in values.items():
        for code in chosen_species(cfg, [name]):
            if by_code.setdefault(code, value) != value:
                raise UsageError(f"{cfg.species[code].name} has two {what}: {by_code[code]:g} and {value:g}.")
    return by_code


def _plain(name: str) -> str:
    """A column heading writes `bull_trout` for `Bull Trout`."""
    return name.lower().replace("_", " ")
