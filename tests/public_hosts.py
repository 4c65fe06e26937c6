"""A loopback server with the layout of the public hosts, which can fail as they do."""

import hashlib
import json
import re
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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
PRECIPITATION = f"{BCHAMP}/fwapg/fwa_stream_networks_mean_annual_precip.csv.gz"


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
