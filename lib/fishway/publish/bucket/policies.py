"""The least that each environment's credentials, and the public, need to be allowed."""

from typing import Any

from fishway import keys
from fishway.data_env import ENVIRONMENTS, PRODUCTION

Policy = dict[str, Any]

CORS = {
    "CORSRules": [
        {
            "AllowedOrigins": ["*"],
            "AllowedMethods": ["GET", "HEAD"],
            "AllowedHeaders": ["range", "if-match"],
            "ExposeHeaders": ["ETag", "Content-Range", "Content-Length"],
            "MaxAgeSeconds": 3600,
        }
    ]
}


def writer_policy(bucket: str, environment: str, *, aws: bool) -> Policy:
    """For the user or role that writes as one environment. Only AWS can make releases create-only."""
    own = _objects(bucket, [environment], *keys.ROOT_FILES, *keys.PUBLIC_FOLDERS, *keys.PRIVATE_FOLDERS)
    shared = _objects(bucket, [environment], keys.RELEASES)
    whole_bucket = [f"arn:aws:s3:::{bucket}"]
    statements = [
        # Without the right to list, S3 answers 403 for a key that is merely absent.
        _allow("List", whole_bucket, "ListBucket"),
        _allow("ReadPointers", _objects(bucket, list(ENVIRONMENTS), *keys.ROOT_FILES), "GetObject"),
        _allow("ReadHistory", _objects(bucket, list(ENVIRONMENTS), keys.HISTORY), "GetObject"),
        _allow("OwnKeys", own, "GetObject", "PutObject", "DeleteObject"),
        _allow("AddReleases", shared, "GetObject", "PutObject", "AbortMultipartUpload"),
    ]
    if environment == PRODUCTION:
        statements += [
            _allow("PruneReleases", shared, "DeleteObject"),
            _allow("FindUnfinishedUploads", whole_bucket, "ListBucketMultipartUploads"),
        ]
    if aws:
        # The parts of a multipart upload carry no condition; only the request that creates the object does.
        unconditional = {"Null": {"s3:if-none-match": "true"}, "Bool": {"s3:ObjectCreationOperation": "true"}}
        statements.append(
            _allow("NeverOverwriteReleases", shared, "PutObject")
            | {"Effect": "Deny", "Condition": unconditional}
        )
    return _policy(statements)


def public_policy(bucket: str, *, aws: bool) -> Policy:
    """For the bucket itself. Originals, which keep their metadata, are not public."""
    readable = _objects(bucket, list(ENVIRONMENTS), keys.RELEASES, *keys.ROOT_FILES, *keys.PUBLIC_FOLDERS)
    statements = [_allow("PublicRead", readable, "GetObject")]
    if aws:
        statements.append(_allow("AnswerNotFound", [f"arn:aws:s3:::{bucket}"], "ListBucket"))
    return _policy([statement | {"Principal": "*"} for statement in statements])


def _objects(bucket: str, environments: list[str], *names: str) -> list[str]:
    places = {keys.located(environment, name) for environment in environments for name in names}
    return [f"arn:aws:s3:::{bucket}/{place}{'*' if place.endswith('/') else ''}" for place in sorted(places)]


def _allow(purpose: str, resources: list[str], *actions: str) -> Policy:
    return {
        "Sid": purpose,
        "Effect": "Allow",
        "Action": [f"s3:{action}" for action in actions],
        "Resource": resources,
    }


def _policy(statements: list[Policy]) -> Policy:
    return {"Version": "2012-10-17", "Statement": statements}
