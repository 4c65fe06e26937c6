"""Which table a layer or sheet holds, and which of its fields is which column."""

import re
from collections.abc import Collection, Iterable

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
from fishway.sources.layers import Layer
from fishway.sources.spreadsheet import column_name

# Other fields that can supply a column, best first.
_STAND_INS = {
    "wscode_ltree": ("wscode", "fwa_watershed_code"),
    "localcode_ltree": ("localcode", "local_watershed_code"),
    "wscode": ("wscode_ltree",),
    "localcode": ("localcode_ltree",),
    "objectid": ("fid",),
}
HEADINGS = {
    "crossing_type": "crossing_type_code",
    "crossing_subtype": "crossing_subtype_code",
    "species": "species_code",
    "date": "observation_date",
    **dict.fromkeys(("lon", "long", "lng"), "longitude"),
    "lat": "latitude",
    "zone": "utm_zone",
    "easting": "utm_easting",
    "northing": "utm_northing",
}
LON_LAT = ("longitude", "latitude")
UTM = ("utm_zone", "utm_easting", "utm_northing")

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


def has_coordinates(columns: Collection[str]) -> bool:
    return set(LON_LAT) <= set(columns) or set(UTM[1:]) <= set(columns)


def missing_columns(kind: Kind, columns: Collection[str]) -> list[str]:
    can_snap = kind.is_fix and "distance_to_stream" in kind.columns and has_coordinates(columns)
    return [
        name for name in kind.required if name not in columns and not (can_snap and name in POSITION.split())
    ]


def sheet_kind(named: Kind | None, columns: Collection[str]) -> Kind | None:
    if named:
        return CREW_OBSERVATIONS if named is OBSERVATIONS and "observation_key" not in columns else named
    fits = {}
    for kind in KINDS.values():
        found = [name for name in kind.columns if name in columns]
        # Many a sheet has an id column; that alone must not make it a list of exclusions.
        if not missing_columns(kind, columns) and (len(kind.required) > 1 or len(found) == len(columns)):
            fits[kind.name] = found
    return _best(fits)


def layer_kind(layer: Layer) -> Kind | None:
    fits = {kind.name: list(field_map(kind, layer)) for kind in KINDS.values() if not kind.is_fix}
    # A map layer or a wide table that happens to have a lookup table's two columns is not that table.
    fits = {
        name: found
        for name, found in fits.items()
        if ("geom" in found if layer.geometry else len(found) == len(layer.fields))
    }
    whole = {name: found for name, found in fits.items() if not missing_columns(KINDS[name], found)}
    # Streams that lack a column or two should be told so, instead of going unrecognised.
    if len(missing_columns(STREAMS, fits.get(STREAMS.name, []))) <= 3:
        is_model_output = "segmented_stream_id" in map(column_name, layer.fields)
        return None if is_model_output else STREAMS
    lakes = WATERBODY_POLYGONS["L"]
    if "waterbody_type" in whole.get(lakes.name, []):
        types = _sample(layer)[field_map(lakes, layer)["waterbody_type"]]
        return WATERBODY_POLYGONS.get(types.pop()) if len(types) == 1 else None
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
