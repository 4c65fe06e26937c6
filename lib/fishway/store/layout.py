"""Which tables each stage stores, and the columns that a bundle's species add to them."""

from psycopg import sql

from fishway.config import Config
from fishway.config.bundle import BUILT_SOURCES, STRUCTURE_SETS
from fishway.config.total_names import access_totals, below_barriers

STAGE_TABLES = {
    "barriers": ("barriers", "crossings", "crossing_visits", "observations_above"),
    "model": (
        "streams",
        "segment_outcomes",
        "downstream_lists",
        "upstream_lists",
        "list_pieces",
        "crossings_context",
        "shared_tails",
        "upstream_parts",
        "barrier_branches",
    ),
    "totals": ("crossings_totals",),
}
# What groups know of one another, derived from the streams and then from the observations.
STREAM_SURVEY_TABLES = (
    *("wsg_network", "wsg_lines", "wsg_drainage", "wsg_gaps", "wsg_meeting_codes", "shared_waterbodies"),
    "wsg_survey",
)
SURVEY_TABLES = (*STREAM_SURVEY_TABLES, "leading_observations")
# Where this column is true, a total of zero is stored as null, and an unknown one as this number.
ZEROS_ARE_NULL, UNKNOWN_TOTAL = "zeros_are_null", -(2**31)
FLAGS = ("dam_dnstr_ind", "dam_hydro_dnstr_ind", "remediated_dnstr_ind")
UPSTREAM_LISTS = ("observation_key_upstr", "obsrvtn_species_codes_upstr")


def is_built_barrier(row: str = "") -> sql.Composed:
    """True of the rows of `barriers` that a run made, and false of any that a user typed in.

    Args:
        row: What to put before each column's name, such as `NEW.`.
    """
    condition = (
        "({row}barrier_source = ANY ({built}::text[]) OR coalesce({row}attributes ? 'source_table', false))"
    )
    return sql.SQL(condition).format(row=sql.SQL(row), built=sql.Literal(BUILT_SOURCES))


def slice_filter(table: str, row: str = "") -> sql.Composable:
    """Which of a group's rows in a table belong to its slice."""
    return is_built_barrier(row) if table == "barriers" else sql.SQL("true")


def model_lists(cfg: Config) -> list[str]:
    """The columns that list the natural barriers downstream, one for each access model."""
    return [f"barriers_{name}_dnstr" for name in cfg.access_models]


def downstream_lists(cfg: Config) -> list[str]:
    """Every column that lists what is downstream of a segment."""
    structures = [f"barriers_{name}_dnstr" for name in STRUCTURE_SETS]
    return [*structures, *model_lists(cfg), "crossings_dnstr", "species_codes_dnstr"]


def access_columns(cfg: Config) -> list[str]:
    """One for each species, and for each access model of several."""
    return [f"access_{subject}" for subject in cfg.access_subjects]


def mapping_columns(cfg: Config) -> list[str]:
    """One for each species or group of species that has a mapping code."""
    return [f"mapping_code_{subject}" for subject in cfg.mapping_subjects]


def in_hundredths(cfg: Config) -> list[str]:
    """The totals that are rounded to two decimals, and so fit in half the bytes as whole numbers."""
    below = below_barriers(cfg)
    return [each for name in access_totals(cfg) for each in (name, below[name])]


def measured_totals(cfg: Config) -> list[str]:
    """Every total in km or ha."""
    return [name for pair in below_barriers(cfg).items() for name in pair]


def bundle_columns(cfg: Config) -> dict[str, dict[str, str]]:
    """For each table, the name and type of each column that depends on the bundle."""
    access, lists = dict.fromkeys(access_columns(cfg), "integer"), dict.fromkeys(model_lists(cfg), "text")
    totals = dict.fromkeys(measured_totals(cfg), "double precision")
    totals |= dict.fromkeys(in_hundredths(cfg), "integer")
    for name in cfg.access_models:
        totals[f"barriers_anthropogenic_{name}_upstr"] = "text"
        totals[f"barriers_anthropogenic_{name}_upstr_count"] = "integer"
    return {
        "segment_outcomes": access
        | dict.fromkeys(cfg.habitat_columns, "integer")
        | dict.fromkeys(mapping_columns(cfg), "text"),
        "downstream_lists": lists,
        "crossings_context": access | lists,
        "barrier_branches": {f"barriers_anthropogenic_{name}_upstr": "text" for name in cfg.access_models},
        "crossings_totals": totals | {ZEROS_ARE_NULL: "boolean"},
    }
