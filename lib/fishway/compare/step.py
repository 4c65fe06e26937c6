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
from fishway.compare.references import Reference, find_reference
from fishway.compare.segments import Segments, StreamsView
from fishway.compare.table import MAPPING_CODE, Row, compare_segments
from fishway.errors import FishwayError

if TYPE_CHECKING:
    from fishway.compare.taxonomy import Taxonomy
    from fishway.config import Config

log = logging.getLogger(__name__)

EXPECTED_ERRORS = (FishwayError, psycopg.Error, OSError)


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    made_from: str


@dataclass
class ComparisonStep:
    """Workers call `compute`. The other methods touch files, so only the dispatcher calls them."""

    schema: str
    bundle: str
    reference: Reference
    taxonomy: "Taxonomy"
    # Found once, so that hundreds of groups do not each wait for a reference that is down.
    obstacle: str | None = None
    # Each group seen so far: its rows, or why it has none.
    outcomes: dict[str, list[Row] | str] = field(default_factory=dict)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"outcomes": {}}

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
        return self.compare(wsg, *self.read_sides(conn, wsg))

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

    def compare(self, wsg: str, model: Segments, reference: Segments) -> Comparison:
        rows = compare_segments(wsg, model, reference)
        if all(row.agreement_pct is None for row in rows if row.habitat_type == MAPPING_CODE):
            raise ComparisonError(f"{self.schema} and {self.reference.name} have no species in common.")
        labelled = [
            row._replace(label=self.taxonomy.label(row, self.bundle, self.reference.name)) for row in rows
        ]
        return Comparison(labelled, self._made_from(model.version, reference.version))

    def save(self, wsg: str, result: Comparison) -> None:
        saved.write(self.path(wsg), result.rows, result.made_from)
        self.outcomes[wsg] = result.rows

    def save_failure(self, wsg: str, message: str) -> None:
        self.outcomes[wsg] = message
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
        return f"{model_version} {self.reference.name} {reference_version} {self.taxonomy.model_dump_json()}"


@contextmanager
def reading(reference: Reference) -> Iterator[None]:
    """Tells the reference's database errors from the model's."""
    try:
        yield
    except psycopg.Error as error:
        raise ComparisonError(f"Cannot read the reference {reference.name}. {cli.describe(error)}") from None


def comparison_step(conn: db.Connection, cfg: "Config", reference: str | None) -> ComparisonStep | None:
    """The step for a dispatch, or None if comparison is skipped. Only an unknown name stops the dispatch."""
    found = find_reference(conn, reference)
    if found is None:
        return None
    from fishway.compare.taxonomy import Taxonomy, load_taxonomy

    step = ComparisonStep(cfg.schema, cfg.name, found, Taxonomy(tolerance_pct=0))
    try:
        step.taxonomy = load_taxonomy()
        with reading(found):
            found.check(conn)
    except EXPECTED_ERRORS as error:
        step.obstacle = cli.describe(error)
        log.warning("Models will run, but cannot be compared. %s", step.obstacle)
    return step
