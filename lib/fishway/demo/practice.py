"""Build the demo's database from nothing, and report on it."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql
from psycopg.rows import dict_row

from fishway import cli, db
from fishway.config import Config
from fishway.embedded import postgres, programs
from fishway.errors import FishwayError
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin

log = logging.getLogger(__name__)

DATABASE = "demo"


@contextmanager
def modelled_basin(cfg: Config) -> Iterator[db.Connection]:
    """A connection to the demo's database on the embedded server, whatever the settings name."""
    # Two demos take turns.
    with programs.locked(postgres.Server.of_this_checkout().lock.with_suffix(".demo.lock")):
        url = postgres.emptied_url(DATABASE)
        with db.connect(url) as conn:
            log.info("Generating a synthetic basin, and modelling it")
            with tempfile.TemporaryDirectory(prefix="synthetic-") as folder, _only_warnings():
                basin = write_basin(folder)
                load_sources(conn, [basin.folder])
                # Starting workers would take longer than these small groups do.
                results = dispatch(url, cfg, basin.groups, jobs=1)
            for result in results:
                if result.model == "failed":
                    raise FishwayError(f"{result.wsg} failed: {result.reason}")
            yield conn


def kilometres(conn: db.Connection, cfg: Config) -> str:
    """A table of the km of accessible stream and of habitat, by species."""
    species = sql.SQL(", ").join(
        sql.SQL("({}, {}, {}, {})").format(
            cfg.species[code].name,
            sql.Identifier(f"access_{code}"),
            sql.Identifier(f"spawning_{code}"),
            sql.Identifier(f"rearing_{code}") if cfg.species[code].rearing else sql.NULL,
        )
        for code in cfg.habitat_species
    )
    query = db.query("demo/kilometres", schema=cfg.schema, species=species)
    return cli.table(conn.cursor(row_factory=dict_row).execute(query).fetchall())


@contextmanager
def _only_warnings() -> Iterator[None]:
    """A line for each stage of each group would push the result off a newcomer's screen."""
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)
