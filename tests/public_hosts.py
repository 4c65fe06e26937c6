"""A loopback server with the layout of the public hosts, which can fail as they do."""

import csv
import gzip
import hashlib
import io
import json
import re
import threading
import time
import zipfile
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyogrio
import pyproj
import shapely

from support import ROOT

# Spelled out here, not read from the catalogue, so that a slip in the catalogue fails a test.
BCHAMP = "/nrs.objectstore.gov.bc.ca/bchamp"
CABD = (
    "/cabd-web.azurewebsites.net/cabd-api/features/{}"
    "?filter=province_territory_code:eq:bc&filter=use_analysis:eq:true"
)
REPOSITORY = "/raw.githubusercontent.com/smnorris/bcfishpass"
COMMIT = "a7022299d6533b5f2fe28ad303c5cc891b4f305e"
REFERENCE = "/newgraph.s3.us-west-2.amazonaws.com/bcfishpass.streams_vw.fgb.zip"
OBSERVATIONS = f"{BCHAMP}/bcfishobs/observations.parquet"
STREAMS = f"{BCHAMP}/fwapg/fwa_stream_networks_sp/{{}}.parquet"
WATERSHEDS = f"{BCHAMP}/fwapg/fwa_watersheds_poly/{{}}.parquet"
GROUP_LIST = f"{BCHAMP}/fwapg/fwa_watershed_groups_poly.parquet"
GROUP = "watershed_group_code"
_DERIVED_BY_FWAPG = ("fwa_waterbodies", "order_max", "order_parent", "watersheds_lut")


class PublicHosts(ThreadingHTTPServer):
    """`files` are served by path. `fail` queues faults for a path's next GETs; `requests` lists what came."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files = dict(files)
        self.faults = defaultdict(list)
        self.requests = []
        self.honours_ranges = self.gives_etags = True
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients hang up on a stalled answer, which is no fault of the server's."""

    def fail(self, path, *faults):
        self.faults[path] += faults

    def ranges_asked(self, path):
        return [span for method, asked, span in self.requests if (method, asked) == ("GET", path)]

    def paths_got(self):
        return {path for method, path, _ in self.requests if method == "GET"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        hosts = self.server
        hosts.requests.append((self.command, self.path, self.headers["Range"]))
        faults = hosts.faults[self.path] if self.command == "GET" else []
        fault = faults.pop(0) if faults else None
        if callable(fault):
            fault()
        body = hosts.files.get(self.path)
        if body is None or isinstance(fault, int):
            self._answer(fault or 404, {"Retry-After": "7"} if fault == 429 else {}, b"")
        elif self.path.startswith("/cabd"):
            self._answer_as_cabd(json.loads(body), fault)
        else:
            self._answer_as_s3(body, fault)

    do_HEAD = do_GET

    def _answer_as_cabd(self, features, fault):
        sent = features[:-1] if fault == "short" else features
        self.server.files[self.path] = json.dumps(features[::-1]).encode()  # they come in no set order
        metadata = {"download_datetime": time.time()}
        body = {"type": "FeatureCollection", "crs": "EPSG:4617", "metadata": metadata, "features": sent}
        headers = {"Content-Range": f"features 0-{len(sent)}/{len(features)}"}
        self._answer(200, headers, json.dumps(body).encode(), fault)

    def _answer_as_s3(self, body, fault):
        headers = {"ETag": f'"{hashlib.md5(body).hexdigest()}"'} if self.server.gives_etags else {}
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        if not span or not self.server.honours_ranges:
            self._answer(200, headers, body, fault)
            return
        first, last = int(span[1]), int(span[2] or len(body) - 1)
        headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
        self._answer(206, headers, body[first : last + 1], fault)

    def _answer(self, status, headers, body, fault=None):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if fault == "garble":
            body = body[:10] + bytes([body[10] ^ 1]) + body[11:]
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.server.closing.wait(30)
        self.close_connection = fault in ("cut", "stall")

    def log_message(self, *_):
        pass


def parquet_bytes(table):
    buffer = io.BytesIO()
    pq.write_table(table, buffer)
    return buffer.getvalue()


def stream_files(streams):
    """A file for each group, and the list of groups."""
    return _by_group(streams, STREAMS) | {
        GROUP_LIST: parquet_bytes(pa.table({GROUP: pc.unique(streams[GROUP])}))
    }


def _by_group(table, path):
    groups = pc.unique(table[GROUP]).to_pylist()
    return {path.format(group): parquet_bytes(table.filter(pc.field(GROUP) == group)) for group in groups}


def published_files(inputs, scratch):
    """A folder of source tables, in the formats and places that their publishers use."""
    files = {}
    # A synthetic basin has no thresholds of its own.
    sheets = {"parameters_habitat_thresholds.csv": ROOT / "data-raw/bundles/bcfishpass/thresholds.csv"}
    for name, path in (sheets | {path.name: path for path in inputs.rglob("*.csv")}).items():
        folder = "parameters/example_newgraph" if name.startswith("parameters_") else "data"
        for version in (COMMIT, "main"):
            files[f"{REPOSITORY}/{version}/{folder}/{name}"] = path.read_bytes()
    for path in inputs.glob("*.parquet"):
        if not path.stem.endswith(_DERIVED_BY_FWAPG):
            files |= _published(path.stem, pq.read_table(path), scratch)
    return files | _watersheds(inputs)


def _watersheds(inputs):
    """A small watershed around the middle of each feature, under the id that the lookup table gives it."""
    streams, lookup = (
        pq.read_table(inputs / f"whse_basemapping.{name}.parquet").sort_by("linear_feature_id")
        for name in ("fwa_stream_networks_sp", "fwa_streams_watersheds_lut")
    )
    streams = streams.filter(pc.field("linear_feature_id").isin(lookup["linear_feature_id"].to_pylist()))
    middles = shapely.force_2d(shapely.line_interpolate_point(_shapes(streams), 0.5, normalized=True))
    watersheds = streams.select([GROUP, "fwa_watershed_code", "local_watershed_code"])
    watersheds = watersheds.append_column("watershed_feature_id", lookup["watershed_feature_id"])
    watersheds = watersheds.append_column(
        "geom", pa.array(shapely.to_wkb(shapely.buffer(middles, 1, quad_segs=1)))
    )
    return _by_group(_as_gdal_writes(watersheds), WATERSHEDS)


def _published(qualified, table, scratch):
    schema, name = qualified.split(".")
    if name == "fwa_stream_networks_sp":
        raw = table.drop_columns(["wscode_ltree", "localcode_ltree"])
        return stream_files(_as_gdal_writes(raw, shapely.MultiLineString))
    if name == "observations":
        return {
            OBSERVATIONS: parquet_bytes(_as_gdal_writes(table) if "geom" in table.column_names else table)
        }
    if schema == "cabd":
        return {CABD.format(name): _features(table)}
    if name == "modelled_stream_crossings":
        sources = pc.binary_join(table["modelled_crossing_type_source"], "; ")
        table = table.drop_columns("modelled_crossing_type_source")
        table = table.append_column("modelled_crossing_type_source", sources)
        zipped = zipped_layer(table, scratch / f"{name}.gpkg", "Point Z", {"FID": "modelled_crossing_id"})
        return {f"{BCHAMP}/{name}.gpkg.zip": zipped}
    if name.endswith("_code"):
        upper_case = table.rename_columns([column.upper() for column in table.column_names])
        return {f"{BCHAMP}/bcdata/{qualified}.csv": _csv(upper_case)}
    if name.startswith("fwa_") and name.endswith("_poly"):
        return {f"{BCHAMP}/fwapg/{name}.parquet": parquet_bytes(_as_gdal_writes(table))}
    if name.startswith("fwa_"):
        return {f"{BCHAMP}/fwapg/{name}.csv.gz": gzip.compress(_csv(table), mtime=0)}
    if "geom" in table.column_names:
        table = _as_gdal_writes(table, shapely.MultiPoint if schema == "whse_fish" else None)
    return {f"{BCHAMP}/bcdata/{qualified}.parquet": parquet_bytes(table)}


def _shapes(table):
    """Without M, which the publishers' files lack."""
    return shapely.from_wkb(shapely.to_wkb(shapely.from_wkb(table["geom"].to_pylist()), output_dimension=3))


def _as_gdal_writes(table, multi=None):
    shapes = [multi(list(shapely.get_parts(shape))) if multi else shape for shape in _shapes(table)]
    wkb = pa.array([shapely.to_wkb(shape, flavor="iso") for shape in shapes], pa.binary())
    column = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(3005).to_json_dict()}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    table = table.drop_columns("geom").append_column("geometry", wkb)
    return table.replace_schema_metadata({"geo": json.dumps(geo)})


def _features(table):
    to_degrees = pyproj.Transformer.from_crs(3005, 4326, always_xy=True).transform
    points = [{"type": "Point", "coordinates": to_degrees(point.x, point.y)} for point in _shapes(table)]
    rows = table.drop_columns("geom").to_pylist()
    features = [
        {"type": "Feature", "geometry": point, "properties": row}
        for point, row in zip(points, rows, strict=True)
    ]
    return json.dumps(features).encode()


def _csv(table):
    text = io.StringIO()
    writer = csv.DictWriter(text, table.column_names)
    writer.writeheader()
    writer.writerows(table.to_pylist())
    return text.getvalue().encode()


def zipped_layer(table, path, geometry_type, layer_options=None):
    wkb = pa.array(shapely.to_wkb(_shapes(table), flavor="iso"), pa.binary())
    pyogrio.write_arrow(
        table.drop_columns("geom").append_column("geom", wkb).replace_schema_metadata(),
        path,
        geometry_name="geom",
        geometry_type=geometry_type,
        crs="EPSG:3005",
        layer_options=layer_options,
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, path.name)
    return buffer.getvalue()
