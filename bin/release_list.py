#!/usr/bin/env python3
"""List the releases in the bucket, oldest first, with the reason that each is kept."""

import _fishway_venv  # noqa: F401

from tabulate import tabulate

from fishway import cli
from fishway.publish import documents
from fishway.publish.bucket.retention import Retention, accepted_releases, survey
from fishway.publish.bucket.s3 import Bucket


def main() -> int:
    cli.parser(__doc__).parse_args()
    bucket = Bucket()
    accepted = {release: f"{time:%Y-%m-%d}" for release, time in accepted_releases(bucket).items()}
    rows = [
        (
            release.id,
            "whole" if release.is_whole else "unfinished",
            ", ".join(release.kept_because) or "due to be pruned",
            accepted.get(release.id, ""),
        )
        for release in survey(bucket, Retention(), documents.now())
    ]
    print(tabulate(rows, headers=["release", "state", "kept because", "accepted"]))
    return 0


if __name__ == "__main__":
    cli.run(main)
