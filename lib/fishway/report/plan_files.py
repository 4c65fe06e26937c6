"""A plan as a workbook, a GeoPackage, a CSV or waypoints."""

from pathlib import Path

import pandas as pd
import shapely
from pyproj import Transformer

from fishway import db
from fishway.files.writers import Colours, Column, Layer, layer_names, write_table
from fishway.plan.facts import ASSESS_FIRST, CONFIRMED
from fishway.plan.headings import COLUMNS
from fishway.plan.optimize.repair_plan import RepairPlan
from fishway.plan.targets import STAGE_LABELS

LAYERS = layer_names("repairs", ["reaches_opened", "also_assess", "wanting_cost", "status"])
# These stay apart under every common kind of colour blindness.
REPAIR_COLOURS = {CONFIRMED: "#d55e00", ASSESS_FIRST: "#f0e442"}
OPENED, MAY_BE_OPENED = "opened", "opened in part, or if unvisited crossings pass"
REACH_COLOURS = {OPENED: "#009e73", MAY_BE_OPENED: "#86d9bd"}

_ID = "aggregated_crossings_id"
_KM, _PCT = "#,##0.00", "0.0"
_ON_A_GPS = ("reference", "stream_name", "road_name", "certainty", "fix", "span_m", "cost", "cost_source")
_STATUS_COLUMNS = {
    "stage": Column("Habitat"),
    "connected_km": Column("Connected today (km)", _KM),
    "total_km": Column("Total (km)", _KM),
    "status_pct": Column("Status today (%)", _PCT),
    "goal_pct": Column("Goal (%)", _PCT),
    "needed_km": Column("Needed today for the goal (km)", _KM),
    "connected_km_after": Column("Connected after the plan (km)", _KM),
    "status_pct_after": Column("Status after the plan (%)", _PCT),
}


def write_plan(conn: db.Connection, plan: RepairPlan, path: Path) -> None:
    """Write a plan's repairs in the format that the path's suffix names.

    A workbook also gets the status, the crossings to assess, the barriers that want a cost, and the
    assumptions. A GeoPackage gets the same tables, styled, and the reaches that the plan opens.
    """
    columns = _columns(plan)
    layers = [
        Layer("status", status_in_words(plan).dropna(axis="columns", how="all"), _STATUS_COLUMNS),
        Layer("also_assess", plan.also_assess, _without_totals(columns), _ID),
        Layer("wanting_cost", plan.wanting_cost, _without_totals(columns), _ID),
    ]
    if path.suffix.lower() == ".gpkg":
        colours = Colours("outcome", REACH_COLOURS)
        layers.insert(0, Layer("reaches_opened", opened_lines(conn, plan), colours=colours))
    write_table(
        plan.repairs,
        path,
        "repairs",
        columns=columns,
        assumptions=list(plan.assumptions.items()),
        layers=layers,
        epsg=plan.area.frame.srid,
        label=_ID,
        colours=Colours("certainty", REPAIR_COLOURS),
        described=_ON_A_GPS,
    )


def opened_lines(conn: db.Connection, plan: RepairPlan) -> pd.DataFrame:
    """`plan.reaches_opened`, with each line as `geometry` in the network's projection, and its `outcome`."""
    reaches = plan.reaches_opened(conn)
    project = Transformer.from_crs(4326, plan.area.frame.srid, always_xy=True).transform
    lines = shapely.transform(shapely.from_wkb(reaches.wkb.to_numpy(object)), project, interleaved=False)
    outcome = (reaches.chance_after >= 1).map({True: OPENED, False: MAY_BE_OPENED})
    return reaches.drop(columns="wkb").assign(outcome=outcome, geometry=lines)


def status_in_words(plan: RepairPlan) -> pd.DataFrame:
    """`plan.status`, with the names of its species and stages in place of their codes."""
    names = {code: plan.area.cfg.species[code].name for code in plan.area.species} | {"all": "All together"}
    status = plan.status
    return status.assign(species=status.species.map(names), stage=status.stage.map(STAGE_LABELS))


def _columns(plan: RepairPlan) -> dict[str, Column]:
    return COLUMNS | {
        "cost": Column(f"Cost ({plan.currency})", "#,##0", True)
        if plan.currency
        else Column("Cost", total=True),
        "habitat": Column(f"Habitat in the area, to next barriers ({plan.unit})", _KM, total=True),
        # These do not add up: two repairs in series are each owed the habitat above both.
        "expected_gain": Column(f"Expected loss without this repair ({plan.unit})", _KM),
    }


def _without_totals(columns: dict[str, Column]) -> dict[str, Column]:
    return {name: Column(column.heading, column.number_format) for name, column in columns.items()}
