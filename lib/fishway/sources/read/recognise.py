"""Which table a layer or sheet holds, and which of its fields is which column."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from fishway.files.spreadsheet import column_name
from fishway.sources.kinds import (
    CREW_OBSERVATIONS,
    GROUP,
    KINDS,
    OBSERVATIONS,
    POSITION,
    STREAMS,
    WATERBODY_POLYGONS,
    Kind,
)
from fishway.sources.read.coordinates import GEOMETRY, NUMBER_COLUMNS, has_coordinates
from fishway.sources.read.layer import Layer

# Other fields that can supply a column, best first.
_STAND_INS = {
    "wscode_ltree": ("wscode", "fwa_watershed_code"),
    "localcode_ltree": ("localcode", "local_watershed_code"),
    "wscode": ("wscode_ltree",),
    "localcode": ("localcode_ltree",),
    "objectid": ("fid",),
    "passability_status_code": ("passability_status",),
}
_HEADINGS = {
    "crossing_type": "crossing_type_code",
    "crossing_subtype": "crossing_subtype_code",
    "species": "species_code",
    "date": "observation_date",
    **dict.fromkeys(("lon", "long", "lng"), "longitude"),
    "lat": "latitude",
    "zone": "utm_zone",
    "easting": "utm_easting",
    "northing": "utm_northing",
    "point_x": "x",
    "point_y": "y",
    **dict.fromkeys(("geometry", "wkt", "wkt_geom", "the_geom", "wkb_geometry"), GEOMETRY),
    "passability_status": "passability_status_code",
}
# What the results call a crossing's id, and the tables that name a crossing by one of its numbers.
_ID_HEADINGS = ("aggregated_crossings_id", "crossing_id")
_CROSSING_KEYS = ("modelled_crossing_id", "stream_crossing_id", "user_crossing_misc_id", "cabd_id")
_PLACE_COLUMNS = {*NUMBER_COLUMNS, GEOMETRY}
_REMARK_COLUMNS = {GROUP, "reviewer_name", "review_date", "source", "notes"}
KNOWN_HEADINGS = {*(column for kind in KINDS.values() for column in kind.columns), *_PLACE_COLUMNS}

# A list of falls, or of crossings, has all the columns of these.
_KNOWN_ONLY_BY_NAME = ("user_barriers_definite_control", "crossings_sidechannel_upstream_startpoints")
# Many tables have the columns of these among others, so a sheet that is not named for one must have no others.
_EVERYDAY_COLUMNS = (
    "user_barriers_definite",
    "user_barrier_points",
    "pscis_modelledcrossings_streams_xref",
    "cabd_blkey_xref",
    "cabd_passability_status_updates",
)
# Other layers of the atlas have all that these need, so a layer that is not named for one must have one of these too.
_TELLING_COLUMNS = {
    STREAMS.name: {"stream_order", "stream_magnitude"},
    "fwa_watershed_groups_poly": {"watershed_group_name"},
}
_CATALOGUE_LAYER = re.compile(r"(fwa|whse)_.*_(sp|poly|svw)")

# The names that the BC Data Catalogue gives its downloads, where they are not the table's.
_CATALOGUE_NAMES = {
    "stream_network": "fwa_stream_networks_sp",
    "lakes": "fwa_lakes_poly",
    "rivers": "fwa_rivers_poly",
    "wetlands": "fwa_wetlands_poly",
    "manmade_waterbodies": "fwa_manmade_waterbodies_poly",
    "pscis_assessments": "pscis_assessment_svw",
}
# bcfishpass keeps these beside its fix files; the model does not read them.
_UNUSED = ("wcrp_watersheds", "dfo_known_sockeye_lakes")

# A shapefile cuts names to ten letters and numbers the clashes, so these are told apart by their values.
_VALUE_SHAPES = {
    "watershed_group_id": r"\d{1,3}(\.0)?",
    "watershed_key": r"\d{7,}(\.0)?",
    "watershed_feature_id": r"\d{4,8}(\.0)?",
    "waterbody_key": r"\d{9}(\.0)?",
    "waterbody_poly_id": r"7\d{8}(\.0)?",
    "waterbody_type": r"[A-Z]",
    GROUP: r"[A-Z][A-Z0-9]{3}",
    "current_crossing_type_code": r"CBS|OBS|OTHER",
    "current_crossing_subtype_code": r"(?!CBS|OBS|OTHER)[A-Z_]+",
    "modelled_crossing_id": r"\d+(\.0)?",
    "modelled_crossing_type": r"CBS|OBS",
}


def is_unused(name: str) -> bool:
    """Whether a file of this name is one of bcfishpass's that the model does not read."""
    return column_name(name) in _UNUSED


def by_name(names: Iterable[str]) -> Kind | None:
    """The table named in the first of `names` that names one: `BULK user_barriers_definite (2)` does."""
    for name in names:
        schema, dot, table = name.lower().partition(".")
        if dot and table in KINDS and schema in {kind.schema for kind in KINDS.values()}:
            return KINDS[table] if KINDS[table].schema == schema else None
        words = column_name(name)
        # One common word, such as `dams`, names a table only when it stands alone.
        if found := [
            known for known in KINDS if words == known or ("_" in known and f"_{known}_" in f"_{words}_")
        ]:
            return KINDS[max(found, key=len)]
        if known := _CATALOGUE_NAMES.get(re.sub(r"^(fwa|freshwater_atlas)_", "", words)):
            return KINDS[known]
    return None


def headings_for(named: Kind | None) -> dict[str, str]:
    """Other headings for the columns of a table, or of any table."""
    aliases = {
        heading: column
        for heading, column in _HEADINGS.items()
        if named is None or column in named.columns or column in _PLACE_COLUMNS
    }
    if named and named.is_fix:  # a shapefile cuts names to ten letters
        stems = Counter(column[:10] for column in named.columns)
        cut = [name for name in named.columns if len(name) > 10 and stems[name[:10]] == 1]
        aliases |= {column_name(name[:10]): name for name in cut}
    if named and "blocks_species" in named.columns:
        aliases |= dict.fromkeys(("species", "species_code", "species_codes"), "blocks_species")
    if named and "height" in named.columns:
        aliases["height_m"] = "height"
    if named and named.is_fix and named.key[0] in (*_CROSSING_KEYS, "aggregated_crossings_id"):
        aliases |= {heading: named.key[0] for heading in _ID_HEADINGS if heading != named.key[0]}
    return aliases


def missing_columns(kind: Kind, columns: Collection[str]) -> list[str]:
    """The columns that the table needs and that are neither there nor can be had from coordinates."""
    given = set(columns)
    if has_coordinates(given):
        given.add("geom")
        if kind.is_fix and "distance_to_stream" in kind.columns:
            given.update(POSITION.split())
    return [name for name in kind.required if name not in given]


def sheet_kind(named: Kind | None, columns: Collection[str]) -> Kind | None:
    """The table that a sheet is named for, or else the one that its columns leave no doubt of."""
    if named:
        return CREW_OBSERVATIONS if named is OBSERVATIONS and "observation_key" not in columns else named
    return _best(
        {
            kind.name: [name for name in kind.columns if name in columns]
            for kind in KINDS.values()
            if not missing_columns(kind, columns) and _is_firm(kind, columns)
        }
    )


def _is_firm(kind: Kind, columns: Collection[str]) -> bool:
    if kind.name in _KNOWN_ONLY_BY_NAME or not _has_telling_column(kind, columns):
        return False
    others = set(columns) - kind.columns.keys() - _REMARK_COLUMNS - _PLACE_COLUMNS
    if len(kind.required) == 1:  # many a sheet has an id column; that must not make it a list of exclusions
        return set(columns) <= kind.columns.keys()
    if kind.name in _EVERYDAY_COLUMNS or (not kind.is_fix and len(kind.required) == 2):
        return not others
    is_export = "aggregated_crossings_id" in columns or "segmented_stream_id" in columns
    return not is_export


def _has_telling_column(kind: Kind, columns: Collection[str]) -> bool:
    return kind.name not in _TELLING_COLUMNS or not _TELLING_COLUMNS[kind.name].isdisjoint(columns)


def looks_like_barriers(columns: Collection[str]) -> bool:
    """Whether a sheet that is taken for no table seems to list falls or dams."""
    has_place = has_coordinates(columns) or set(POSITION.split()) <= set(columns)
    return has_place and any(re.search("barrier_ind|fall|dam|height", column) for column in columns)


def layer_kind(layer: Layer) -> Kind | None:
    """The table that a layer's columns leave no doubt of."""
    if {"segmented_stream_id", "aggregated_crossings_id"} & set(map(column_name, layer.fields)):
        return None  # a model's results
    fits = {kind.name: list(field_map(kind, layer)) for kind in KINDS.values() if not kind.is_fix}
    # A map layer or a wide table that happens to have a lookup table's two columns is not that table.
    fits = {
        name: found
        for name, found in fits.items()
        if ("geom" in found if layer.geometry else len(found) == len(layer.fields))
        and _has_telling_column(KINDS[name], found)
    }
    whole = {name: found for name, found in fits.items() if not missing_columns(KINDS[name], found)}
    # Streams that lack a column or two should be told so, instead of going unrecognised.
    if len(missing_columns(STREAMS, fits.get(STREAMS.name, []))) <= 3:
        return STREAMS
    lakes = WATERBODY_POLYGONS["L"]
    if "waterbody_type" in whole.get(lakes.name, []):
        types = _sample(layer)[field_map(lakes, layer)["waterbody_type"]]
        return WATERBODY_POLYGONS.get(types.pop().strip().upper()) if len(types) == 1 else None
    if _CATALOGUE_LAYER.fullmatch(column_name(layer.name)):
        return None  # the catalogue's name for some other table, such as its assessment watersheds
    return _best(whole)


def is_misnamed_streams(named: Kind, layer: Layer) -> bool:
    """People keep streams under everyday words, such as `Rivers`, that are also the names of tables."""
    is_everyday = named in WATERBODY_POLYGONS.values() or "_" not in named.name
    return is_everyday and not missing_columns(STREAMS, field_map(STREAMS, layer))


def _best(fits: dict[str, list[str]]) -> Kind | None:
    """The table with the most columns present, unless that is a tie or too few to tell."""
    ranked = sorted(fits, key=lambda name: -len(fits[name]))
    counts = [len(fits[name]) for name in ranked[:2]]
    return KINDS[ranked[0]] if counts and counts[0] > max([1, *counts[1:]]) else None


def field_map(kind: Kind, layer: Layer) -> dict[str, str]:
    """The field that supplies each column that the layer has."""
    fields = {column_name(field): field for field in layer.fields if field != layer.geometry}
    if layer.file.suffix == ".shp" or max(map(len, fields), default=0) == 10:
        fields |= _uncut(kind, layer)
    fields.pop("geom", None)  # text that a CSV has under that name
    if layer.geometry:
        fields["geom"] = layer.geometry
    return {
        column: fields[found[0]]
        for column in kind.columns
        if (found := [name for name in (column, *_STAND_INS.get(column, ())) if name in fields])
    }


def _catalogue_short_name(name: str) -> str:
    """The catalogue's shapefiles drop vowels: FWA_WATERSHED_CODE is FWWTRSHDCD."""
    return re.sub("[aeiouy_]", "", name)[:10]


def _uncut(kind: Kind, layer: Layer) -> dict[str, str]:
    """Full names for a shapefile's. GDAL cuts at ten letters and numbers clashes: WATERSHED_, WATERSHE_1."""
    unclaimed = {field.lower(): field for field in layer.fields if field.lower() not in kind.columns}
    stems = set(unclaimed)
    restored = {}
    for column in (column for column in kind.columns if len(column) > 10):
        stem = next((stem for stem in (column[:10], _catalogue_short_name(column)) if stem in stems), None)
        cut = [name for name in unclaimed if stem and re.fullmatch(rf"{stem}|{stem[:8]}.\d", name)]
        shape = _VALUE_SHAPES.get(column)
        if cut and shape and (len(cut) > 1 or column not in kind.required):
            sample = _sample(layer)
            cut = [name for name in cut if all(re.fullmatch(shape, text) for text in sample[unclaimed[name]])]
            cut.sort(key=lambda name: not sample[unclaimed[name]])
        if cut:
            restored[column] = unclaimed.pop(cut[0])
    return restored


def _sample(layer: Layer) -> dict[str, set[str]]:
    """The values in each field of the first rows, as text."""
    fields = [field for field in layer.fields if field != layer.geometry]
    first: dict[str, list[object]] = next(
        (batch.slice(0, 1000).to_pydict() for batch in layer.batches(fields)), {}
    )
    return {
        field: {str(value) for value in first.get(field, []) if value not in (None, "")} for field in fields
    }
