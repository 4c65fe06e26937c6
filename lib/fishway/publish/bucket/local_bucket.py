"""A bucket on the embedded S3 server, in place of whatever the operator's settings name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

from fishway import settings
from fishway.publish.bucket import policies
from fishway.publish.bucket.s3 import Writer


@contextmanager
def local_bucket(server: dict[str, str], name: str) -> Iterator[None]:
    """While this lasts, the settings name a new public bucket on `server`, and nothing of the operator's."""
    settings.load_env_file()  # now, or it would be read into the clean settings later
    theirs = ("AWS_", "S3_", "DATA_", "SPECIES")
    kept = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith(theirs) and not key.endswith("DATABASE_URL")
    }
    ours = {
        "FISHWAY_ENV_FILE": os.devnull,
        "S3_BUCKET": name,
        "S3_WRITE_ENABLED": "true",
        "DATA_BASE_URL": f"{server['AWS_ENDPOINT_URL']}/{name}",
    }
    with mock.patch.dict(os.environ, kept | server | ours, clear=True):
        with mock.patch.dict(os.environ, DATA_ENV="ua"):
            Writer().create_bucket(policies.public_policy(name, aws=False))
        yield
