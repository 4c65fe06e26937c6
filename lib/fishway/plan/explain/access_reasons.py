"""Why fish can or cannot reach a segment, from the model's lists and its record of what it lifted."""

import json
from types import SimpleNamespace
from typing import Any

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES
from fishway.config.rules import AccessModel
from fishway.model import access
from fishway.model.barrier_sets import species_set
from fishway.model.natural import USER_DEFINITE
from fishway.network.codes import positions
from fishway.network.relations import downstream
from fishway.pipeline.inputs.run import Run
from fishway.pipeline.stages import Tables
from fishway.plan.explain.wording import counted, either, indented, measured, metres
from fishway.plan.places import describe_crossings
from fishway.table import Table, is_in, objects
from fishway.table_io import read_table

_SHOWN = 10
_LIFTED_BECAUSE = {
    "control": "a row of user_barriers_definite_control says that it is passable",
    "known_habitat": "known habitat (user_habitat_classification) lies above it",
    "absent": "the model keeps no such barriers for this species in that group",
    "group_not_run": "its group is not in parameters_habitat_method",
    "source_ignored": "the bundle does not count barriers of this kind",
}


class AccessReasons:
    def __init__(self, conn: db.Connection, run: Run, tables: Tables, row: int, code: str) -> None:
        self.conn, self.run, self.tables, self.code = conn, run, tables, code
        self.segment = tables["streams"].take(np.array([row]))
        self.result = next(tables["streams_access"].take(np.array([row])).rows())
        self.wsg = self.segment.watershed_group_code[0]
        self.model_name = run.cfg.species[code].access_model
        self.model = run.cfg.access_models[self.model_name]

    def lines(self) -> list[str]:
        """The verdict on access, then what closes the way and what was lifted."""
        subject = self.code if self.code in self.run.cfg.access_subjects else self.model.summary
        verdict = getattr(self.result, f"access_{subject}")
        column = f"(access_{subject} = {verdict})"
        if verdict == access.ABSENT:
            species = either(self.model.species + self.model.also_counts)
            return [
                f"Access: not modelled {column}. wsg_species_presence does not list {species} for {self.wsg}."
            ]
        if verdict == access.BLOCKED:
            return [f"Access: closed {column}.", *indented([*self._closing(), *self._lifted()])]
        seen = self.result.obsrvtn_species_codes_upstr.replace(";", ", ") or "none"
        basis = "confirmed by an observation upstream" if verdict == access.OBSERVED else "by the model alone"
        lines = ["No natural barrier to this species lies below.", f"Species observed upstream: {seen}."]
        return [f"Access: open, {basis} {column}.", *indented([*lines, *self._lifted()])]

    def _below(self, barriers: Table) -> Table:
        """Those downstream of the segment, nearest first."""
        at_segment, at_barriers = positions(self.segment, barriers)
        relation = downstream(at_segment, at_barriers, access.TOLERANCE_M, inclusive=True)
        return barriers.take(relation.ordered_pairs(at_barriers.upward_order()[::-1])[1])

    def _closing(self) -> list[str]:
        sets = self.tables["barrier_sets"]
        closing = self._below(sets.take(is_in(sets.barrier_set, [self.model_name, species_set(self.code)])))
        barriers = self._stored(
            "closing_barriers",
            lines=closing.blue_line_key.tolist(),
            measures=closing.downstream_route_measure.tolist(),
            sources=self.run.cfg.sources_that("closes"),
        )
        lines = []
        for barrier in barriers.rows():
            lines.append(f"Closed by {_described(barrier)}.")
            if "gradient_class" in barrier.details:
                lines.append(
                    f"  This species is stopped by {measured(self.model.gradient_limit, '%')} or more."
                )
            if barrier.barrier_source == USER_DEFINITE or barrier.barrier_source not in BUILT_SOURCES:
                lines.append("  No evidence of fish above lifts a barrier that a user has declared.")
            elif ways := _ways_to_lift(self.model):
                lines.append(f"  To be lifted it needs {ways}.")
        return lines

    def _lifted(self) -> list[str]:
        barriers = self._below(self._stored("lifted_barriers", wsgs=self.run.with_groups_below([self.wsg])))
        if not len(barriers):
            return []
        lines = [
            f"{_described(barrier)}: {self._why_lifted(barrier.details['lifted'][self.model_name])}."
            for barrier in barriers.rows()
        ]
        return [
            f"{counted(len(lines), 'natural barrier')} below would stop it but for this:",
            *indented(lines),
        ]

    def _why_lifted(self, record: dict[str, Any]) -> str:
        if record["reason"] != "observations":
            return _LIFTED_BECAUSE[record["reason"]]
        statement = db.query("plan/observations", observations=self.run.catalogue.relation("observations"))
        listed = [
            f"{key} ({species}, {date or 'undated'}, {wsg})"
            for key, species, date, wsg in self.conn.execute(statement, [record["keys"]])
        ]
        needed = self.model.observations.count if self.model.observations else 0
        more = " and others" if record["count"] > len(listed) else ""
        seen = counted(record["count"], "observation")
        return f"lifted by at least {seen} above it ({needed} needed): {', '.join(listed)}{more}"

    def _stored(self, query: str, **parameters: object) -> Table:
        statement = db.query(f"plan/{query}", schema=self.run.cfg.schema)
        rows = read_table(self.conn, statement, parameters | {"model": self.model_name, "species": self.code})
        return rows.assign(details=objects(json.loads(text or "{}") for text in rows.attributes))


def structures_below(conn: db.Connection, cfg: Config, listed: str | None) -> list[str]:
    """Lines on the nearest of the barriers in `listed`, whose ids are joined with ";"."""
    if not listed:
        return ["Structures: no culvert or dam that is or may be a barrier lies below."]
    ids = listed.split(";")
    rows = Table(id=objects(ids[:_SHOWN])).left_join(describe_crossings(conn, cfg, ids[:_SHOWN]), "id")
    lines = [
        f"{row.id} in {row.watershed_group_code}: {row.barrier_status}, {row.crossing_feature_type}"
        + (f" ({row.structure_name})" if row.structure_name else "")
        for row in rows.rows()
    ]
    lines += [f"and {len(ids) - _SHOWN} more"] if len(ids) > _SHOWN else []
    heading = f"Structures: {counted(len(ids), 'barrier')} below, nearest first. They never close it."
    return [heading, *indented(lines)]


def _described(barrier: SimpleNamespace) -> str:
    details = barrier.details
    facts = [barrier.barrier_subtype, details.get("name")]
    facts += [f"{details['height_m']} m high"] if "height_m" in details else []
    facts += [f"gradient {measured(details['gradient'], '%')}"] if "gradient" in details else []
    return (
        f"{barrier.barrier_id} ({', '.join(str(fact) for fact in facts if fact) or barrier.barrier_source}) "
        f"in {barrier.watershed_group_code}, {metres(barrier.downstream_route_measure)} up blue line "
        f"{barrier.blue_line_key}"
    )


def _ways_to_lift(model: AccessModel) -> str:
    ways = []
    if rule := model.observations:
        since = f" after {rule.after}" if rule.after else ""
        control = (
            " (which do not count where a control row names the barrier)" if rule.control_applies else ""
        )
        species = either(code.upper() for code in rule.species)
        ways.append(f"{counted(rule.count, 'observation')} of {species}{since} above it{control}")
    if model.known_habitat:
        ways.append("known habitat above it")
    return ", or ".join(ways)
