"""Roads, railways and bridges from a user's files, in the network's projection and in one vocabulary."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from fishway.errors import UsageError, did_you_mean
from fishway.sources.kinds import KINDS
from fishway.sources.read.file_layers import Layer, open_layers
from fishway.sources.read.projection import reprojected
from fishway.sources.read.unpacking import GDAL_SUFFIXES, PARQUET_SUFFIXES, SourceFile, readable_files
from fishway.sources.rivers.layer_choice import LINE_TYPES, holds
from fishway.sources.rivers.line_columns import with_text_decoded
from fishway.sources.roads.road_rules import RAILWAY, RAILWAYS_TABLE, ROADS_TABLE, rules

log = logging.getLogger(__name__)

# Above any id of the province's layers, whose tables these roads share.
_FIRST_MADE_ID = 1_000_000_001
# Where GDAL and QGIS put OpenStreetMap's tags that have no column, as "bridge"=>"yes","surface"=>"gravel".
_OTHER_TAGS = "other_tags"


def read_roads(
    paths: Sequence[Path], layer_names: Sequence[str], crs: str, within: shapely.Geometry, workspace: Path
) -> pd.DataFrame:
    """The lines that can carry a crossing, of those that touch `within`.

    Args:
        layer_names: The layers to read. With none, they are told by their names and columns.
        crs: The network's projection, which `within` is in.

    Returns:
        A row for each: `table` and `road_id` (where its labels go), `rank` (0 for the best source), `road_class`,
        `is_bridge`, `geometry`, and the columns of its table.
    """
    layers = _chosen([_layers(path, workspace) for path in paths], layer_names)
    frames = [_described(layer, _lines(layer, crs, within)) for layer in layers]
    roads = pd.concat(frames, ignore_index=True)
    lacks_id = roads.road_id.isna()
    roads.loc[lacks_id, "road_id"] = _FIRST_MADE_ID + np.arange(lacks_id.sum())
    if count := int(roads.is_left_out.sum()):
        log.info(
            "Left out %s ferries, trails, tunnels, roads not in use and lines that are no road.", f"{count:,}"
        )
    return roads[~roads.is_left_out].astype({"road_id": "int64"}).reset_index(drop=True)


def read_bridges(paths: Sequence[Path], crs: str, workspace: Path) -> np.ndarray:
    """Every geometry of these files, in `crs`."""
    found = [np.empty(0, dtype=object)]
    for layer in (layer for path in paths for layer in _layers(path, workspace)):
        assert layer.geometry
        found += [reprojected(batch[layer.geometry], layer, crs) for batch in layer.batches([layer.geometry])]
    return np.concatenate(found)


def _layers(path: Path, workspace: Path) -> list[Layer]:
    files = readable_files(SourceFile(path), workspace)
    spatial = [file for file in files if file.suffix in (*GDAL_SUFFIXES, *PARQUET_SUFFIXES)]
    layers = [layer for file in spatial for layer in open_layers(file) if layer.geometry]
    if not layers:
        raise UsageError(f"{path} has no layer with geometry. Give a GeoPackage, a shapefile or the like.")
    return layers


def _chosen(by_path: list[list[Layer]], names: Sequence[str]) -> list[Layer]:
    """A path's only layer is taken on trust. Among several, streams must not be taken for roads."""
    every = [layer for layers in by_path for layer in layers]
    known = [layer.name for layer in every]
    if unknown := [name for name in names if name.lower() not in map(str.lower, known)]:
        raise UsageError(f'There is no layer "{unknown[0]}".{did_you_mean(unknown[0], known)}')
    if names:
        return [layer for layer in every if layer.name.lower() in map(str.lower, names)]
    chosen = []
    for layers in by_path:
        of_roads = layers if len(layers) == 1 else [layer for layer in layers if _looks_like_roads(layer)]
        if not of_roads:
            listed = ", ".join(layer.name for layer in layers)
            raise UsageError(
                f"Which of these layers hold the roads: {listed}? Name them with LAYER= (--layer)."
            )
        chosen += of_roads
    if others := [layer.label for layer in every if layer not in chosen]:
        log.info("Not taken for roads: %s.", ", ".join(others))
    return chosen


def _looks_like_roads(layer: Layer) -> bool:
    is_named = _is_named("roads", layer) or _is_named("railways", layer)
    has_columns = _province_table(layer) is not None or "highway" in map(str.lower, layer.fields)
    return (is_named or has_columns) and holds(layer, LINE_TYPES)


def _is_named(kind: str, layer: Layer) -> bool:
    return re.search(rules()["layer_names"][kind], layer.name.lower()) is not None


def _province_table(layer: Layer) -> str | None:
    fields = {field.lower() for field in layer.fields}
    return next((table for table, source in rules()["sources"].items() if source["known_by"] in fields), None)


def _lines(layer: Layer, crs: str, within: shapely.Geometry) -> pd.DataFrame:
    """The columns that any rule or table uses, under lower-case names, with `geometry`."""
    assert layer.geometry
    table = _province_table(layer)
    used = {*rules()["left_out"], *rules()["bridges"], *(KINDS[table].columns if table else ())}
    used |= {name for names in rules()["columns"].values() for name in names}
    used |= {_OTHER_TAGS, *rules()["other_features"]}
    fields = {
        field.lower(): field for field in layer.fields if field.lower() in used and field != layer.geometry
    }
    frames = [pd.DataFrame(columns=[*fields, "geometry"])]
    for batch in layer.batches([*fields.values(), layer.geometry]):
        geometry = shapely.force_2d(reprojected(batch[layer.geometry], layer, crs))
        if (shapely.get_dimensions(geometry[shapely.get_num_coordinates(geometry) > 0]) != 1).any():
            raise UsageError(f"{layer.label} holds points or polygons. Roads and railways must be lines.")
        decoded = with_text_decoded(pa.Table.from_batches([batch]), layer.label)
        columns = {name: pd.array(decoded[field].to_pylist(), dtype=object) for name, field in fields.items()}
        frames.append(pd.DataFrame(columns | {"geometry": geometry})[shapely.intersects(within, geometry)])
    lines = pd.concat(frames, ignore_index=True)
    if _OTHER_TAGS in lines:
        tags = [dict(re.findall(r'"([^"]+)"=>"([^"]*)"', text)) for text in lines[_OTHER_TAGS].fillna("")]
        for name in used.intersection(set().union(*tags)).difference(lines.columns):
            lines[name] = pd.array([each.get(name) for each in tags], dtype=object)
    return lines


def _described(layer: Layer, lines: pd.DataFrame) -> pd.DataFrame:
    facts = {fact: _first_given(lines, names) for fact, names in rules()["columns"].items()}
    tested = [name for name in lines if name in (*rules()["left_out"], *rules()["bridges"])]
    words = pd.DataFrame({name: lines[name] for name in tested} | facts).map(_word)
    table = _province_table(layer)
    road_class = _first_match(words["class"], rules()["classes"])
    if table == RAILWAYS_TABLE or (
        not table and _is_named("railways", layer) and not _is_named("roads", layer)
    ):
        road_class[:] = RAILWAY
    if "railway" in words:
        words.loc[words["class"] != "", "railway"] = ""  # a road on an old railway's bed is a road
        road_class[words.railway != ""] = RAILWAY
    if table:
        described = lines.assign(table=table, road_id=lines.get(rules()["sources"][table]["id"]))
    else:
        described = _as_province_rows(facts["name"], road_class, words.surface).assign(
            geometry=lines.geometry
        )
    return described.assign(
        rank=list(rules()["sources"]).index(table or ROADS_TABLE),
        road_class=road_class,
        is_bridge=_any_matches(words, rules()["bridges"]),
        is_left_out=_any_matches(words, rules()["left_out"]) | _is_other_feature(lines, road_class),
    )


def _is_other_feature(lines: pd.DataFrame, road_class: pd.Series) -> pd.Series:
    """OpenStreetMap keeps streams, fences and power lines in one layer with its roads and railways."""
    others = [name for name in rules()["other_features"] if name in lines]
    if "highway" not in lines or not others:
        return pd.Series(False, index=lines.index)
    return (lines.highway.map(_word) == "") & (road_class != RAILWAY)


def _as_province_rows(name: pd.Series, road_class: pd.Series, surface: pd.Series) -> pd.DataFrame:
    """Labels in the columns and codes that the model, the costs and the map already read."""
    surfaces = _first_match(surface, rules()["surfaces"])
    return pd.DataFrame(
        {
            "table": np.where(road_class == RAILWAY, RAILWAYS_TABLE, ROADS_TABLE),
            "road_id": None,
            "structured_name_1": name,
            "transport_line_type_code": road_class.map(_codes("classes")),
            "transport_line_surface_code": surfaces.map(_codes("surfaces")),
            "track_name": name,
            "owner_name": "Unknown",  # a crossing is a railway's if its track has an owner
        }
    )


def _codes(section: str) -> dict[str, str]:
    return {name: entry["code"] for name, entry in rules()[section].items()}


def _first_given(lines: pd.DataFrame, names: list[str]) -> pd.Series:
    given = pd.Series(None, index=lines.index, dtype=object)
    for name in (name for name in names if name in lines):
        given = given.where(given.notna(), lines[name].map(str, na_action="ignore"))
    return given


def _word(value: object) -> str:
    return "" if pd.isna(value) else str(value).strip().lower()


def _first_match(words: pd.Series, entries: dict[str, dict[str, str]]) -> pd.Series:
    def name_of(word: str) -> str | None:
        return next((name for name, entry in entries.items() if re.fullmatch(entry["values"], word)), None)

    return words.map({word: name_of(word) for word in words.unique()}).astype(object)


def _any_matches(words: pd.DataFrame, patterns: dict[str, str]) -> pd.Series:
    found = pd.Series(False, index=words.index)
    for name in patterns.keys() & set(words.columns):
        found |= words[name].isin(
            [word for word in words[name].unique() if re.fullmatch(patterns[name], word)]
        )
    return found
