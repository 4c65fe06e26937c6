"""A log of where each write to a loaded source table was, so that only the groups there are looked at again."""

from typing import Any

from psycopg import sql

from fishway import db
from fishway.source_tables import SOURCE_TABLES

# What can say where a row is: the name that the log gives it, and its value.
_GROUP = "watershed_group_code AS wsg"
_LINE = "blue_line_key AS line"
_FEATURE = "linear_feature_id AS feature"
_CROSSING = "modelled_crossing_id AS crossing"
_PSCIS = "stream_crossing_id AS pscis"
_CABD = "cabd_id AS cabd"
_BOX = "{postgis}.ST_Envelope(geom)::text AS box"

# A write to any other table counts as a change everywhere. sql/pipeline/touched_groups.sql finds the groups.
_PLACES = {
    "fwa_stream_networks_sp": (_GROUP, _LINE, _FEATURE, _BOX),
    "fwa_stream_networks_channel_width": (_FEATURE,),
    "fwa_stream_networks_discharge": (_FEATURE,),
    "fwa_streams_watersheds_lut": (_FEATURE,),
    "fwa_stream_networks_order_max": (_LINE,),
    "fwa_stream_networks_order_parent": (_LINE,),
    "observations": (_GROUP,),
    "observation_exclusions": ("observation_key AS observation",),
    "modelled_stream_crossings": (_GROUP, _CROSSING, _FEATURE, _BOX),
    "user_modelled_crossing_fixes": (_CROSSING,),
    "pscis_assessment_svw": (_PSCIS, _BOX),
    "pscis_habitat_confirmation_svw": (_PSCIS, _BOX),
    "pscis_design_proposal_svw": (_PSCIS, _BOX),
    "pscis_remediation_svw": (_PSCIS, _BOX),
    "pscis_modelledcrossings_streams_xref": (_PSCIS, _CROSSING, _FEATURE),
    "user_assessments": (_PSCIS, _BOX, "site_number AS site", "crew_reference AS reference"),
    "user_pscis_barrier_status": (_PSCIS,),
    "dams": (_CABD, _BOX),
    "waterfalls": (_CABD, _BOX),
    "cabd_blkey_xref": (_CABD, _LINE),
    "cabd_exclusions": (_CABD,),
    "cabd_passability_status_updates": (_CABD,),
    "cabd_additions": (_LINE,),
    "user_barriers_definite": (_LINE,),
    "user_barriers_definite_control": (_LINE,),
    "user_crossings_misc": (_LINE,),
    "user_habitat_classification": (_LINE,),
}
# Past this many, finding the groups would cost more than it could save.
_MOST_PLACES = 20_000

Place = dict[str, Any]


def watch_loaded_tables(conn: db.Connection) -> None:
    """Start logging the loader's tables that are not logged yet. A load calls this last, in its transaction."""
    unlogged = conn.execute(db.query("store/unlogged_sources"), [list(_PLACES)]).fetchall()
    if not unlogged:
        return
    if not db.table_exists(conn, "fishway", "source_changes"):
        conn.execute(db.query("store/source_changes"))
    postgis = db.value(
        conn, "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'postgis'"
    )
    for schema, name in unlogged:
        place = sql.Literal(", ".join(_PLACES[name]).format(postgis=postgis))
        conn.execute(db.query("store/watch_source", table=sql.Identifier(schema, name), place=place))


def places_changed_since(conn: db.Connection, name: str, version: str) -> list[Place] | None:
    """Where the source table `name` has been written since it had `version`, or None if that could be anywhere."""
    if name not in _PLACES or not db.may_read(conn, "fishway", "source_changes"):
        return None
    wanted = {"table": SOURCE_TABLES[name].qualified, "version": version}
    places: list[Place] = []
    changes = 0
    for (its_places,) in conn.execute(db.query("store/changes_since"), wanted):
        if its_places is None or len(places) > _MOST_PLACES:
            return None
        places += its_places
        changes += 1
    return places if changes else None
