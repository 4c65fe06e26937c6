"""A change report as a file: a page with a map, Markdown, or a GeoPackage."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from fishway.compare.changes.change_account import Cause, ChangedReach, Changes, rounded
from fishway.compare.changes.stretches import MEASURES
from fishway.errors import UsageError
from fishway.files.drafts import check_replaceable, replacing
from fishway.report.changes import as_text, phrases

log = logging.getLogger(__name__)

SUFFIXES = (".html", ".htm", ".md", ".gpkg")
LAYERS = ("causes", "changed_reaches", "rank_moves", "net_change")
ROWS_ON_PAGE, RANKS_ON_PAGE, CAUSES_ON_MAP = 100, 25, 30
# Blues for gains and oranges for losses, which most colour-blind readers can tell apart.
COLOURS = {
    "Connection gained": "#41b6c4",
    "Connection lost": "#f0b323",
    "Access or habitat gained": "#1f4fa3",
    "Access or habitat lost": "#c8401a",
    "Unexplained": "#b0189a",
}


def check_destination(path: Path, *, replace: bool) -> None:
    """Raise UsageError unless a report can be written to `path`. Call this before the work."""
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path} is not a name for a change report: end it in .html, .md or .gpkg.")
    check_replaceable(path, LAYERS if path.suffix.lower() == ".gpkg" else None, replace=replace)


def write_report(changes: Changes, path: Path) -> None:
    """Write the format that the suffix names. A page or a GeoPackage needs changes found `for_a_map`."""
    if path.suffix.lower() == ".gpkg":
        _write_geopackage(changes, path)
        return
    text = as_text.markdown(changes) if path.suffix.lower() == ".md" else page(changes)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    log.info("Wrote %s", path)


def page(changes: Changes) -> str:
    """Self-contained HTML."""
    from fishway.report.pages import render

    return render(
        "changes.html",
        changes=changes,
        phrases=phrases,
        measures=MEASURES,
        most=ROWS_ON_PAGE,
        rank_rows=[phrases.rank_row(move) for move in (changes.rank_moves or [])[:RANKS_ON_PAGE]],
        by_species=_by_species,
        map=_map(changes) if changes.reaches else None,
    )


def _by_species(changes: Changes, cause: Cause) -> list[list[str]]:
    return [
        [changes.species[code], *map(phrases.signed, lengths)]
        for code, lengths in cause.by_species.items()
        if any(map(rounded, lengths))
    ]


def _legend(reach: ChangedReach) -> str:
    if reach.reason.kind == "unexplained":
        return "Unexplained"
    first = min([*reach.gained.split(";"), *reach.lost.split(";")], key=[*MEASURES, ""].index)
    subject = "Connection" if first == MEASURES[-1] else "Access or habitat"
    return f"{subject} {'gained' if first in reach.gained else 'lost'}"


def _map(changes: Changes) -> Any:
    from fishway.report.static_map import Lines, Points, draw_map

    drawn: dict[str, dict[int, Any]] = {legend: {} for legend in COLOURS}
    for reach in changes.reaches:
        if reach.geometry is not None:
            drawn[_legend(reach)][id(reach.geometry)] = reach.geometry
    lines = [
        Lines(list(drawn[legend].values()), colour, 2, legend)
        for legend, colour in COLOURS.items()
        if drawn[legend]
    ]
    if not lines:
        return None
    points = {
        number: cause.point for number, cause in enumerate(changes.causes[:CAUSES_ON_MAP], 1) if cause.point
    }
    places = np.array(list(points.values())).reshape(-1, 2)
    shown = [*(shape for layer in lines for shape in layer.geometries), *shapely.points(places)]
    marks = Points(
        places[:, 0], places[:, 1], "#ffffff", "Cause, by its number", list(map(str, points)), radius=5
    )
    streams = Lines([line for line in changes.streams if line is not None], "#b9c6cf", 0.7, "Other streams")
    bounds = tuple(shapely.total_bounds(shown))
    return draw_map([streams, *lines], [marks], bounds, size=(960, 620), title="The reaches that changed")


def _write_geopackage(changes: Changes, path: Path) -> None:
    import pandas as pd

    from fishway.files.writers import Colours, Layer, write_table

    place = list(asdict(changes.unexplained.place))
    numbers = {cause.reason: number for number, cause in enumerate(changes.causes, 1)}
    causes = pd.DataFrame(
        [
            {"cause": numbers[cause.reason]} | cause.as_json() | {"rows": "; ".join(cause.rows)}
            for cause in changes.causes
        ],
        columns=["cause", "id", "what", "km", "kind", "gained_km", "lost_km", "rows", *place],
    )
    reaches = pd.DataFrame(
        [
            (numbers.get(reach.reason), reach.reason.what, _legend(reach), *reach[1:])
            for reach in changes.reaches
            if reach.geometry is not None
        ],
        columns=["cause", "what", "change", *ChangedReach._fields[1:]],
    ).astype({"cause": "Int64"})
    reaches.insert(7, "length_metre", reaches.upstream_route_measure - reaches.downstream_route_measure)
    report = changes.as_json()
    moves = pd.DataFrame(
        report["rank_moves"],
        columns=["id", "rank_before", "rank_after", "gain_km_before", "gain_km_after", *place],
    ).astype({"rank_before": "Int64", "rank_after": "Int64"})
    net = pd.DataFrame([{"species": code} | lengths for code, lengths in report["net"].items()])
    layers = [
        Layer(LAYERS[1], reaches, colours=Colours("change", COLOURS)),
        Layer(LAYERS[2], moves, label="id"),
        Layer(LAYERS[3], net),
    ]
    write_table(causes, path, LAYERS[0], layers=layers, epsg=changes.srid, label="cause")
