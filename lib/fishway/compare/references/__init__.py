"""References, by name.

`KIND` or `KIND:ARGUMENT` names the module of this package whose USAGE begins so.
To add a reference, add a module with

    USAGE = "kind:ARGUMENT"
    def open_reference(conn, argument: str) -> Reference | None

which does no slow work and returns None when the reference has not been set up. Callers do not change.
"""

import logging
import pkgutil
from importlib import import_module
from typing import Protocol

from fishway import db
from fishway.compare.sides import Segments
from fishway.errors import UsageError

log = logging.getLogger(__name__)

DEFAULT = "bcfishpass"
NONE = "none"


class Reference(Protocol):
    """It travels to workers, so it must pickle. `conn` is always the model's database."""

    @property
    def name(self) -> str: ...

    def check(self, conn: db.Connection) -> None:
        """Raise if no group could be read now."""

    def version(self, conn: db.Connection, wsg: str) -> str:
        """What `read(conn, wsg).version` would be, found as cheaply as possible."""

    def read(self, conn: db.Connection, wsg: str) -> Segments:
        """The group's segments, with a version that changes whenever they do."""


def find_reference(conn: db.Connection, name: str | None) -> Reference | None:
    """The reference of that name; or None, said in the log, when there is none to compare with."""
    if "://" in (name or "") or "password" in (name or "").lower():
        raise UsageError(
            "A reference is a name, not an address. Put a database's URL in REFERENCE_DATABASE_URL."
        )
    kind, colon, argument = (part.strip() for part in ((name or "").strip() or DEFAULT).partition(":"))
    kind = kind.lower()
    if kind == NONE and not colon:
        log.info("Comparison skipped: the reference is none.")
        return None
    modules = [import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    for module in modules:
        if module.USAGE.partition(":")[0] == kind and (":" in module.USAGE) == bool(argument):
            return module.open_reference(conn, argument)
    usages = [module.USAGE for module in modules]
    raise UsageError(f'Reference "{name}" is not one of {", ".join([*usages, NONE])}.')
