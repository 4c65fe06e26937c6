"""A throwaway S3 server on loopback, for rehearsals and tests."""

import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

from fishway.embedded import programs
from fishway.embedded.postgres import free_port
from fishway.errors import FishwayError

START_SECONDS = 60


@contextmanager
def server() -> Iterator[dict[str, str]]:
    """Run MinIO, yield the settings that send boto3 to it and nowhere else, then delete all it held."""
    program = programs.install("minio-server-2025", ["minio-server>=2025.1"]) / "bin/minio"
    port, user, password = free_port(), "fishway", secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="fishway-minio-") as folder:
        environment = {
            "HOME": folder,
            "MINIO_ROOT_USER": user,
            "MINIO_ROOT_PASSWORD": password,
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
        }
        log_file = Path(folder, "server.log")
        with log_file.open("w") as output:
            process = subprocess.Popen(
                [program, "server", f"{folder}/data", "--address", f"127.0.0.1:{port}", "--quiet"],
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise FishwayError(f"The local S3 server did not start:\n{log_file.read_text().strip()}")
                time.sleep(0.05)
            yield {
                "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
                "AWS_ACCESS_KEY_ID": user,
                "AWS_SECRET_ACCESS_KEY": password,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
                "AWS_CONFIG_FILE": os.devnull,
                "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
                "no_proxy": "127.0.0.1",
            }
        finally:
            process.kill()
            process.wait()


def _is_ready(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=2)
    with suppress(OSError):
        connection.request("GET", "/minio/health/cluster")
        with connection.getresponse() as reply:
            connection.close()
            return reply.status == 200
    return False
