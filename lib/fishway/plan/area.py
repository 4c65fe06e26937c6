"""The streams that a question is about, and whether the model that its answer rests on is current."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from psycopg import sql

from fishway import db
from fishway.config import Config, load_config
from fishway.config.loading import BUNDLES, STANDARD
from fishway.errors import UsageError
from fishway.files.terminal import some_of
from fishway.frame import Frame, read_frame
from fishway.model.effects import BLOCKING
from fishway.pipeline.inputs.modelled import modelled_groups
from fishway.pipeline.inputs.run import Run, read_run
from fishway.pipeline.state import WsgState, states
from fishway.plan.line_weights import LineWeights, read_line_weights
from fishway.plan.listed_barriers import read_listed_barriers
from fishway.plan.places import as_stored, locate, with_groups_above
from fishway.plan.start_points import TABLE, StartPoints, at_or_above, read_start_points
from fishway.plan.targets import chosen_species
from fishway.store import output_schema
from fishway.table import Mask, Table, concat, is_in
from fishway.table_io import read_table

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Area:
    """Some watershed groups, or their part above an outlet, and the species that are asked about."""

    run: Run
    species: list[str]
    start_points: StartPoints
    frame: Frame
    listed: Table  # the barriers that came with an imported network
    line_weights: LineWeights | None = None  # what stream is weighed by, if not its length
    wsgs: list[str] = field(default_factory=list)  # only those that have a model
    outlet: Table | None = None  # a place, with its start points if it is a barrier that has some
    faults: dict[str, WsgState] = field(default_factory=dict)  # groups that it needs, stale or not modelled
    late_totals: dict[str, WsgState] = field(default_factory=dict)  # groups where only those are behind

    @property
    def cfg(self) -> Config:
        return self.run.cfg

    def holds(self, rows: Table) -> Mask:
        """Rows need their positions only if the area has an outlet."""
        inside = is_in(rows.watershed_group_code, self.wsgs)
        if self.outlet is None or not len(rows):
            return inside
        return inside & at_or_above(self.outlet, rows)

    def holds_back(self, crossings: Table) -> Mask:
        """Fish go round a crossing on a side channel, unless start points put stream behind it."""
        on_main_flow = crossings.blue_line_key == crossings.watershed_key
        return on_main_flow | is_in(crossings.id, self.start_points.barriers.id)

    @property
    def natural_barriers(self) -> list[str]:
        """Listed falls that pass some fish. That share counts, but they are not ranked and are no part of status."""
        return self.listed.id[self.listed.is_natural].tolist()

    @property
    def unit(self) -> str:
        """What habitat is measured in."""
        return self.line_weights.column if self.line_weights else "km"

    @property
    def counts_all_habitat(self) -> bool:
        """As bcfishpass does: even where the species is shut out or absent. Plans follow the stored totals in this."""
        return self.cfg.quirks.totals_count_unreachable_habitat

    @property
    def present_species(self) -> list[str]:
        """Those of its species that may have habitat in any of its groups."""
        groups = [self.run.group(wsg) for wsg in self.wsgs]
        present = [code for code in self.species if any(group.has_species(code) for group in groups)]
        return self.species if self.counts_all_habitat or not present else present

    def may_have_habitat(self, wsg: str) -> bool:
        return self.counts_all_habitat or any(map(self.run.group(wsg).has_species, self.species))


def require_model(conn: db.Connection, cfg: Config) -> None:
    if not output_schema.version(conn, cfg.schema):
        raise UsageError(
            f"Nothing is modelled in the schema {cfg.schema}. Run `make dispatch WSGS=...` first."
        )


def empty_area(
    conn: db.Connection, cfg: Config, species: Sequence[str] | None, weight_by: str | None = None
) -> Area:
    """An area with no groups yet, for `species` as users name them (default: all with habitat rules)."""
    require_model(conn, cfg)
    run, frame = read_run(conn, cfg), read_frame(conn)
    weights = read_line_weights(conn, frame, weight_by) if weight_by else None
    return Area(
        run,
        chosen_species(cfg, species),
        read_start_points(conn, run),
        frame,
        read_listed_barriers(conn, frame),
        weights,
    )


def choose_area(
    conn: db.Connection,
    cfg: Config,
    wsgs: Sequence[str] = (),
    above: str | None = None,
    species: Sequence[str] | None = None,
    weight_by: str | None = None,
) -> Area:
    """The groups `wsgs`, the basin above the place `above`, what the two share, or every modelled group.

    `weight_by` is a column of imported lines. Pass the area to `require_current` before giving a figure.
    """
    area = empty_area(conn, cfg, species, weight_by)
    runnable = area.run.chosen(list(wsgs) or ["all"])
    if above:
        points = area.start_points.points
        its_own = points.take(is_in(points.id, as_stored(conn, cfg, [above.strip()])))
        outlet = concat(locate(conn, cfg, above), its_own)
        basin = with_groups_above(conn, cfg, outlet)
        if not set(runnable) & set(basin):
            raise UsageError(f"None of those watershed groups lies above {above}.")
        if not wsgs and (not_run := sorted(set(basin) - set(runnable))):
            log.warning("Left out of the basin, since they are not run groups: %s.", ", ".join(not_run))
        return including(conn, replace(area, outlet=outlet), implied=set(runnable) & set(basin))
    if wsgs:
        return including(conn, area, named=runnable)
    if not (modelled := set(runnable) & set(modelled_groups(conn, cfg.schema))):
        raise UsageError("No watershed group is modelled. Run `make dispatch WSGS=...` first.")
    if others := sorted(set(runnable) - modelled):
        log.info("The area is the modelled groups, so not %s.", some_of(others))
    return including(conn, area, named=modelled)


def including(
    conn: db.Connection, area: Area, *, named: Collection[str] = (), implied: Collection[str] = ()
) -> Area:
    """The area with more run groups. An `implied` one matters only if it has any of the species."""
    new = sorted({*named, *implied}.intersection(area.run.chosen(["all"])) - {*area.wsgs, *area.faults})
    found = states(conn, area.run, new) if new else {}
    faults = {
        wsg: state
        for wsg, state in found.items()
        # Plans add up the segments themselves, so stored totals that are behind do them no harm.
        if not state.is_current and state.needs_model and (wsg in named or area.may_have_habitat(wsg))
    }
    for gap in sorted({gap for state in found.values() for gap in state.gaps}):
        log.warning("The streams have a gap, so any barriers in it are not counted: %s.", gap)
    modelled = [wsg for wsg, state in found.items() if state.state != "missing"]
    late = {wsg: state for wsg, state in found.items() if not (state.is_current or state.needs_model)}
    wsgs = sorted([*area.wsgs, *modelled])
    return replace(area, wsgs=wsgs, faults=area.faults | faults, late_totals=area.late_totals | late)


def needing_totals(area: Area) -> Area:
    """For figures that come from the stored totals, such as the lakes above a crossing: those must be current too."""
    return replace(area, faults=area.faults | area.late_totals)


def barriers_in(conn: db.Connection, area: Area, *, side_channels_only: bool = False) -> Table:
    """The area's crossings that are or may be barriers: id, position, those below, and `is_reached`.

    That is false where a natural barrier keeps the species from it, so that nothing above it counts.
    """
    return crossings_in(conn, area, list(BLOCKING), side_channels_only=side_channels_only)


def crossings_in(
    conn: db.Connection, area: Area, statuses: list[str] | None = None, *, side_channels_only: bool = False
) -> Table:
    """As `barriers_in`, for the crossings of these barrier statuses (default: any)."""
    access = sql.SQL(", ").join(sql.Identifier(f"access_{code}") for code in area.species)
    parameters = {"wsgs": area.wsgs, "statuses": statuses, "side_channels_only": side_channels_only}
    found = read_table(conn, db.query("plan/barriers", schema=area.cfg.schema, access=access), parameters)
    is_reached = found.is_reached | area.counts_all_habitat
    return found.assign(is_reached=is_reached).take(area.holds(found))


def groups_behind(conn: db.Connection, area: Area, barriers: Table) -> list[str]:
    """The groups that may have stream behind any of these barriers."""
    points = area.start_points.points
    on_main_flow = barriers.take(barriers.blue_line_key == barriers.watershed_key)
    return with_groups_above(conn, area.cfg, concat(on_main_flow, points.take(is_in(points.id, barriers.id))))


def with_habitat_above(conn: db.Connection, area: Area) -> Area:
    """The area with every group whose habitat counts for one of its barriers."""
    barriers = barriers_in(conn, area)
    return including(conn, area, implied=groups_behind(conn, area, barriers.take(barriers.is_reached)))


def doubts(conn: db.Connection, cfg: Config, wsgs: Sequence[str]) -> dict[str, WsgState]:
    """The groups, stale or not modelled, that the figures of the barriers in `wsgs` rest on, for any species."""
    return with_habitat_above(conn, choose_area(conn, cfg, wsgs)).faults


def cure(area: Area) -> str:
    """What is wrong with each group that the area needs, and the command that mends them all."""
    lines = [
        f"{wsg} is {state.state}: {state.reason}." if state.built_at else f"{wsg} is not modelled."
        for wsg, state in sorted(area.faults.items())
    ]
    cfg, command = area.cfg, f"make dispatch WSGS={','.join(sorted(area.faults))}"
    standard = load_config(STANDARD)
    if cfg.name != standard.name:
        command += f" CONFIG={cfg.name}" if (BUNDLES / cfg.name).is_dir() else f" CONFIG=<{cfg.name}'s path>"
    if (cfg.name, cfg.schema) != (standard.name, standard.schema):
        command += f" SCHEMA={cfg.schema}"
    return "\n".join([*lines, f"Run `{command}`"])


def require_current(area: Area, *, allow_stale: bool = False) -> list[str]:
    """Refuse if the area needs a group that is stale or not modelled. With `allow_stale`, return those."""
    if area.faults and not area.wsgs:
        raise UsageError(f"{cure(area)} first.")
    if area.faults and not allow_stale:
        raise UsageError(
            f"The figures would be wrong.\n{cure(area)} first, "
            "or go on with what is stored by ALLOW_STALE=1 (--allow-stale)."
        )
    if area.faults:
        log.warning("%s to bring the figures up to date.", cure(area))
    return sorted(area.faults)


def beyond_the_run(area: Area, crossings: Table) -> list[str]:
    """What lies above described crossings that no dispatch would model: groups not loaded or not run, and gaps."""
    names = {name for text in crossings.totals_missing_groups.tolist() if text for name in text.split(";")}
    return sorted(names - set(area.run.chosen(["all"])))


def idle_side_channels(conn: db.Connection, area: Area) -> list[str]:
    """The ids of the area's barriers that are on side channels and have no start points."""
    barriers = barriers_in(conn, area, side_channels_only=True)
    return sorted(set(barriers.id) - set(area.start_points.barriers.id))


def name_idle_side_channels(conn: db.Connection, area: Area) -> None:
    """Say which of the area's barriers hold nothing back for want of start points, and the reverse."""
    unmatched = area.start_points.unmatched
    if unknown := sorted(set(unmatched.id[area.holds(unmatched)])):
        log.warning("%s has rows for crossings that the model lacks: %s.", TABLE, some_of(unknown, 20))
    if idle := idle_side_channels(conn, area):
        log.info(
            "Barriers on side channels, which fish go round: %d (%s). If stream does lie behind one, "
            "say where it begins in %s.csv.",
            len(idle),
            some_of(idle, 10),
            TABLE,
        )
