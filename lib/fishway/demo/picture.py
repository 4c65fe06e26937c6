"""Draw one species' mapping codes as a PNG, in the colours of the web map."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.publish.export.symbology import BELOW, CLOSED, CLOSED_WIDTH_PX, HABITATS

Layer = dict[str, list[np.ndarray]]  # the coordinates of each shape, by kind

_MAP_WIDTH = 0.83  # of the picture; the legend has the rest
_POINTS_PER_PX = 0.75
_LAKE_COLOUR = "#d5e8f5"
_INK = "#333333"
_COLOURS = {below.token: below.colour for below in BELOW}
# By barrier source: label, marker, its area, and its colour.
_MARKERS = {
    "MODELLED": ("Unassessed culvert", "o", 14, _COLOURS["MODELLED"]),
    "PSCIS": ("Assessed culvert", "o", 40, _COLOURS["ASSESSED"]),
    "FALLS": ("Falls", "v", 50, _INK),
    "CABD": ("Dam", "s", 70, _COLOURS["DAM"]),
}


def save_map(conn: db.Connection, cfg: Config, species: str, path: Path) -> None:
    layers: dict[str, Layer] = defaultdict(lambda: defaultdict(list))
    code = f"mapping_code_{species}"
    query = db.query("demo/map_layers", schema=cfg.schema, mapping_code=code, species=sql.Literal(species))
    for layer, kind, shape in conn.execute(query):
        layers[layer][kind or ""].append(shapely.get_coordinates(shapely.from_wkb(shape)) / 1000)

    figure = Figure(figsize=(12, 9))
    axes = figure.add_axes((0, 0, _MAP_WIDTH, 0.94), aspect="equal", frame_on=False, xticks=[], yticks=[])
    axes.set_title(f"{cfg.species[species].name} in a synthetic basin (not a real place)", size=15)
    _draw_streams(axes, layers["stream"])
    axes.add_collection(PolyCollection(layers["lake"][""], color=_LAKE_COLOUR, zorder=0))
    for source, (label, marker, area, colour) in _MARKERS.items():
        x, y = np.reshape(layers["barrier"][source], (-1, 2)).T
        axes.scatter(x, y, area, colour, marker=marker, edgecolors="white", lw=0.6, label=label, zorder=3)
    for group, (centre,) in layers["group"].items():
        box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 2}
        axes.annotate(group, centre[0], ha="center", weight="bold", color=_INK, bbox=box, zorder=4)
    _draw_scale(axes)
    _draw_legend(figure, axes)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def _draw_streams(axes: Axes, streams: Layer) -> None:
    for code, lines in sorted(streams.items()):
        tokens = code.split(";")
        width = next((kind.width_px for kind in HABITATS if kind.token in tokens), CLOSED_WIDTH_PX)
        colour = next((below.colour for below in BELOW if below.token in tokens), CLOSED.colour)
        axes.add_collection(LineCollection(lines, color=colour, lw=width * _POINTS_PER_PX, capstyle="round"))
    axes.autoscale()


def _draw_scale(axes: Axes, km: int = 5) -> None:
    x, y = axes.dataLim.min
    axes.plot([x, x + km], [y, y], color=_INK, marker="|")
    axes.annotate(f"{km} km", (x + km / 2, y), (0, 5), textcoords="offset points", ha="center")


def _draw_legend(figure: Figure, axes: Axes) -> None:
    widths = [
        Line2D([], [], c=_INK, lw=kind.width_px * _POINTS_PER_PX, label=kind.label) for kind in HABITATS
    ]
    colours = [Patch(color=below.colour, label=below.label) for below in (*BELOW, CLOSED)]
    for title, handles, top in [
        ("Habitat", [*widths, Patch(color=_LAKE_COLOUR, label="Lake")], 0.8),
        ("What lies downstream", colours, 0.65),
        ("Barriers", axes.get_legend_handles_labels()[0], 0.45),
    ]:
        figure.legend(
            handles=handles,
            title=title,
            loc="upper left",
            bbox_to_anchor=(_MAP_WIDTH, top),
            frameon=False,
            alignment="left",
        )
