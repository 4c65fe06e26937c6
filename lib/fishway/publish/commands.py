"""What the scripts that write to the bucket share."""

import argparse
import logging

from fishway import cli
from fishway.publish.bucket import Writer

log = logging.getLogger(__name__)


def parser(description: str | None, *, bundle: bool = False) -> argparse.ArgumentParser:
    result = cli.parser(description, bundle=bundle)
    result.epilog = "Writes as DATA_ENV, to S3_BUCKET, and only if S3_WRITE_ENABLED=true."
    result.add_argument("--dry-run", action="store_true", help="list the keys, and change nothing")
    return result


def report(writer: Writer, result: str | None = None) -> int:
    """Print the result of a real run; or, if there is none or the run was dry, the keys."""
    for line in [result] if result and not writer.dry_run else writer.changes:
        print(line)
    if writer.dry_run:
        log.info("Dry run: %d changes listed, none made", len(writer.changes))
    elif not writer.changes:
        log.info("Nothing needed changing")
    return 0
