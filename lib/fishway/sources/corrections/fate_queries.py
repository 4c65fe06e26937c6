"""The queries that judge users' rows, with the tables and the shared parts that they name filled in."""

from collections.abc import Mapping
from string import Formatter

from psycopg import sql

from fishway import db, paths
from fishway.pipeline.inputs.catalogue import Catalogue
from fishway.source_tables import SOURCE_TABLES

# Fates are judged with parts of their own, and with those that the model reads its inputs by.
_SHARED = ("sources/corrections/shared", "pipeline/inputs/shared")


def filled(catalogue: Catalogue, file: str, given: Mapping[str, sql.Composable]) -> sql.Composed:
    """The query sql/<file>.sql. The parts that are `given` take the place of shared ones of those names."""
    parts = dict(given)
    for _, part, _, _ in Formatter().parse(db.sql_text(file)):
        if part in SOURCE_TABLES:
            parts[part] = catalogue.relation(part)
        elif part and part not in parts:
            folder = next(folder for folder in _SHARED if (paths.SQL / folder / f"{part}.sql").exists())
            parts[part] = filled(catalogue, f"{folder}/{part}", given)
    return db.query(file, **parts)
