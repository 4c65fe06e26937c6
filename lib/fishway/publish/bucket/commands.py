"""What the scripts that write to the bucket share."""

import argparse
import logging
from datetime import datetime

from fishway import cli, keys
from fishway.publish.bucket.s3 import Writer
from fishway.publish.bucket.safeguards import Consent

log = logging.getLogger(__name__)


def parser(description: str | None, *, bundle: bool = False) -> argparse.ArgumentParser:
    result = cli.parser(description, bundle=bundle, writes=True)
    result.epilog = "Writes as DATA_ENV, to S3_BUCKET, and only if S3_WRITE_ENABLED=true."
    return result


def add_drop(parser: argparse.ArgumentParser) -> None:
    """Add --drop, which gives a list of groups, and --accept, which gives a release's id."""
    parser.add_argument(
        "--accept",
        type=release_id,
        metavar="ID",
        help="let this one release through the gate, and record that",
    )
    parser.add_argument(
        "--drop",
        type=cli.comma_list,
        default=[],
        metavar="A,B",
        help="served groups that the release may lack",
    )


def add_safeguards(parser: argparse.ArgumentParser) -> None:
    """Add the options of a script that moves a pointer: `add_drop`'s, and three more."""
    add_drop(parser)
    parser.add_argument(
        "--summary", type=cli.path, metavar="FILE", help="add the gate's report to this Markdown file"
    )
    parser.add_argument(
        "--allow-synthetic", action="store_true", help="let production serve invented streams"
    )
    parser.add_argument(
        "--started",
        type=moment,
        metavar="TIME",
        help="when the job was asked for, as 2026-05-01T11:17:00Z: stop if the pointer has moved since",
    )


def release_id(text: str) -> str:
    if not keys.RELEASE_ID.fullmatch(text.strip()):
        raise argparse.ArgumentTypeError(
            "it takes the id of one release, which the gate gives when it stops it"
        )
    return text.strip()


def consent(args: argparse.Namespace) -> Consent:
    """What the options of `add_safeguards` allow."""
    return Consent(args.drop, args.allow_synthetic, args.accept)


def moment(text: str) -> datetime:
    """An ISO 8601 time. One with no zone is local."""
    return datetime.fromisoformat(text).astimezone()


def report(writer: Writer, result: str | None = None) -> int:
    """Print the result of a real run; or, if there is none or the run was dry, the keys."""
    for line in [result] if result and not writer.dry_run else writer.changes:
        print(line)
    if writer.dry_run:
        log.info("Dry run: %d changes listed, none made", len(writer.changes))
    elif not writer.changes:
        log.info("Nothing needed changing")
    return 0
