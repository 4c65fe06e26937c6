"""Build the demo's database from nothing, and report on it."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql
from psycopg.rows import dict_row

from fishway import cli, db, paths
from fishway.compare import rollup
from fishway.compare.groups import compare_groups
from fishway.config import Config
from fishway.embedded import postgres, programs
from fishway.errors import FishwayError
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin

log = logging.getLogger(__name__)

DATABASE = "demo"


@contextmanager
def modelled_basin(bundles: list[Config]) -> Iterator[db.Connection]:
    """The demo's database on the embedded server, whatever the settings name. Two demos take turns."""
    with programs.locked(postgres.Server.of_this_checkout().lock.with_suffix(".demo.lock")):
        url = postgres.emptied_url(DATABASE)
        with db.connect(url) as conn:
            with tempfile.TemporaryDirectory(prefix="synthetic-") as folder:
                log.info("Generating and loading a synthetic basin")
                basin = write_basin(folder)
                thresholds = paths.DATA_RAW / "bundles" / bundles[0].name / "thresholds.csv"
                shutil.copy(thresholds, basin.folder / "parameters_habitat_thresholds.csv")
                load_sources(conn, [basin.folder])
            for cfg in bundles:
                log.info("Modelling it with the %s bundle", cfg.name)
                # Starting workers would take longer than these small groups do.
                for result in dispatch(url, cfg, basin.groups, jobs=1):
                    if result.model == "failed":
                        raise FishwayError(f"{result.wsg} failed: {result.reason}")
            yield conn


def kilometres(conn: db.Connection, cfg: Config) -> str:
    """A table of accessible stream and habitat, by group and species."""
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


def comparison(conn: db.Connection, cfg: Config, reference: Config) -> str:
    """A table of how one bundle's results differ from another's, for the species that both model."""
    compared = compare_groups(conn, cfg, None, f"schema:{reference.schema}")
    assert compared is not None
    for error in compared.errors.values():
        raise error
    in_both = [row for row in rollup.totals(compared.rows) if row.reference_km is not None]
    return rollup.format_rows(in_both, rollup.SHOWN[1:-1])
