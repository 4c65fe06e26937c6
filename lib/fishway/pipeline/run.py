"""What one run knows of the whole database. It is read once, and is small enough to send to every worker."""

import logging
from collections import defaultdict
from dataclasses import dataclass, replace

from psycopg import sql

from fishway import db, settings
from fishway.cli import comma_list
from fishway.config import Config
from fishway.config.rules import Thresholds
from fishway.errors import UsageError, did_you_mean
from fishway.model.group import Group
from fishway.pipeline import groups, schema
from fishway.pipeline.catalogue import Catalogue, read_catalogue
from fishway.source_tables import PRESENCE_SPECIES, STREAMS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    cfg: Config
    catalogue: Catalogue
    loaded: list[str]
    observed_only: list[str]  # groups with observations but no streams
    methods: dict[str, str]
    presence: dict[str, frozenset[str]]
    assumed_species: list[str]
    thresholds: dict[str, Thresholds]
    sizes: dict[str, int]
    below: dict[str, list[str]]
    above: dict[str, list[str]]

    def group(self, wsg: str) -> Group:
        return Group(wsg, self.cfg, self.methods, self.presence, self.thresholds)

    def chosen(self, words: list[str]) -> list[str]:
        return groups.chosen(words, self.loaded, self.methods)

    @property
    def lifting_limits(self) -> tuple[list[str], int]:
        """The dates that the bundle tells observations apart by, and the most that it ever counts."""
        rules = [model.observations for model in self.cfg.access_models.values() if model.observations]
        dates = sorted({rule.after.isoformat() for rule in rules if rule.after})
        return dates, max((rule.count for rule in rules), default=1)

    @property
    def observations_signal(self) -> str:
        tables = (STREAMS.name, "observations", "observation_exclusions")
        return str([*map(self.catalogue.signals.get, tables), self.lifting_limits])

    def only(self, word: str) -> str:
        wsg, *others = self.chosen([word])
        if others:
            raise UsageError(f'Name one watershed group, not "{word}".')
        return wsg

    def with_groups_below(self, wsgs: list[str]) -> list[str]:
        return sorted({*wsgs, *(lower for wsg in wsgs for lower in self.below[wsg])})


def read_run(conn: db.Connection, cfg: Config) -> Run:
    """Check the sources and read the run's settings. This writes nothing, and leaves the drainage empty."""
    catalogue = read_catalogue(conn)
    loaded = groups.groups_in(conn, catalogue, STREAMS.name)
    observed_only = sorted(set(groups.groups_in(conn, catalogue, "observations")) - set(loaded))
    assumed = _assumed_species(conn, cfg)
    nothing: dict[str, list[str]] = {wsg: [] for wsg in loaded}
    return Run(
        cfg,
        catalogue,
        loaded,
        observed_only,
        groups.read_methods(conn, catalogue, loaded),
        groups.read_presence(conn, catalogue, cfg, loaded + observed_only, assumed),
        assumed,
        groups.read_thresholds(conn, catalogue, cfg),
        sizes={},
        below=nothing,
        above=nothing,
    )


def is_surveyed(conn: db.Connection, run: Run) -> bool:
    return schema.recorded(conn, run.cfg.schema, "observations_signal") == run.observations_signal


def surveyed(conn: db.Connection, run: Run) -> Run:
    """The run with the drainage between groups, which is derived again if the streams have changed."""
    name = run.cfg.schema
    if not is_surveyed(conn, run):
        from fishway.pipeline.survey import survey  # numpy is slow to import, and mostly not needed here

        survey(conn, run)
    below, above = defaultdict(list), defaultdict(list)
    pairs = sql.SQL("SELECT DISTINCT watershed_group_code, below_group_code FROM {}.wsg_drainage")
    for upper, lower in sorted(conn.execute(pairs.format(sql.Identifier(name)))):
        below[upper].append(lower)
        above[lower].append(upper)
    sizes = sql.SQL("SELECT watershed_group_code, features FROM {}.wsg_network").format(sql.Identifier(name))
    return replace(run, sizes=dict(conn.execute(sizes).fetchall()), below=below, above=above)


def prepared(conn: db.Connection, run: Run) -> Run:
    """Make the output schema ready for this run to write to."""
    if not run.assumed_species and not db.value(
        conn, sql.SQL("SELECT EXISTS {}").format(run.catalogue.relation("wsg_species_presence"))
    ):
        raise UsageError("No species presence is loaded. Name the species, as in SPECIES=bt,co.")
    schema.ensure(conn, run.cfg)
    if run.assumed_species != (schema.recorded(conn, run.cfg.schema, "assumed_species") or []):
        schema.record(conn, run.cfg.schema, "assumed_species", run.assumed_species)
    return surveyed(conn, run)


def warn_of_unapplied_species(run: Run, wsgs: list[str]) -> None:
    given = set(run.assumed_species) if settings.get("SPECIES") else set()
    if listed := [wsg for wsg in wsgs if not given <= run.presence[wsg]]:
        log.warning(
            "SPECIES is not applied to %s, where wsg_species_presence gives the species.", ", ".join(listed)
        )


def _assumed_species(conn: db.Connection, cfg: Config) -> list[str]:
    """SPECIES, or else what it was when last given, so that a later check agrees with that run."""
    given = sorted(set(comma_list((settings.get("SPECIES") or "").lower())))
    known = sorted({*PRESENCE_SPECIES, *cfg.species})
    for code in set(given) - set(known):
        raise UsageError(f'SPECIES: "{code}" is not one of {", ".join(known)}.{did_you_mean(code, known)}')
    return given or schema.recorded(conn, cfg.schema, "assumed_species") or []
