"""The comparison step: what a dispatch, or `wsg_compare.py`, does for each group after its model."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import psycopg

from fishway import cli, db
from fishway.compare import ComparisonError, saved
from fishway.compare.agreement import MAPPING_CODE, Row, compare_segments
from fishway.compare.differences import Difference, differences, with_corrections
from fishway.compare.labels import labelled
from fishway.compare.references import Reference, find_reference
from fishway.compare.references.schema import SchemaReference
from fishway.compare.sides import Segments, StreamsView
from fishway.config import Config, defect_switches
from fishway.errors import FishwayError
from fishway.pipeline.inputs.run import read_run
from fishway.waits import LockWaitError

if TYPE_CHECKING:
    from fishway.compare.taxonomy import Taxonomy

log = logging.getLogger(__name__)

BCFISHPASS = "bcfishpass"  # the reference, and the bundle that has its defects
_COMPARED = {"access", "habitat", "structures"}  # of what a correction can change
EXPECTED_ERRORS = (FishwayError, psycopg.Error, OSError)


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    made_from: str


@dataclass
class ComparisonStep:
    """Workers call `compute`. The other methods touch files, so only the dispatcher calls them."""

    cfg: Config
    reference: Reference
    taxonomy: "Taxonomy"
    # The defects that the reference has and the bundle corrects, with their descriptions.
    defects: dict[str, str] = field(default_factory=dict)
    # Found once, so that hundreds of groups do not each wait for a reference that is down.
    obstacle: str | None = None
    writes_files: bool = True
    # Each group seen so far: its rows, or why it has none.
    outcomes: dict[str, list[Row] | str] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"outcomes": {}}

    @property
    def schema(self) -> str:
        return self.cfg.schema

    @property
    def bundle(self) -> str:
        return self.cfg.name

    def path(self, wsg: str) -> Path:
        return saved.folder(self.schema, self.reference.name) / f"{wsg}.csv"

    def is_current(self, conn: db.Connection, wsg: str) -> bool:
        """Whether the saved file is whole, and made from the stored model and the reference as it is now."""
        if self.obstacle or not self.path(wsg).exists():
            return False
        try:
            made_from = self._made_from(self._model_version(conn, wsg), self.reference.version(conn, wsg))
        except EXPECTED_ERRORS:
            return False  # `compute` meets the same error and reports it
        if rows := saved.read(self.path(wsg), made_from):
            self.outcomes[wsg] = rows
        return bool(rows)

    def compute(self, conn: db.Connection, wsg: str) -> Comparison:
        return self.compare(conn, wsg)[0]

    def read_sides(self, conn: db.Connection, wsg: str) -> tuple[Segments, Segments]:
        """The model's segments and the reference's."""
        if self.obstacle:
            raise ComparisonError(self.obstacle)
        # One snapshot, so that the rows are those of the version even while a dispatch replaces them.
        with db.snapshot(conn):
            version = self._model_version(conn, wsg)
            model = StreamsView.find(conn, self.schema).read(conn, wsg)
        with reading(self.reference):
            reference = self.reference.read(conn, wsg)
        if model.rows and not reference.rows:
            raise ComparisonError(f"The reference {self.reference.name} has no segments in {wsg}.")
        return Segments(model.columns, model.rows, version), reference

    def compare(self, conn: db.Connection, wsg: str) -> tuple[Comparison, list[Difference]]:
        """The group's labelled table, and the stretches that differ."""
        model, reference = self.read_sides(conn, wsg)
        rows = compare_segments(wsg, model, reference)
        if all(row.agreement_pct is None for row in rows if row.habitat_type == MAPPING_CODE):
            raise ComparisonError(f"{self.schema} and {self.reference.name} have no species in common.")
        made_from = self._made_from(model.version, reference.version)
        is_alike = all(row.agreement_pct in (None, 100) for row in rows)
        found = [] if is_alike else differences(model, reference)
        if found and self.defects:
            found, is_final = self._with_corrections(conn, wsg, model, found)
            made_from = made_from if is_final else "a model that its sources no longer give"
        rows = labelled(rows, found, lambda row: self.taxonomy.label(row, self.bundle, self.reference.name))
        return Comparison(rows, made_from), found

    def _with_corrections(
        self, conn: db.Connection, wsg: str, model: Segments, found: list[Difference]
    ) -> tuple[list[Difference], bool]:
        """The differences with their corrections, and whether the sources still give the stored model."""
        from fishway.compare.replay import Replay  # needs numpy, which a comparison that agrees does not

        try:
            with db.snapshot(conn):
                again = Replay(conn, read_run(conn, self.cfg), wsg, model.columns)
                return with_corrections(found, self.defects, again.segments)
        except EXPECTED_ERRORS as error:
            log.warning("%s: differences cannot be traced to corrections. %s", wsg, cli.describe(error))
            return found, False

    def save(self, wsg: str, result: Comparison) -> None:
        if self.writes_files:
            saved.write(self.path(wsg), result.rows, result.made_from)
        self.outcomes[wsg] = result.rows

    def save_failure(self, wsg: str, message: str) -> None:
        self.outcomes[wsg] = message
        if self.writes_files:
            saved.write_failure(self.path(wsg), wsg, message)

    @property
    def rows(self) -> list[Row]:
        """The table of every group that was compared or found current."""
        return [row for _, rows in sorted(self.outcomes.items()) if isinstance(rows, list) for row in rows]

    def _model_version(self, conn: db.Connection, wsg: str) -> str:
        has_state = db.table_exists(conn, self.schema, "wsg_state")
        version = has_state and db.value(conn, db.query("compare/model_version", schema=self.schema), [wsg])
        if not version:
            raise FishwayError(f"{wsg} is not modelled in {self.schema}. Run: make dispatch WSGS={wsg}")
        return version

    def _made_from(self, model_version: str, reference_version: str) -> str:
        rules = f"{self.taxonomy.model_dump_json()} {sorted(self.defects)}"
        return f"{model_version} {self.reference.name} {reference_version} {rules}"


@contextmanager
def reading(reference: Reference) -> Iterator[None]:
    """Tells the reference's database errors from the model's."""
    try:
        yield
    except (psycopg.Error, LockWaitError) as error:
        raise ComparisonError(f"Cannot read the reference {reference.name}. {cli.describe(error)}") from None


def defects_to_label(conn: db.Connection, cfg: Config, reference: Reference) -> dict[str, str]:
    """The defects that `cfg` corrects, if the reference is bcfishpass or a schema made with its bundle."""
    has_defects = reference.name == BCFISHPASS or (
        isinstance(reference, SchemaReference) and reference.bundles(conn) == [BCFISHPASS]
    )
    made = defect_switches.made_by(cfg) if has_defects else []
    return {each.label: each.defect for each in made if each.changes & _COMPARED}


def comparison_step(conn: db.Connection, cfg: Config, reference: str | None) -> ComparisonStep | None:
    """The step for a dispatch, or None if comparison is skipped. Only an unknown name stops the dispatch."""
    found = find_reference(conn, reference)
    if found is None:
        return None
    from fishway.compare.taxonomy import Taxonomy, load_taxonomy

    step = ComparisonStep(cfg, found, Taxonomy(tolerance_pct=0))
    try:
        step.taxonomy = load_taxonomy()
        with reading(found):
            found.check(conn)
        step.defects = defects_to_label(conn, cfg, found)
    except EXPECTED_ERRORS as error:
        step.obstacle = cli.describe(error)
        log.warning("Models will run, but cannot be compared. %s", step.obstacle)
    return step
