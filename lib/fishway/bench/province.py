"""Cases on a basin of many groups. They share one database, which is kept from one benchmark to the next."""

import logging
import time
from functools import cached_property

from psycopg import sql

from fishway import db
from fishway.bench import rerun_cases
from fishway.bench.dataset import FLOOR_GROUPS, Dataset
from fishway.bench.floor import Floor
from fishway.bench.measurements import Figure, Report
from fishway.bench.process import Run

log = logging.getLogger(__name__)

PROVINCE_FEATURES, PROVINCE_GROUPS = 4_900_000, 246
_EMPTY_SCHEMA = "alone"
_WINDOW_M = (20_000, 12_000)  # a full screen at about 1:40,000
_WINDOWS_PER_RUN = 5
_FORCED_RERUNS = 10


class Province:
    def __init__(self, data: Dataset, jobs: int, *, reload: bool) -> None:
        self.data, self.jobs, self.schema = data, jobs, data.rig.cfg.schema
        self._loads = [data.load()] if reload else []
        data.load_unless_loaded()
        self._is_modelled = False

    def province(self) -> Report:
        """Every group into an empty schema. It is long, so it is timed once."""
        self.data.drop_schema(self.schema)
        run = self._dispatch()
        report = self._report()
        report.runs(f"every group, {self.jobs} jobs", [run], 3 * report.floor.seconds)
        report.phases([run])
        report.memory([run], worker_mb=1500)
        report.size("stored", self.data.stored_bytes(), 12_000)
        return report

    def load(self) -> Report:
        report, (run,) = self._report(), self._loads
        report.runs("load", [run], 600)
        report.size("peak memory", max(run.own_bytes, run.worker_bytes), 4000)
        return report

    def idle(self) -> Report:
        report = self._report()
        runs = [self._dispatch() for _ in range(self.data.rig.runs)]
        report.runs("nothing to do", runs)
        report.memory(runs)
        return report

    def fix(self) -> Report:
        return rerun_cases.fix(self.data, self._report(), self.jobs)

    def edits(self) -> Report:
        report = rerun_cases.edits(self.data, self._report(), self.jobs)
        self._is_modelled = False  # a forced run leaves the groups around it to be hashed again
        return report

    def among(self) -> Report:
        """One group of middling size, among the others and alone."""
        self._model()
        wsg = list(self.data.sizes)[len(self.data.sizes) // 2]
        report = Report(self.data.describe([wsg]), self.data.floor([wsg]), self._is_full_size)
        self.data.drop_schema(_EMPTY_SCHEMA)
        self.data.dispatch(wsg, f"--schema={_EMPTY_SCHEMA}")
        alone = report.runs("in an empty schema", self.data.forced(wsg, f"--schema={_EMPTY_SCHEMA}"))
        self.data.drop_schema(_EMPTY_SCHEMA)
        runs = self.data.forced(wsg)
        among = report.runs("with the rest stored", runs)
        report.phases(runs)
        report.ratio("with the rest stored, against an empty schema", among / alone, 1.5)
        self._is_modelled = False  # a forced run may leave totals below it to refresh
        return report

    def window(self) -> Report:
        """QGIS asks for the geometry, the key and the columns that it draws by; Identify wants them all."""
        report = self._report()
        count = self.data.rig.runs * _WINDOWS_PER_RUN
        centres = self.data.rows(db.query("bench/window_centres", schema=self.schema), [count])
        drawn = sql.Identifier(f"mapping_code_{self.data.rig.cfg.habitat_species[0]}")
        with db.connect(self.data.url) as conn:
            conn.execute("RESET ALL")  # QGIS has the server's own settings
            for name, columns, at_most in [
                ("to draw", drawn, 0.2),
                ("with every column", sql.SQL("*"), None),
            ]:
                query, seconds, segments = (
                    db.query("bench/window", schema=self.schema, columns=columns),
                    [],
                    0,
                )
                for centre in centres:
                    started = time.perf_counter()
                    segments += conn.execute(query, [*centre, *_WINDOW_M], binary=True).rowcount
                    seconds.append(time.perf_counter() - started)
                report.times(
                    f"a map window of about {segments // count:,} segments, {name}", seconds, at_most
                )
        return report

    def growth(self) -> Report:
        """A forced run writes rows before the old ones can be vacuumed, so the first ones add working room."""
        report = self._report()
        report.size("stored", self.data.stored_bytes(), 12_000)
        sizes = []
        for number in range(1, _FORCED_RERUNS + 1):
            self._dispatch("--force")
            sizes.append(self.data.stored_bytes())
            report.size(f"after forced run {number}", sizes[-1], 12_000)
        half = _FORCED_RERUNS // 2
        growth = 100 * (max(sizes[half:]) / max(sizes[:half]) - 1)
        report.add(Figure("largest of the last five, over that of the first five", growth, "%", at_most=2))
        return report

    def _dispatch(self, *options: str) -> Run:
        run = self.data.dispatch("all", f"--jobs={self.jobs}", *options)
        self._is_modelled = True
        return run

    def _model(self) -> None:
        if not self._is_modelled:
            log.info("Bringing every group up to date first")
            self._dispatch()

    @property
    def _is_full_size(self) -> bool:
        return sum(self.data.sizes.values()) >= PROVINCE_FEATURES

    @cached_property
    def _floor(self) -> Floor:
        return self.data.floor(list(self.data.sizes))

    def _report(self) -> Report:
        self._model()
        subject = self.data.describe(list(self.data.sizes))
        if len(self.data.sizes) > FLOOR_GROUPS:
            subject += f"; the floor is scaled up from {FLOOR_GROUPS} groups"
        return Report(subject, self._floor, self._is_full_size)
