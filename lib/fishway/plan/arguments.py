"""The options that the planning scripts share."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

from fishway import cli

PLACES = "a crossing id, a segment id, LONGITUDE,LATITUDE or BLUE_LINE_KEY:MEASURE"
_TWO_ANGLES = re.compile(r"\(?\+?\d{1,3}(\.\d*)?°?[\s,]+\+?\d{1,3}(\.\d*)?°?\)?")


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


def add_weight_by(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--weight-by", metavar="COLUMN", help="weigh imported lines by this column, not by length"
    )


def add_pricing(parser: argparse.ArgumentParser) -> None:
    """Where costs come from. `assumptions.from_options` reads these."""
    add = parser.add_argument
    columns = "id, and any of cost, passability and passability_<species>"
    add("--costs", type=cli.path, metavar="FILE", help=f"CSV or xlsx with {columns}")
    add("--rates", type=cli.path, metavar="FILE", help="your own copy of data-raw/rates.csv")
    add("--default-cost", metavar="N", help="of a barrier with no cost of its own, in place of the rates")


def add_choices(parser: argparse.ArgumentParser) -> None:
    """What a plan aims at and may buy. `assumptions.from_options` and `repair_plan.plan_from_options` read these."""
    add = parser.add_argument
    add("--budget", metavar="N", help="in the unit of the costs")
    add(
        "--goal",
        metavar="PCT",
        help="a connectivity status; with no budget, find the cheapest plan that reaches it",
    )
    add("--confirmed", action="store_true", help="buy only confirmed barriers")
    add(
        "--chance-passable",
        metavar="P",
        help="that an unvisited crossing is no barrier, from 0 to 1 (default: from the assessments, or a prior)",
    )
    add(
        "--passability",
        metavar="P",
        help="of every barrier with none of its own, visited or not, from 0 to 1",
    )
    add("--weights", metavar="A=3,B=1", help="add up species' habitat with these weights")
    add("--ignore-below", action="store_true", help="take the barriers below the area to be passable")
    ids = {"type": cli.comma_list, "action": "extend", "default": [], "metavar": "ID,ID"}
    add("--force-in", **ids, help="barriers that must be repaired")  # type: ignore[arg-type]
    add("--force-out", **ids, help="barriers that must not be repaired")  # type: ignore[arg-type]
    add("--gap", default="0.1", metavar="PCT", help="stop this close to a proven best (default: 0.1)")
    add("--time-limit", default="60", metavar="SECONDS", help="for the solver (default: 60)")


def add_filters(parser: argparse.ArgumentParser, *, by_status: bool = False) -> None:
    """`filters.filters_from` reads these."""
    add = parser.add_argument_group("keep only crossings that pass all of these").add_argument
    add("--fish-seen", action="store_true", help="fish have been seen upstream")
    add("--min-width", metavar="M", help="the channel is at least this wide")
    add("--min-gentle-km", metavar="KM", help="at least this much gentle stream lies above")
    add("--min-order", metavar="N", help="the stream is of at least this order")
    add("--min-lake-wetland-ha", metavar="HA", help="at least this much lake and wetland lies above")
    add("--max-below", metavar="N", help="at most this many barriers lie below")
    add("--max-above", metavar="N", help="at most this many barriers lie above")
    add(
        "--access",
        type=str.lower,
        choices=("observed", "modelled"),
        help="how the species are known to get there",
    )
    if by_status:
        add(
            "--status",
            type=names,
            default=[],
            metavar="A,B",
            help="assessed, unvisited, or a barrier or PSCIS status",
        )


def add_out(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--out",
        type=destination(".csv", ".gpkg", ".gpx", ".kml", ".xlsx"),
        action="append",
        default=[],
        metavar="FILE",
        help=f"write {what} to a .csv, .gpkg, .gpx, .kml or .xlsx file; repeat it for several",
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
    """Semicolons part places. So do commas, but for that between a longitude and its latitude."""
    found = []
    for part in filter(None, map(str.strip, text.split(";"))):
        is_point = re.search(r"(?<!\w)[-−]\d", part) or ("." in part and _TWO_ANGLES.fullmatch(part))
        found += [part] if is_point else cli.comma_list(part)
    return found


def names(text: str) -> list[str]:
    """Codes, or names such as `bull trout`."""
    return [word.strip() for word in re.split("[,;]", text) if word.strip()]


def parse(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """With a space before it, argparse takes a negative angle for a value and not for an option."""
    return parser.parse_args([f" {word}" if re.match(r"-\d", word) else word for word in sys.argv[1:]])
