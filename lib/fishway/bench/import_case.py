"""The time and memory to import plain lines, and how they grow."""

import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
import shapely

from fishway.bench.dataset import Dataset, Rig, results_folder
from fishway.bench.floor import Floor
from fishway.bench.measurements import Report
from fishway.bench.process import Run
from fishway.embedded import postgres

TARGET_LINES = 1_000_000
_TARGET_SECONDS, _TARGET_MB = 300, 4000
_GROWTH_MAX = 1.5  # of the time for each line, from a fifth of the lines to all
_VERTICES = 12
_SPACING_DEGREES = 0.005
_LINES_TO_A_DAM = 200


def import_lines(rig: Rig, size: int) -> Report:
    """The hardest kind: 3D lines in degrees, with no ids, drawn either way, with braids and dams."""
    count = min(size, TARGET_LINES)
    _, few = _imported(rig, count // 5)
    path, many = _imported(rig, count)
    started = time.perf_counter()
    pyogrio.read_arrow(path)
    floor = Floor(time.perf_counter() - started, path.stat().st_size)
    report = Report(
        f"{count:,} generated lines; the floor is reading their file", floor, count == TARGET_LINES
    )
    report.runs("import", [many], _TARGET_SECONDS)
    report.size("peak memory", many.own_bytes, _TARGET_MB)
    report.runs("import of a fifth as many", [few])
    report.ratio("time for each line, against that", many.seconds / few.seconds / 5, _GROWTH_MAX)
    return report


def _imported(rig: Rig, count: int) -> tuple[Path, Run]:
    folder = results_folder() / "rivers" / str(count)
    lines, dams = write_grid_river(folder, count)
    postgres.emptied_url("bench_import")
    data = Dataset(rig, "import", folder, is_synthetic=True)
    return lines, data.run("network_import.py", lines, f"--barriers={dams}")


def write_grid_river(folder: Path, count: int) -> tuple[Path, Path]:
    """Write `count` lines and a list of dams. Each point of a grid drains west or south, and a few both ways."""
    random = np.random.default_rng(count)
    forks = count // 50
    side = int(np.sqrt(count)) + 1
    node = np.arange(1, count - forks + 1)
    upper = np.column_stack([node % side, node // side])
    goes_west = (upper[:, 1] == 0) | ((upper[:, 0] > 0) & (random.random(len(node)) < 0.5))
    forked = random.choice(np.flatnonzero(upper.min(axis=1) > 0), forks, replace=False)
    upper, goes_west = np.concatenate([upper, upper[forked]]), np.concatenate([goes_west, ~goes_west[forked]])
    lower = upper - np.column_stack([goes_west, ~goes_west])

    along = np.linspace(0, 1, _VERTICES)[None, :, None]
    plan = upper[:, None] * (1 - along) + lower[:, None] * along
    height = plan.sum(axis=2, keepdims=True)
    plan[:, 1:-1] += random.uniform(-0.03, 0.03, plan[:, 1:-1].shape)
    vertices = np.concatenate([plan * _SPACING_DEGREES + (25, -20), height], axis=2)
    is_backward = random.random(count) < 0.3
    vertices[is_backward] = vertices[is_backward, ::-1]

    folder.mkdir(parents=True, exist_ok=True)
    lines, dams = folder / "rivers.fgb", folder / "dams.csv"
    table = pa.table({"quality": random.random(count), "geom": shapely.to_wkb(shapely.linestrings(vertices))})
    shape = {"geometry_name": "geom", "geometry_type": "LineString Z", "crs": "EPSG:4326"}
    pyogrio.write_arrow(table, lines, layer_options={"SPATIAL_INDEX": "NO"}, **shape)
    places = vertices[::_LINES_TO_A_DAM, _VERTICES // 2]
    rows = (f"dam{number},{x:.6f},{y:.6f}\n" for number, (x, y, _) in enumerate(places))
    dams.write_text("id,longitude,latitude\n" + "".join(rows), encoding="utf-8")
    return lines, dams
