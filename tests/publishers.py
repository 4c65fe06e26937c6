"""Source tables as their publishers write them: by GDAL's ogr2ogr, with each publisher's own options."""

import csv
import gzip
import io
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyproj
import shapely

from fishway.embedded import programs
from public_hosts import BCHAMP, CABD, COMMIT, GROUP_LIST, OBSERVATIONS, REPOSITORY, STREAMS, WATERSHEDS
from support import ROOT

GROUP = "watershed_group_code"
CODES = ["wscode_ltree", "localcode_ltree"]
_REVIEW = "reviewer_name review_date source notes"
_POSITION = "blue_line_key downstream_route_measure"
FIX_HEADERS = {
    "cabd_additions": f"feature_type name height barrier_ind {_POSITION} {_REVIEW}",
    "cabd_blkey_xref": "cabd_id blue_line_key reviewer_name review_date notes",
    "cabd_exclusions": f"cabd_id feature_type {_REVIEW}",
    "cabd_passability_status_updates": f"cabd_id passability_status_code {_REVIEW}",
    "crossings_sidechannel_upstream_startpoints": f"aggregated_crossings_id {_POSITION}",
    "observation_exclusions": "observation_key data_error release_exclude release_include reviewer_name "
    "review_date source_1 source_2 notes",
    "pscis_modelledcrossings_streams_xref": "stream_crossing_id modelled_crossing_id linear_feature_id "
    f"{GROUP} reviewer notes",
    "user_barriers_definite": f"barrier_type barrier_name {_POSITION} {GROUP} {_REVIEW}",
    "user_barriers_definite_control": f"{_POSITION} barrier_type barrier_ind {GROUP} {_REVIEW}",
    "user_crossings_misc": f"user_crossing_misc_id {_POSITION} crossing_type crossing_subtype barrier_status "
    f"{GROUP} {_REVIEW}",
    "user_habitat_classification": f"{_POSITION} upstream_route_measure {GROUP} species_code spawning "
    f"rearing {_REVIEW}",
    "user_modelled_crossing_fixes": f"modelled_crossing_id structure {GROUP} {_REVIEW}",
    "user_pscis_barrier_status": f"stream_crossing_id user_barrier_status {GROUP} reviewer_name review_date notes",
    "wsg_species_presence": f"{GROUP} bt ch cm co ct dv gr pk rb sk st wct notes",
}
# fwapg copies these out of PostgreSQL.
_COPIED_HEADERS = {
    "fwa_stream_networks_channel_width": "linear_feature_id channel_width_source channel_width",
    "fwa_stream_networks_discharge": f"linear_feature_id {GROUP} mad_mm mad_m3s",
    "fwa_stream_networks_mean_annual_precip": f"id {' '.join(CODES)} {GROUP} area map map_upstream",
    "fwa_watersheds_upstream_area": "watershed_feature_id upstream_area_ha",
}
_WATERBODIES = ("lakes", "manmade_waterbodies", "rivers", "wetlands")


def published_files(inputs):
    """A folder of source tables, as the bytes of each file by its path on the hosts."""
    tables = {path.stem: pq.read_table(path).replace_schema_metadata() for path in inputs.glob("*.parquet")}
    writers = _fwapg(tables) | _bcdata(tables)
    writers[OBSERVATIONS] = partial(observations_file, tables["bcfishobs.observations"])
    writers[f"{BCHAMP}/modelled_stream_crossings.gpkg.zip"] = partial(
        _crossings_file, tables["bcfishpass.modelled_stream_crossings"]
    )
    _ogr2ogr_program()
    with ThreadPoolExecutor(2) as pool:
        files = dict(zip(writers, pool.map(lambda write: write(), writers.values()), strict=True))
    cabd = {CABD.format(name): _cabd_features(tables[f"cabd.{name}"]) for name in ("dams", "waterfalls")}
    return files | cabd | _repository(inputs)


def _fwapg(tables):
    atlas = {name.partition(".")[2]: table for name, table in tables.items()}
    streams = atlas["fwa_stream_networks_sp"]
    watersheds = _watersheds(streams, atlas["fwa_streams_watersheds_lut"])
    writers = {GROUP_LIST: partial(atlas_file, _outlines(streams), "watershed_group_id")}
    for group in pc.unique(streams[GROUP]).to_pylist():
        in_group = pc.field(GROUP) == group
        writers[STREAMS.format(group)] = partial(streams_file, streams.filter(in_group))
        writers[WATERSHEDS.format(group)] = partial(
            atlas_file, watersheds.filter(in_group), "watershed_feature_id"
        )
    for name in (f"fwa_{kind}_poly" for kind in _WATERBODIES):
        polygons = _numbered(atlas[name], "waterbody_poly_id")
        writers[f"{BCHAMP}/fwapg/{name}.parquet"] = partial(atlas_file, polygons, "waterbody_poly_id")
    for name, header in _COPIED_HEADERS.items():
        key = CODES if "precip" in name else ["linear_feature_id"]
        table = _with_group(atlas[name], streams, key) if GROUP in header else atlas[name]
        text = csv_bytes(_numbered(table, "id").to_pylist(), header.split())
        writers[f"{BCHAMP}/fwapg/{name}.csv.gz"] = partial(gzip.compress, text, mtime=0)
    return writers


def _bcdata(tables):
    writers = {}
    for qualified, table in tables.items():
        path = f"{BCHAMP}/bcdata/{qualified}"
        if qualified.endswith("_code"):
            table = _in_upper_case(table)
            writers[f"{path}.csv"] = partial(csv_bytes, table.to_pylist(), table.column_names)
        elif qualified.endswith("transport_line"):
            roads = _as_source(_in_upper_case(table), "GEOMETRY", _shapes(table))
            writers[f"{path}.parquet"] = partial(_ogr2ogr, roads, "out.parquet", "-nlt", "PROMOTE_TO_MULTI")
        elif qualified.startswith("whse_") and ".fwa_" not in qualified:
            writers[f"{path}.parquet"] = partial(_catalogue_file, qualified, table)
    return writers


def _repository(inputs):
    # A synthetic basin has no thresholds of its own.
    sheets = {"parameters_habitat_thresholds": next((ROOT / "data-raw/bundles").glob("[bs]*/thresholds.csv"))}
    sheets |= {path.stem: path for path in inputs.rglob("*.csv")}
    files = {
        f"parameters/example_newgraph/{name}.csv": path.read_bytes()
        for name, path in sheets.items()
        if name.startswith("parameters_")
    }
    for name, header in FIX_HEADERS.items():
        text = sheets[name].read_text(encoding="utf-8-sig") if name in sheets else ""
        text = text.replace("type_code", "type", 2) if name == "user_crossings_misc" else text
        mark = "\ufeff".encode() if name == "observation_exclusions" else b""
        files[f"data/{name}.csv"] = mark + csv_bytes(csv.DictReader(io.StringIO(text)), header.split())
    return {f"{REPOSITORY}/{at}/{path}": data for path, data in files.items() for at in (COMMIT, "main")}


def atlas_file(table, id_column):
    """From the province's FileGDB, whose shapes are all multi-part and have no M."""
    source = _as_source(table, "GEOMETRY", _shapes(table))
    return _ogr2ogr(source, "out.parquet", "-lco", f"FID={id_column}", "-nlt", "PROMOTE_TO_MULTI")


def streams_file(streams):
    return atlas_file(streams.drop_columns(CODES), "linear_feature_id")


def observations_file(table):
    """The FID is named after a text column, so the file has two columns of that name."""
    is_mapped = "geom" in table.column_names
    source = _as_source(table, "geom", shapely.from_wkb(table["geom"]) if is_mapped else [None] * len(table))
    return _ogr2ogr(source, "out.parquet", "-lco", "FID=observation_key")


def _crossings_file(table):
    name = "modelled_crossing_type_source"
    table = table.set_column(table.column_names.index(name), name, pc.binary_join(table[name], "; "))
    source = _as_source(table, "geom", shapely.from_wkb(table["geom"]))
    options = ["-f", "GPKG", "-nlt", "PointZM", "-nln", "modelled_stream_crossings"]
    return _ogr2ogr(source, "modelled_stream_crossings.gpkg.zip", *options)


def reference_file(streams):
    source = _as_source(streams, "geom", shapely.from_wkb(streams["geom"]))
    layer = "bcfishpass.streams_vw"
    return _ogr2ogr(source, f"{layer}.fgb.zip", "-f", "FlatGeobuf", "-nln", layer, "-nlt", "LineStringZM")


def _catalogue_file(qualified, table):
    """By way of the catalogue's GeoJSON, which has upper-case names, dates that end in Z, and no types."""
    if "geom" not in table.column_names:
        table = table.append_column("geom", pa.nulls(len(table), pa.binary()))
    shapes = shapely.force_2d(_shapes(table))
    if not len(table):
        return _ogr2ogr(_as_source(_in_upper_case(table), "geometry", shapes), "out.parquet")
    rows = _in_upper_case(table).drop_columns("geom").to_pylist()
    geometries = [shape and shapely.geometry.mapping(shape) for shape in shapes]
    features = [
        {"type": "Feature", "id": f"{qualified.upper()}.fid-{number}", "properties": row, "geometry": shape}
        for number, (row, shape) in enumerate(zip(rows, geometries, strict=True))
    ]
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3005"}}
    text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": features}, default="{}Z".format)
    return _ogr2ogr(text.encode(), "out.parquet", "-nlt", "PROMOTE_TO_MULTI")


def _cabd_features(table):
    to_degrees = pyproj.Transformer.from_crs(3005, 4617, always_xy=True).transform
    points = [{"type": "Point", "coordinates": to_degrees(point.x, point.y)} for point in _shapes(table)]
    features = [
        {"type": "Feature", "geometry": point, "properties": row}
        for point, row in zip(points, table.drop_columns("geom").to_pylist(), strict=True)
    ]
    return json.dumps(features).encode()


@cache
def _ogr2ogr_program():
    """The GDAL inside pyogrio has no Parquet driver."""
    return programs.install("gdal-parquet-3", ["libgdal-arrow-parquet>=3.10"]) / "bin/ogr2ogr"


def _ogr2ogr(source, name, *options):
    """The bytes of the file `name`, made from those of a Parquet or GeoJSON file."""
    program = _ogr2ogr_program()
    prefix = program.parents[1]
    environment = {
        "GDAL_DRIVER_PATH": f"{prefix}/lib/gdalplugins",
        "GDAL_DATA": f"{prefix}/share/gdal",
        "PROJ_DATA": f"{prefix}/share/proj",
    }
    with tempfile.TemporaryDirectory() as folder:
        given = Path(folder, "in.parquet" if source.startswith(b"PAR1") else "in.geojson")
        given.write_bytes(source)
        made = Path(folder, name)
        target = f"/vsizip/{made}/{made.stem}" if name.endswith(".fgb.zip") else made
        done = subprocess.run([program, *options, target, given], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return made.read_bytes()


def _as_source(table, geometry_name, shapes):
    """GeoParquet, which stands in for the database or FileGDB that a publisher reads from."""
    table = table.select([name for name in table.column_names if name != "geom"])
    table = table.append_column(geometry_name, pa.array(shapely.to_wkb(shapes, flavor="iso"), pa.binary()))
    column = {"encoding": "WKB", "geometry_types": [], "crs": _bc_albers()}
    geo = {"version": "1.1.0", "primary_column": geometry_name, "columns": {geometry_name: column}}
    return parquet_bytes(table.replace_schema_metadata({"geo": json.dumps(geo)}))


@cache
def _bc_albers():
    return pyproj.CRS(3005).to_json_dict()


def _shapes(table):
    """Without M."""
    return shapely.from_wkb(shapely.to_wkb(shapely.from_wkb(table["geom"].to_pylist()), output_dimension=3))


def _in_upper_case(table):
    return table.rename_columns([name if name == "geom" else name.upper() for name in table.column_names])


def _numbered(table, column):
    if column in table.column_names:
        return table
    return table.add_column(0, column, pa.array(range(101, 101 + len(table)), pa.int32()))


def _with_group(table, streams, key):
    """One row stands for a reach that two groups share, under the code of only one of them."""
    if GROUP in table.column_names:
        return table
    groups = streams.group_by(key).aggregate([(GROUP, "max")]).rename_columns([*key, GROUP])
    return table.join(groups.cast(pa.schema([*map(table.schema.field, key), groups.field(GROUP)])), key)


def _outlines(streams):
    groups = sorted(pc.unique(streams[GROUP]).to_pylist())
    lines = [shapely.force_2d(_shapes(streams.filter(pc.field(GROUP) == group))) for group in groups]
    hulls = [shapely.buffer(shapely.convex_hull(shapely.GeometryCollection(list(part))), 1) for part in lines]
    return _numbered(pa.table({GROUP: groups, "geom": shapely.to_wkb(hulls)}), "watershed_group_id")


def _watersheds(streams, lookup):
    """A small watershed around the middle of each feature, under the id that the lookup table gives it."""
    streams, lookup = streams.sort_by("linear_feature_id"), lookup.sort_by("linear_feature_id")
    streams = streams.filter(pc.field("linear_feature_id").isin(lookup["linear_feature_id"].to_pylist()))
    middles = shapely.force_2d(shapely.line_interpolate_point(_shapes(streams), 0.5, normalized=True))
    watersheds = streams.select([GROUP, "fwa_watershed_code", "local_watershed_code"])
    watersheds = watersheds.add_column(0, "watershed_feature_id", lookup["watershed_feature_id"])
    return watersheds.append_column("geom", pa.array(shapely.to_wkb(shapely.buffer(middles, 1, quad_segs=1))))


def parquet_bytes(table):
    buffer = io.BytesIO()
    pq.write_table(table, buffer)
    return buffer.getvalue()


def csv_bytes(rows, header):
    text = io.StringIO()
    writer = csv.DictWriter(text, header, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()
