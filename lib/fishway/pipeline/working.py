"""A group's working schema: the tables between phases, and the record that guards them against half-runs."""

from dataclasses import dataclass
from typing import Any

from psycopg import sql
from psycopg.types.json import Jsonb

from fishway import db, waits
from fishway.config import Config
from fishway.errors import UsageError
from fishway.pipeline.declarations import PHASES, Phase
from fishway.pipeline.inputs.catalogue import row_signal
from fishway.store import output_schema
from fishway.table import Table
from fishway.table_io import column_types, read_table, write_table

_TYPES_BY_NAME = {
    "geom": "geometry",
    "wscode_ltree": "ltree",
    "localcode_ltree": "ltree",
    "blocks_species": "text[]",
    "modelled_crossing_type_source": "text[]",
}
_TYPES_BY_KIND = {"i": "bigint", "f": "double precision", "b": "boolean", "O": "text"}
# As in the stored table, so that a row added by hand is refused as it is typed.
_BARRIERS_NEED = (
    "barrier_id",
    "barrier_source",
    "blocks_species",
    "blue_line_key",
    "downstream_route_measure",
)
_LOG = "fishway_phases"


@dataclass(frozen=True)
class Working:
    conn: db.Connection
    wsg: str
    cfg: Config

    @property
    def name(self) -> str:
        return f"working_{self.wsg.lower()}"

    def reset(self) -> None:
        output_schema.create_if_absent(self.conn, self.name)
        made = [table for phase in PHASES.values() for table in phase.writes]
        if not db.table_exists(self.conn, self.name, _LOG):
            if theirs := [table for table in made if db.table_exists(self.conn, self.name, table)]:
                raise UsageError(
                    f"{self.name}.{theirs[0]} was not made by Fishway. Drop or rename that schema."
                )
            columns = (
                "phase text PRIMARY KEY, bundle text, read jsonb, wrote jsonb, digests jsonb, columns jsonb"
            )
            self._execute(f"CREATE TABLE {{}} ({columns}, finished_at timestamptz DEFAULT now())", _LOG)
        self.forget_from("setup")

    def forget_from(self, first: str) -> None:
        """What later phases made from this one's earlier output would no longer follow from it."""
        later = list(PHASES)[list(PHASES).index(first) :]
        self._execute("DELETE FROM {} WHERE phase = ANY (%s)", _LOG, [later])
        tables = [table for name in later for table in PHASES[name].writes]
        waits.lock_out_readers(self.conn, self.name, tables)
        for table in tables:
            self._execute("DROP TABLE IF EXISTS {}", table)

    def check_ready_for(self, phase: Phase) -> None:
        done = self._done()
        earlier = list(PHASES)[: list(PHASES).index(phase.name)]
        cure = f"wsg_pipeline_run.py --wsg {self.wsg}"
        if missing := [name for name in earlier if name not in done]:
            raise UsageError(
                f"Phase {phase.name} needs {', '.join(missing)} first, in {self.name}. "
                f"Run {cure} --until {earlier[-1]}."
            )
        for name in earlier:
            if done[name]["bundle"] != self._bundle():
                raise UsageError(
                    f"{self.name} was built for another bundle or schema. Run {cure} --until {phase.name}."
                )
            for table, columns in done[name]["columns"].items():
                present = column_types(self.conn, self.name, table)
                if lost := [column for column in columns if column not in present]:
                    fault = f"has no column {', '.join(lost)}" if present else "is missing"
                    raise UsageError(
                        f"{self.name}.{table} {fault}. Run {cure} --phase {name}, and go on from there."
                    )
        for name in earlier:
            for table, signal in done[name]["read"].items():
                if signal != self._signal(table):
                    raise UsageError(
                        f"{self.name}.{table} was edited after phase {name} read it. "
                        f"Run {cure} --phase {name}, and go on from there."
                    )

    def was_edited(self) -> bool:
        wrote = {table: signal for row in self._done().values() for table, signal in row["wrote"].items()}
        return any(signal != self._signal(table) for table, signal in wrote.items())

    def digests(self) -> dict[str, Any]:
        """What each phase recorded about the inputs that it read from outside."""
        return {key: value for row in self._done().values() for key, value in row["digests"].items()}

    def read(self, names: tuple[str, ...]) -> dict[str, Table]:
        tables = {name: self._read(name) for name in names}
        for name, table in tables.items():
            if name.startswith("streams_") and table.segmented_stream_id.tolist() != (
                tables["streams"].segmented_stream_id.tolist()
            ):
                raise UsageError(f"{self.name}.{name} must keep one row for each row of {self.name}.streams.")
        return tables

    def finish(self, phase: Phase, tables: dict[str, Table], digests: dict[str, Any] | None = None) -> None:
        for name, table in tables.items():
            columns = ", ".join(
                f'"{column}" {_TYPES_BY_NAME.get(column) or _TYPES_BY_KIND[values.dtype.kind]}'
                + " NOT NULL" * (name == "barriers" and column in _BARRIERS_NEED)
                for column, values in table.columns.items()
            )
            # QGIS edits only tables with a key, and this one keeps the rows in order too.
            self._execute(
                f"CREATE TABLE {{}} (fid bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, {columns})",
                name,
            )
            write_table(self.conn, self.name, name, table)
        read, wrote = ({name: self._signal(name) for name in names} for names in (phase.reads, tables))
        made = {name: list(table.columns) for name, table in tables.items()}
        record = [phase.name, self._bundle(), *map(Jsonb, (read, wrote, digests or {}, made))]
        self._execute("INSERT INTO {} VALUES (%s, %s, %s, %s, %s, %s)", _LOG, record)

    def _read(self, name: str) -> Table:
        columns = [
            sql.SQL("{0}::text AS {0}" if kind == "ltree" else "{0}").format(sql.Identifier(column))
            for column, kind in column_types(self.conn, self.name, name).items()
            if column != "fid"
        ]
        statement = sql.SQL("SELECT {} FROM {} ORDER BY fid")
        return read_table(
            self.conn, statement.format(sql.SQL(", ").join(columns), sql.Identifier(self.name, name))
        )

    def _done(self) -> dict[str, dict[str, Any]]:
        if not db.table_exists(self.conn, self.name, _LOG):
            return {}
        return dict(self._execute("SELECT phase, to_jsonb(t) FROM {} t", _LOG).fetchall())

    def _bundle(self) -> str:
        return f"{self.cfg.digest} into {self.cfg.schema}"

    def _signal(self, table: str) -> str:
        return row_signal(self.conn, self.name, table)

    def _execute(self, statement: str, table: str, params: Any = None) -> Any:
        return self.conn.execute(sql.SQL(statement).format(sql.Identifier(self.name, table)), params)
