-- The visits that are at a mapped dam or weir, or at an imported barrier, of their kind.
SELECT DISTINCT visit_id
FROM {user_assessments} v
JOIN {dams} d ON ST_DWithin(ST_Transform(d.geom, {srid}), v.geom, %(same_crossing_m)s)
WHERE visit_id = ANY (%(new)s::bigint[])
    AND coalesce(v.crossing_subtype_code = 'WEIR', false) <> coalesce(d.dam_use = ANY (%(road_kinds)s), false)
