"""The only module that talks to the S3 API, and so the only one that writes to or deletes from the bucket.

Callers name keys without a prefix. A `Writer` adds its own environment's, and has no way to add another's.
"""

import base64
import hashlib
import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from fishway import data_env, keys, settings
from fishway.errors import FishwayError, UsageError
from fishway.publish.documents import file_digest

log = logging.getLogger(__name__)

PART_BYTES = 32 * 2**20  # all of one size, as R2 requires; 10,000 of them make 312 GiB
CHUNK_BYTES = 2**20
RACE_ATTEMPTS = 4

# No `@` anywhere: a password that begins with digits and holds a `/` would pass for a port and a path.
PLAIN_URL = re.compile(r"https?://([\w-]+(\.[\w-]+)*\.?|\[[0-9a-f:]+\])(:\d+)?(/[^?#@]*)?", re.IGNORECASE)

_BAD_SETTINGS = {"NoSuchBucket", "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken"}


class StoreError(FishwayError):
    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class Conflict(StoreError):
    """A conditional write found that someone else had written first."""


@dataclass(frozen=True)
class Document:
    body: bytes
    etag: str


def endpoint_url() -> str | None:
    """None for AWS itself. One with a password is refused, because boto3's messages repeat it."""
    url = settings.get("AWS_ENDPOINT_URL_S3") or settings.get("AWS_ENDPOINT_URL")
    if url and not PLAIN_URL.fullmatch(url):
        raise UsageError(
            "AWS_ENDPOINT_URL looks like https://s3.example.org, with no password or query. "
            "Credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return url


def bucket_name() -> str:
    name = settings.get("S3_BUCKET")
    if not name:
        raise UsageError("S3_BUCKET is not set. To try publishing with no bucket, run: make rehearse")
    if "@" in name or "://" in name:
        raise UsageError("Check S3_BUCKET: it is the bucket's name alone, not a URL.")
    return name


@contextmanager
def _reported(action: str) -> Iterator[None]:
    from botocore import exceptions

    try:
        yield
    except exceptions.ClientError as error:
        code, message = (error.response["Error"].get(part, "") for part in ("Code", "Message"))
        text = f"Cannot {action}: {message} ({code})"
        if code in _BAD_SETTINGS:
            raise UsageError(f"{text}. Check S3_BUCKET and the AWS_ settings.") from None
        is_race = error.response["ResponseMetadata"].get("HTTPStatusCode") in (409, 412)
        raise (Conflict if is_race else StoreError)(text, code) from None
    except (exceptions.NoCredentialsError, exceptions.PartialCredentialsError):
        raise UsageError(f"Cannot {action}: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.") from None
    except (exceptions.ParamValidationError, exceptions.ProfileNotFound, ValueError) as error:
        raise UsageError(f"Cannot {action}: {error}\nCheck S3_BUCKET and the AWS_ settings.") from None
    except exceptions.BotoCoreError as error:
        raise StoreError(f"Cannot {action}: {error}") from None


def _checked_body(body: bytes) -> dict[str, Any]:
    """The store refuses bytes damaged on the way, which a create-only key could never be rid of."""
    digest = hashlib.md5(body, usedforsecurity=False).digest()
    return {"Body": body, "ContentMD5": base64.b64encode(digest).decode()}


class Bucket:
    """Reads the bucket named by the settings. The default environment only matters for scoped keys."""

    def __init__(self, environment: str = data_env.PRODUCTION) -> None:
        self._environment = data_env.checked(environment)
        self.name = bucket_name()
        import boto3
        from botocore.config import Config

        config = Config(
            # R2 does not take every checksum that boto3 sends unasked.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
            retries={"mode": "standard", "total_max_attempts": 4},
            connect_timeout=10,
        )
        region = settings.get("AWS_DEFAULT_REGION") or "us-east-1"
        with _reported("connect to the bucket"):
            self._s3 = boto3.Session().client("s3", region, endpoint_url=endpoint_url(), config=config)

    @property
    def environment(self) -> str:
        return self._environment

    def read(self, key: str, environment: str | None = None) -> Document | None:
        """A small object, whole, or None if there is none."""
        location = keys.located(environment or self.environment, key)
        try:
            with _reported(f"read {location}"):
                reply = self._s3.get_object(Bucket=self.name, Key=location)
                return Document(reply["Body"].read(), reply["ETag"])
        except StoreError as error:
            if error.code == "NoSuchKey":
                return None
            raise

    def chunks(self, key: str) -> Iterator[bytes]:
        location = keys.located(self.environment, key)
        with _reported(f"read {location}"):
            yield from self._s3.get_object(Bucket=self.name, Key=location)["Body"].iter_chunks(CHUNK_BYTES)

    def read_range(self, key: str, start: int, length: int) -> bytes:
        location, asked = keys.located(self.environment, key), f"bytes={start}-{start + length - 1}"
        with _reported(f"read {location}"):
            return self._s3.get_object(Bucket=self.name, Key=location, Range=asked)["Body"].read()

    def listing(self, folder: str, environment: str | None = None) -> dict[str, datetime]:
        """When each object in a folder was written. Objects with illegal keys are someone else's."""
        location = keys.located(environment or self.environment, folder)
        with _reported(f"list {location}"):
            pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=location)
            found = {
                folder + item["Key"].removeprefix(location): item["LastModified"]
                for page in pages
                for item in page.get("Contents", [])
            }
        return {key: written for key, written in found.items() if not keys.fault(key)}

    def opens_to_anyone(self, key: str) -> bool:
        """Whether the store's own address gives an object to a request that is not signed."""
        import boto3
        from botocore import UNSIGNED
        from botocore.config import Config

        config = self._s3.meta.config.merge(Config(signature_version=UNSIGNED))
        region = self._s3.meta.region_name
        stranger = boto3.Session().client("s3", region, endpoint_url=endpoint_url(), config=config)
        location = keys.located(self.environment, key)
        with _reported(f"read {location}"):
            try:
                stranger.head_object(Bucket=self.name, Key=location)
            except stranger.exceptions.ClientError as error:
                if error.response["ResponseMetadata"]["HTTPStatusCode"] >= 500:
                    raise
                return False
        return True

    def unfinished_uploads(self) -> list[tuple[str, str, datetime]]:
        """The key, upload id and start of each multipart upload into a release."""
        with _reported("list unfinished uploads"):
            # MinIO takes a prefix here to be a whole key, so none is given.
            pages = self._s3.get_paginator("list_multipart_uploads").paginate(Bucket=self.name)
            return [
                (item["Key"], item["UploadId"], item["Initiated"])
                for page in pages
                for item in page.get("Uploads", [])
                if keys.is_shared(item["Key"]) and not keys.fault(item["Key"])
            ]


class Writer(Bucket):
    """Writes as DATA_ENV. With `dry_run` it changes nothing, and `changes` lists what it would have."""

    def __init__(self, *, dry_run: bool = False) -> None:
        environment = data_env.required()
        if not dry_run and settings.get("S3_WRITE_ENABLED") != "true":
            raise UsageError(
                f"Nothing is written as {environment} unless S3_WRITE_ENABLED=true. Or make a dry run."
            )
        super().__init__(environment)
        self.dry_run = dry_run
        self.changes: list[str] = []
        place = f"s3://{self.name}/{data_env.prefix(environment)}"
        log.info("Environment %s: %s%s", environment, place, " (dry run)" if dry_run else "")

    def put(self, key: str, body: bytes) -> None:
        """Write one of this environment's own objects, whatever is there."""
        self._put_scoped(key, body, {})

    def swap(self, key: str, body: bytes, seen: Document | None) -> None:
        """Write one of this environment's own objects if it is still as `seen`, or raise Conflict."""
        self._put_scoped(key, body, {"IfMatch": seen.etag} if seen else {"IfNoneMatch": "*"})

    def create(self, key: str, path: Path) -> None:
        """Upload a file unless the key exists. The caller verifies what is there afterwards."""
        if not (target := self._target("write", key)):
            return
        upload = self._upload_parts if path.stat().st_size > PART_BYTES else self._upload_whole
        for attempts_left in reversed(range(RACE_ATTEMPTS)):
            try:
                with _reported(f"write {target['Key']}"):
                    return upload(target, keys.headers(key), path)
            except Conflict as conflict:
                if conflict.code == "PreconditionFailed":
                    return  # a rival got there first, or this upload did and its reply was lost
                if not attempts_left:
                    raise
            except StoreError as error:
                if error.code != "NoSuchUpload":
                    raise
                # R2 says this when a completion is sent again because the reply to its success was lost.
                if self._holds(key, path):
                    return
                if not attempts_left:
                    raise

    @contextmanager
    def temporarily(self, blank_keys: list[str]) -> Iterator[None]:
        """Blank objects that last for the block, and are not listed in `changes`."""
        listed = list(self.changes)
        try:
            for key in blank_keys:
                self.put(key, b" ")
            yield
        finally:
            for key in blank_keys:
                self.delete(key)
            self.changes = listed

    def delete(self, key: str) -> None:
        self._may_remove(key)
        if target := self._target("delete", key):
            with _reported(f"delete {target['Key']}"):
                self._s3.delete_object(**target)

    def abort_upload(self, key: str, upload_id: str) -> None:
        self._may_remove(key)
        if target := self._target("abort", key):
            with _reported(f"abort the upload of {target['Key']}"):
                self._s3.abort_multipart_upload(**target, UploadId=upload_id)

    def create_bucket(self, public_policy: Mapping[str, Any]) -> None:
        """For the local server. A real bucket is made by its owner, with rights that no writer has."""
        with _reported(f"create the bucket {self.name}"):
            self._s3.create_bucket(Bucket=self.name)
            self._s3.put_bucket_policy(Bucket=self.name, Policy=json.dumps(public_policy))

    def _holds(self, key: str, path: Path) -> bool:
        """Whether the key exists. If it does with other bytes than the file's, that is an error."""
        if key not in self.listing(key):
            return False
        digest = hashlib.sha256()
        for chunk in self.chunks(key):
            digest.update(chunk)
        if digest.hexdigest() != file_digest(path):
            raise StoreError(f"{key} is not what was uploaded. Delete it from the bucket, and publish again.")
        return True

    def _may_remove(self, key: str) -> None:
        if keys.is_shared(key) and self.environment != data_env.PRODUCTION:
            raise UsageError(f"{key} is shared: only a production run may remove it.")

    def _target(self, verb: str, key: str) -> dict[str, str] | None:
        """Every change passes through here. None in a dry run."""
        keys.validate([key])
        location = keys.located(self.environment, key)
        self.changes.append(f"{verb} {location}")
        return None if self.dry_run else {"Bucket": self.name, "Key": location}

    def _put_scoped(self, key: str, body: bytes, condition: dict[str, str]) -> None:
        if keys.is_shared(key):
            raise UsageError(f"{key} is part of a release, which is written once.")
        if target := self._target("write", key):
            with _reported(f"write {target['Key']}"):
                self._s3.put_object(**target, **keys.headers(key), **_checked_body(body), **condition)

    def _upload_whole(self, target: dict[str, str], headers: dict[str, str], path: Path) -> None:
        self._s3.put_object(**target, **headers, **_checked_body(path.read_bytes()), IfNoneMatch="*")

    def _upload_parts(self, target: dict[str, str], headers: dict[str, str], path: Path) -> None:
        """boto3's upload_file takes no condition, and only one sent at completion protects the key."""
        upload = target | {"UploadId": self._s3.create_multipart_upload(**target, **headers)["UploadId"]}
        try:
            parts = []
            with path.open("rb") as file:
                for number, body in enumerate(iter(lambda: file.read(PART_BYTES), b""), start=1):
                    reply = self._s3.upload_part(**upload, PartNumber=number, **_checked_body(body))
                    parts.append({"PartNumber": number, "ETag": reply["ETag"]})
            self._s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts}, IfNoneMatch="*")
        except BaseException:
            with suppress(Exception):  # pruning removes the parts if this cannot
                self._s3.abort_multipart_upload(**upload)
            raise
