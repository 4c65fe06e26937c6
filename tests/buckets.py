"""Helpers for tests that use the S3 server on loopback."""

import hashlib
import json
import os
from unittest import mock

import boto3
from PIL import Image

from fishway.publish.bucket import releases
from fishway.publish.bucket.s3 import Writer


def client(service="s3"):
    """Straight to the test server, past the product. It fails if no test server is set up."""
    endpoint = os.environ["AWS_ENDPOINT_URL"]
    assert endpoint.startswith("http://127.0.0.1:")
    return boto3.client(
        service,
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=os.environ["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=os.environ["AWS_SECRET_ACCESS_KEY"],
        aws_session_token=os.environ.get("AWS_SESSION_TOKEN"),
    )


class Store:
    """The test's own view of the bucket."""

    def __init__(self):
        self.s3, self.name, self.url = client(), os.environ["S3_BUCKET"], os.environ["DATA_BASE_URL"]
        self._bodies = {}  # by ETag, which is a hash of the bytes

    def listing(self, prefix=""):
        return {item["Key"]: item["LastModified"] for item in self._objects(prefix)}

    def _objects(self, prefix):
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return [item for page in pages for item in page.get("Contents", [])]

    def snapshot(self, prefix=""):
        """Every object's time of writing and bytes, so that even a rewrite of the same bytes shows."""
        objects = self._objects(prefix)
        for item in objects:
            if item["ETag"] not in self._bodies:
                self._bodies[item["ETag"]] = self.read(item["Key"])
        return {item["Key"]: (item["LastModified"], self._bodies[item["ETag"]]) for item in objects}

    def read(self, key):
        return self.s3.get_object(Bucket=self.name, Key=key)["Body"].read()

    def json(self, key):
        return json.loads(self.read(key))

    def put(self, key, body, **headers):
        self.s3.put_object(Bucket=self.name, Key=key, Body=body, **headers)

    def delete(self, key):
        self.s3.delete_object(Bucket=self.name, Key=key)

    def releases(self):
        return {key.split("/")[1] for key in self.listing("releases/")}


def writer(environment, **options):
    with mock.patch.dict(os.environ, DATA_ENV=environment):
        return Writer(**options)


def summary(km=None):
    """A summary.csv. `km` gives (group, species) its accessible, spawning, rearing and barrier-free km."""
    lines = [
        "watershed_group_code,species_code,accessible_km,spawning_km,rearing_km,"
        "spawningrearing_km,spawningrearing_above_barriers_km"
    ]
    for (wsg, species), (*lengths, free) in (km or {("LOWR", "co"): (9, 1, 1, 1)}).items():
        lines.append(",".join([wsg, species, *(f"{each:08.3f}" for each in (*lengths, 1000, 1000 - free))]))
    return "\n".join(lines).encode() + b"\n"


def write_export(folder, files, groups=("LOWR", "UPPR"), synthetic=False):
    """A folder shaped like an export. `files` gives each name's bytes; a line of them counts as a row."""
    folder.mkdir(parents=True)
    artifacts = {}
    for name, body in files.items():
        (folder / name).write_bytes(body)
        digest = hashlib.sha256(body).hexdigest()
        artifacts[name] = {"sha256": digest, "size_bytes": len(body), "rows": body.count(b"\n")}
    manifest = {"format": 1, "groups": groups, "synthetic": synthetic, "artifacts": artifacts}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def publish(as_writer, folder, upstream=(), **options):
    return releases.publish_folder(as_writer, folder, releases.served(as_writer), upstream, **options)


def on_request(as_writer, callback):
    """Call `callback(request)` just before each request that a writer sends."""

    def handler(request, **_):
        callback(request)  # boto3 would take a result for the server's reply

    as_writer._s3.meta.events.register("before-send.s3", handler)


def write_photo(path, colour="green", size=(40, 30), **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path, **metadata)
    return path
