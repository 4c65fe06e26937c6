"""The options that the planning scripts share."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

from fishway import cli

PLACES = "a crossing id, a segment id, LONGITUDE,LATITUDE or BLUE_LINE_KEY:MEASURE"


def add_area(parser: argparse.ArgumentParser, otherwise: str = "every modelled group") -> None:
    help_text = f"watershed groups (default: {otherwise})"
    parser.add_argument("--wsgs", "--wsg", type=cli.comma_list, default=[], metavar="A,B", help=help_text)
    parser.add_argument("--above", metavar="PLACE", help=f"only the basin above {PLACES}")
    parser.add_argument(
        "--species", type=names, metavar="A,B", help="species codes (default: all with habitat)"
    )


def add_stage(parser: argparse.ArgumentParser) -> None:
    stages = ("spawning", "rearing", "either")
    parser.add_argument(
        "--stage", type=str.lower, choices=stages, help="the habitat that counts (default: either)"
    )


def add_allow_stale(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-stale",
        action="store_true",
        help="go on with what is stored of groups that are stale or not modelled, and mark the output",
    )


def add_out(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--out",
        type=destination(".csv", ".gpkg", ".xlsx"),
        action="append",
        default=[],
        metavar="FILE",
        help=f"write {what} to a .csv, .gpkg or .xlsx file; repeat it for several",
    )
    cli.add_replace(parser, "a file that Fishway did not write, or that was edited since")


def destination(*suffixes: str) -> Callable[[str], Path]:
    def checked(text: str) -> Path:
        path = cli.path(text)
        if path.suffix.lower() not in suffixes or path.is_dir():
            raise argparse.ArgumentTypeError(f"name a file that ends in one of {', '.join(suffixes)}")
        return path

    return checked


def places(text: str) -> list[str]:
    """Commas part ids, but join a longitude, known by its minus sign, to its latitude."""
    parts = [part.strip() for part in text.split(";") if part.strip()]
    return [
        place
        for part in parts
        for place in ([part] if re.search(r"(?<!\w)[-−]\d", part) else cli.comma_list(part))
    ]


def names(text: str) -> list[str]:
    """Codes, or names such as `bull trout`."""
    return [word.strip() for word in re.split("[,;]", text) if word.strip()]


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """With a space before it, argparse takes a western longitude for a value and not for an option."""
    return parser.parse_args([f" {word}" if re.match(r"-\d", word) else word for word in sys.argv[1:]])
