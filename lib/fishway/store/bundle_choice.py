"""Which bundle a command uses when the user names none."""

from fishway import db, settings
from fishway.config import Config, load_config
from fishway.frame import read_frame

_FOR_OTHER_RIVERS = "generic"


def chosen_config(name: str | None, schema: str | None, conn: db.Connection | None = None) -> Config:
    """The bundle of that name, or else of the setting CONFIG, or else the one that suits the database's network.

    Args:
        schema: An output schema in place of the bundle's own.
        conn: The database, if the caller is connected already. By default it is that of the settings.
    """
    if name or settings.get("CONFIG"):
        return load_config(name, schema)
    if conn is None:
        with db.connect(allow_pooler=True) as own:
            return chosen_config(name, schema, own)
    return load_config(None if read_frame(conn).is_atlas else _FOR_OTHER_RIVERS, schema)
