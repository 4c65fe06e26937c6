"""Data environments: a closed set, each with a database of its own."""

from fishway import settings
from fishway.errors import UsageError

ENVIRONMENTS = ("production", "ua", "dev")


def checked(name: str) -> str:
    if name not in ENVIRONMENTS:
        raise UsageError(f'Environment "{name}" is not one of {", ".join(ENVIRONMENTS)}.')
    return name


def current() -> str | None:
    """The environment named by DATA_ENV. Unset is None, never production."""
    name = settings.get("DATA_ENV")
    return checked(name) if name else None


def database_setting(name: str) -> str:
    return f"{name.upper()}_DATABASE_URL"


def database_url(name: str) -> str:
    url = settings.get(database_setting(name))
    if not url:
        raise UsageError(
            f"DATA_ENV is {name}, but {database_setting(name)} is not set. "
            "An environment never falls back to another's database."
        )
    return url
