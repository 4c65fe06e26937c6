"""A list of sites or a ranking, in the files that a command line names."""

import argparse
import logging

import pandas as pd

from fishway import db
from fishway.config import Config
from fishway.files import drafts, writers
from fishway.frame import read_frame
from fishway.plan.filters import filters_from
from fishway.plan.headings import COLUMNS
from fishway.plan.targets import STAGE_LABELS, chosen_species

log = logging.getLogger(__name__)

# What a crew needs to read on a GPS.
_IN_A_WAYPOINT = (
    *("rank", "rank_combined", "aggregated_crossings_id", "stream_name", "road_name", "road_class"),
    *("utm_zone", "utm_easting", "utm_northing", "channel_width_m", "stream_order", "fish_seen_above"),
    *("settles_km", "spawning_upstream_km", "rearing_upstream_km", "barriers_below", "stale_groups"),
    "barriers_anthropogenic_dnstr_count",
)
_COLOURS = writers.Colours("barrier_status", {"BARRIER": "#D55E00", "POTENTIAL": "#E69F00"})


def check_outputs(args: argparse.Namespace, layer: str) -> None:
    """Refuse, before the work, any `--out` that may not be written over."""
    for path in args.out:
        drafts.check_replaceable(
            path, writers.layer_names(layer), [args.costs, args.rates], replace=args.replace
        )


def write_outputs(
    conn: db.Connection, cfg: Config, args: argparse.Namespace, rows: pd.DataFrame, layer: str
) -> None:
    """Write the rows to each `--out`, or in a dry run name the files. A point is named by the crew's reference."""
    for path in args.out:
        if args.dry_run:
            log.info("Would write %s", path)
            continue
        writers.write_table(
            rows.assign(reference=rows.reference.fillna(rows.aggregated_crossings_id)),
            path,
            layer,
            columns=COLUMNS,
            assumptions=_assumptions(cfg, args, rows),
            epsg=read_frame(conn).srid,
            label="reference",
            colours=_COLOURS,
            described=[name for name in _IN_A_WAYPOINT if name in rows],
        )


def _assumptions(cfg: Config, args: argparse.Namespace, rows: pd.DataFrame) -> list[tuple[str, str]]:
    groups = ", ".join(sorted(set(rows.watershed_group_code)))
    return [
        ("Area", f"{groups}, above {args.above.strip()}" if args.above else groups),
        ("Species", ", ".join(cfg.species[code].name for code in chosen_species(cfg, args.species))),
        (
            "Habitat",
            f"{STAGE_LABELS[args.stage or 'either'].capitalize()} that the fish can reach, in any group.",
        ),
        ("Filters", filters_from(args).in_words()),
        ("Costs", "Each row says where its cost came from."),
        ("Rules", f"The bundle {cfg.name}."),
    ]
