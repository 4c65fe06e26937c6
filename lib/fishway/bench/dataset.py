"""A folder of source tables, the database that it is loaded into, and the scripts run against it."""

import csv
import hashlib
import logging
import os
import sys
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from psycopg import sql

from fishway import db, settings
from fishway.bench.floor import Floor, measure_floor
from fishway.bench.process import Run, measure
from fishway.config import Config
from fishway.embedded import postgres

log = logging.getLogger(__name__)

FLOOR_GROUPS = 10


def results_folder() -> Path:
    return settings.log_dir().absolute() / "bench"


@dataclass(frozen=True)
class Rig:
    """What every measurement shares."""

    scripts: Path
    cfg: Config
    runs: int

    def run(self, script: str, *args: object, **environment: str) -> Run:
        python = [sys.executable] if script.endswith(".py") else []
        # An operator's own databases and bundle stay out of it, whether from the environment or from `.env`.
        blanks = dict.fromkeys(["DATA_ENV", "REFERENCE_DATABASE_URL", "SPECIES", "CONFIG"], "")
        blanks["FISHWAY_ENV_FILE"] = os.devnull
        command = [*python, str(self.scripts / script), *map(str, args)]
        return measure(command, os.environ | blanks | environment)

    def generated(self, features: int, groups: int) -> Path:
        """A synthetic basin, kept for later runs until the generator changes."""
        generator = sorted((Path(__file__).parents[1] / "synthetic").glob("*.py"))
        version = hashlib.sha256(b"".join(path.read_bytes() for path in generator)).hexdigest()[:8]
        folder = results_folder() / "basins" / f"{features}-{groups}-{version}"
        if not any(folder.glob("*.parquet")):
            log.info("Generating %s features in %s", f"{features:,}", folder)
            self.run("basin_generate.py", folder, f"--features={features}", f"--groups={groups}")
        return folder


@dataclass
class Dataset:
    rig: Rig
    name: str
    folder: Path
    is_synthetic: bool

    @property
    def logs(self) -> Path:
        return results_folder() / "logs" / self.name

    @cached_property
    def url(self) -> str:
        return postgres.url(f"bench_{self.name}")

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Stream features by group, smallest first."""
        return dict(self.rows(db.query("bench/group_sizes")))

    def rows(self, statement: str | sql.Composed, params: Any = None) -> list[tuple[Any, ...]]:
        with db.connect(self.url) as conn:
            result = conn.execute(statement, params)
            return result.fetchall() if result.description else []

    def run(self, script: str, *args: object) -> Run:
        return self.rig.run(script, *args, DATABASE_URL=self.url, LOG_DIR=str(self.logs))

    def load(self) -> Run:
        log.info("Loading %s into bench_%s", self.folder, self.name)
        postgres.emptied_url(f"bench_{self.name}")
        run = self.run("sources_load.py", self.folder)
        self.rows(sql.SQL("COMMENT ON SCHEMA public IS {}").format(str(self.folder)))
        return run

    def load_unless_loaded(self) -> None:
        if self.rows("SELECT obj_description('public'::regnamespace)") != [(str(self.folder),)]:
            self.load()

    def drop_schema(self, schema: str) -> None:
        self.rows(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(sql.Identifier(schema)))

    def dispatch(self, wsgs: str, *options: str, reference: str = "none") -> Run:
        """A dispatch, with the seconds that its log gives for each phase."""
        for earlier in self.logs.glob("*_timings.csv"):
            earlier.unlink()
        run = self.run("wsgs_dispatch.sh", f"--wsgs={wsgs}", f"--reference={reference}", "--json", *options)
        run.phases = defaultdict(float)
        for timings in self.logs.glob("*_timings.csv"):
            for row in csv.DictReader(timings.read_text(encoding="utf-8").splitlines()):
                run.phases[f"{row['stage']}: {row['phase']}"] += float(row["seconds"])
        return run

    def forced(self, wsgs: str, *options: str) -> list[Run]:
        return [self.dispatch(wsgs, "--force", *options) for _ in range(self.rig.runs)]

    def floor(self, wsgs: list[str]) -> Floor:
        """Of many groups, some from across the range of sizes are copied, and stand for all by features."""
        sample = wsgs if len(wsgs) <= FLOOR_GROUPS else self._spread(wsgs)
        scale = sum(map(self.sizes.__getitem__, wsgs)) / sum(map(self.sizes.__getitem__, sample))
        with db.connect(self.url) as conn:
            floor = measure_floor(conn, self.rig.cfg.schema, sample, self.rig.runs)
        return Floor(floor.seconds * scale, floor.bytes * scale)

    def stored_bytes(self) -> int:
        return self.rows(db.query("bench/stored_bytes"), [self.rig.cfg.schema])[0][0]

    def culverts(self, wsg: str) -> list[tuple[str, int, str]]:
        """An unassessed culvert for each run: its crossing id, its modelled id, and a place below it."""
        return self.rows(db.query("bench/culverts", schema=self.rig.cfg.schema), [wsg, self.rig.runs])

    def describe(self, wsgs: list[str]) -> str:
        groups = wsgs[0] if len(wsgs) == 1 else f"{len(wsgs)} groups"
        origin = "generated" if self.is_synthetic else f"from {self.folder}"
        return f"{groups}, {sum(map(self.sizes.__getitem__, wsgs)):,} features, {origin}"

    def _spread(self, wsgs: list[str]) -> list[str]:
        by_size = sorted(wsgs, key=self.sizes.__getitem__)
        return [by_size[int((part + 0.5) * len(wsgs) / FLOOR_GROUPS)] for part in range(FLOOR_GROUPS)]
