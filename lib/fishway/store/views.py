"""The views that give the stored results bcfishpass's names and shapes."""

from collections.abc import Iterable

from psycopg import sql

from fishway import db
from fishway.config import Config
from fishway.frame import Frame
from fishway.store import layout

_NAD83, _WGS84 = 4269, 4326
# Views that are the same under every bundle: the file in sql/store/views, and the views that it makes.
_FIXED = {
    "corrections": ["corrections_vw"],
    "visits": ["crossing_visits_vw", "crossing_visit_notes_vw", "crossing_ids_vw"],
}


def view_names(cfg: Config) -> list[str]:
    """Every view that `view_definitions` makes."""
    habitat = [f"streams_habitat_{code}" for code in cfg.habitat_species]
    fixed = [name for names in _FIXED.values() for name in names]
    return ["streams_vw", "crossings_vw", "streams_access", "streams_mapping_code", *habitat, *fixed]


def view_definitions(cfg: Config, frame: Frame) -> sql.Composed:
    """The statements that make the views.

    Column names are safe to write as they stand: a bundle's codes are checked when it is read.
    """
    lists = {name: f"d.{name}" for name in layout.downstream_lists(cfg)}
    lists["crossings_dnstr"] = "d.crossings_head || crossings_tail"
    lists["observation_key_upstr"] = (
        db.query("store/views/observation_keys", schema=cfg.schema).as_string().strip()
    )
    lists["obsrvtn_species_codes_upstr"] = "u.obsrvtn_species_codes_upstr"
    habitat = [
        f"CASE WHEN o.access_{name.partition('_')[2]} = -9 THEN -9 ELSE o.{name} END AS {name}"
        for name in cfg.habitat_columns
    ]
    views = [
        db.query(
            "store/views/streams",
            schema=cfg.schema,
            lists_as_text=_listed(f"{value} AS {name}" for name, value in lists.items()),
            lists_as_arrays=_listed(
                f"string_to_array({value}, ';') AS {name}" for name, value in lists.items()
            ),
            access=_listed(f"o.{name}" for name in layout.access_columns(cfg)),
            habitat_or_absent=_leading(habitat),
            mapping_codes=_leading(f"o.{name}" for name in layout.mapping_columns(cfg)),
        ),
        db.query(
            "store/views/crossings",
            schema=cfg.schema,
            barriers_above=_barriers_above(cfg, "barriers_anthropogenic_upstr"),
            of_the_bundle=_listed(_crossing_columns(cfg)),
            **_utm_zones(frame),
        ),
        *(db.query(f"store/views/{file}", schema=cfg.schema) for file in _FIXED),
    ]
    for code in cfg.habitat_species:
        views.append(
            db.query(
                "store/views/habitat",
                schema=cfg.schema,
                view=f"streams_habitat_{code}",
                spawning=sql.SQL(f"o.spawning_{code}"),
                rearing=sql.SQL(f"o.rearing_{code}" if cfg.species[code].rearing else "0"),
            )
        )
    return sql.Composed(views)


def _utm_zones(frame: Frame) -> dict[str, sql.Literal]:
    return {
        "degrees_srid": sql.Literal(_NAD83 if frame.is_atlas else _WGS84),
        "last_zone": sql.Literal(23 if frame.is_atlas else 60),
        "northern_zone_0": sql.Literal(frame.utm_srid(0)),
        "southern_zone_0": sql.Literal(frame.utm_srid(0, is_south=True)),
    }


def _barriers_above(cfg: Config, column: str) -> sql.Composed:
    place = db.query("store/views/branch_place")
    position = sql.SQL("wscode_ltree, localcode_ltree, downstream_route_measure, blue_line_key")
    return db.query(
        "store/views/barriers_above", schema=cfg.schema, list=column, place=place, position=position
    )


def _crossing_columns(cfg: Config) -> list[str]:
    columns = layout.bundle_columns(cfg)
    # bcfishpass words one count differently from its fellows.
    renamed = {"barriers_anthropogenic_bt_upstr_count": "barriers_anthropogenic_upstr_bt_count"}
    listed = [f"x.{name}" for name in columns["crossings_context"]]
    measured, hundredths = set(layout.measured_totals(cfg)), set(layout.in_hundredths(cfg))
    del columns["crossings_totals"][layout.ZEROS_ARE_NULL]
    for name in columns["crossings_totals"]:
        value = f"t.{name}"
        if name.endswith("_count"):
            value = f"coalesce({value}, 0)"
        elif name.endswith("_upstr"):
            value = _barriers_above(cfg, name).as_string()
        elif name in measured:
            turned_back = f"nullif(coalesce({value}, 0), {layout.UNKNOWN_TOTAL})"
            value = f"CASE WHEN t.{layout.ZEROS_ARE_NULL} THEN {turned_back} ELSE {value} END"
        if name in hundredths:
            value += " / 100::float8"
        listed.append(f"{value} AS {renamed.get(name, name)}")
    return listed


def _listed(expressions: Iterable[str]) -> sql.SQL:
    return sql.SQL(", ".join(expressions))


def _leading(expressions: Iterable[str]) -> sql.SQL:
    """A list that may be empty, and that more columns follow."""
    return sql.SQL("".join(f"{expression}, " for expression in expressions))
