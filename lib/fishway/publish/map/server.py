"""Serve a site on loopback, with the range requests that PMTiles needs and `http.server` lacks."""

import asyncio
import logging
import socket
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.routing import HostMatches
from tornado.web import Application, StaticFileHandler

from fishway.errors import UsageError


class _Files(StaticFileHandler):
    def compute_etag(self) -> str:
        # The default hashes a whole file, gigabytes for the province, and never notices a rebuild.
        assert self.absolute_path
        status = Path(self.absolute_path).stat()
        return f'"{status.st_mtime_ns:x}-{status.st_size:x}"'

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")


def listen(port: int) -> socket.socket:
    """Take a port on 127.0.0.1. Port 0 is any that is free."""
    try:
        return bind_sockets(port, "127.0.0.1", socket.AF_INET)[0]
    except OSError as error:
        raise UsageError(
            f"Cannot serve on port {port}: {error.strerror}. Choose another with PORT=."
        ) from None


async def serve(folder: Path, listener: socket.socket) -> None:
    """Answer requests until cancelled."""
    logging.getLogger("tornado.access").setLevel(logging.ERROR)
    files = [(r"/(.*)", _Files, {"path": str(folder), "default_filename": "index.html"})]
    # Only under its own names, so that a web page cannot read it by pointing a domain at loopback.
    HTTPServer(Application([(HostMatches(r"(127\.0\.0\.1|localhost)"), files)])).add_socket(listener)
    await asyncio.Event().wait()
