"""What the map says of each crossing."""

from collections import defaultdict
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
from psycopg import sql

from fishway.config.bundle import BUILT_SOURCES
from fishway.field.sizing import Repair
from fishway.plan.facts import Facts
from fishway.publish.export.crossing_habitat import CrossingHabitat
from fishway.publish.export.map_files import Record, known
from fishway.publish.export.selection import Snapshot
from fishway.sources.field_records import deciding_visits
from fishway.table import Column, objects

_BATCH_ROWS = 25_000
_IN_LISTS = ("source", "status", "stream", "name", "road", "road_class", "point", "cost")


def crossing_records(
    snapshot: Snapshot, habitat: CrossingHabitat, facts: Facts
) -> Iterator[tuple[str, Record]]:
    """The groups' crossings and the barriers below them, by id and in that order."""
    species = snapshot.mapped_species
    statement = snapshot.query(
        "map_crossings",
        codes=sql.SQL(", ").join(sql.Identifier(f"mapping_code_{x}") for x in species),
        access=sql.SQL(", ").join(sql.Identifier("c", f"access_{x}") for x in species),
        also=sql.Literal(sorted(habitat.area.start_points.barriers.id.tolist())),
        built_sources=sql.Literal(list(BUILT_SOURCES)),
    )
    leaking = _leaking_above(habitat, facts)
    for rows in snapshot.batches(statement, _BATCH_ROWS):
        ids = [row[0] for row in rows]
        described = facts.of(ids)
        points = snapshot.degrees.unwrapped(described.longitude, described.latitude).round(5).tolist()
        opened = {id_: box for id_, box, *_ in rows if box}
        opened = dict(zip(opened, snapshot.degrees.boxes(list(opened.values())), strict=True))
        passes, notes = _shares_passing(habitat, facts, described.id), _field_notes(snapshot, ids)
        for (id_, _, comment, access), crossing, point in zip(rows, described.rows(), points, strict=True):
            below = _listed(crossing.barriers_below_ids)
            record = _described(crossing) | known(
                comment=comment,
                below=below,
                opens_bounds=opened.get(id_),
                fragments=habitat.fragments_off_the_way(id_, below),
                passes=passes.get(id_),
                leaking_above=leaking.get(id_),
                **notes.get(id_, {}),
            )
            record["point"] = point
            record["closed_to"] = [x for x, code in zip(species, access, strict=True) if code == 0]
            record["km"] = habitat.km_by_subject(id_)
            yield id_, record


def in_brief(id_: str, record: Record) -> Record:
    """As much of a crossing's record as a row of a list needs."""
    return {"id": id_} | {key: record[key] for key in _IN_LISTS if key in record}


def _described(crossing: SimpleNamespace) -> Record:
    span_m = None if np.isnan(crossing.span_m) else crossing.span_m
    return known(
        group=crossing.watershed_group_code,
        source=crossing.crossing_source,
        status=crossing.barrier_status,
        pscis_status=crossing.pscis_status,
        feature=crossing.crossing_feature_type,
        structure=crossing.crossing_subtype_code,
        stream=crossing.stream_name,
        name=crossing.structure_name,
        road=crossing.road_name,
        road_class=crossing.road_class,
        surface=crossing.road_surface,
        tenure=crossing.road_tenure,
        pscis_id=_whole(crossing.stream_crossing_id),
        modelled_id=_whole(crossing.modelled_crossing_id),
        reference=crossing.reference,
        other_ids=_listed(crossing.other_ids),
        width_m=crossing.channel_width_m,
        assessed=crossing.assessment_date,
        score=crossing.score,
        habitat_value=crossing.habitat_value,
        fix=crossing.fix and str(Repair(crossing.fix, span_m)),
        cost=crossing.cost,
        cost_source=crossing.cost_source,
        tracking=crossing.tracking,
        lacks_groups=_listed(crossing.totals_missing_groups),
    )


def _listed(text: str | None) -> list[str]:
    return text.split(";") if text else []


def _whole(number: float) -> str | None:
    return None if np.isnan(number) else str(int(number))


def _shares_passing(habitat: CrossingHabitat, facts: Facts, ids: Column) -> dict[str, dict[str, float]]:
    """For each barrier that some fish are known to pass, their share for each subject."""
    shares = facts.passabilities(ids)[0]
    columns = {x: [facts.area.species.index(code) for code in codes] for x, codes in habitat.members.items()}
    return {
        ids[row]: {x: float(shares[row, places].mean()) for x, places in columns.items()}
        for row in np.flatnonzero(shares.any(axis=1))
    }


def _leaking_above(habitat: CrossingHabitat, facts: Facts) -> dict[str, list[str]]:
    """For each barrier, the next ones above that some fish pass: its repair opens a share of their habitat too."""
    leaking = _shares_passing(habitat, facts, objects(habitat.gains.ids.tolist()))
    above = defaultdict(set)
    for nearest, fragments in habitat.fragments.items():
        for below in fragments if leaking else ():
            for upper, lower in zip((nearest, *below), below, strict=False):
                if upper in leaking:
                    above[lower].add(upper)
    return {id_: sorted(ids) for id_, ids in above.items()}


def _field_notes(snapshot: Snapshot, ids: list[str]) -> dict[str, Record]:
    if not snapshot.season.field_notes:
        return {}
    visits = deciding_visits(snapshot.conn, snapshot.cfg.schema, ids, with_notes=True)
    return {
        id_: {"crew": visit["crew_members"], "crew_comment": visit["assessment_comment"]}
        for id_, visit in visits.items()
    }
