"""Data environments: a closed set, each with a database and a bucket prefix of its own."""

import logging

from fishway import settings
from fishway.errors import UsageError

log = logging.getLogger(__name__)

PRODUCTION = "production"
ENVIRONMENTS = (PRODUCTION, "ua", "dev")


def checked(name: str) -> str:
    if name not in ENVIRONMENTS:
        raise UsageError(f'Environment "{name}" is not one of {", ".join(ENVIRONMENTS)}.')
    return name


def current() -> str | None:
    """The environment named by DATA_ENV. Unset is None, never production."""
    name = settings.get("DATA_ENV")
    return checked(name) if name else None


def required() -> str:
    name = current()
    if name is None:
        raise UsageError(f"DATA_ENV is not set. Name one of {', '.join(ENVIRONMENTS)}: there is no default.")
    return name


def prefix(name: str) -> str:
    """Where an environment's own keys are in the bucket. Nothing else may work this out."""
    return "" if checked(name) == PRODUCTION else f"environments/{name}/"


def database_setting(name: str) -> str:
    return f"{name.upper()}_DATABASE_URL"


def database_url(name: str) -> str:
    url = settings.get(database_setting(name))
    if not url:
        raise UsageError(
            f"DATA_ENV is {name}, but {database_setting(name)} is not set. "
            "An environment never falls back to another's database."
        )
    log.info("Environment %s: using the database in %s", name, database_setting(name))
    for other in ENVIRONMENTS:
        if other != name and settings.get(database_setting(other)) == url:
            log.warning(
                "%s and %s name the same database, so a change made as %s is a change to %s too.",
                *(database_setting(name), database_setting(other), name, other),
            )
    return url
