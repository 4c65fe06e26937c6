-- What a group's inputs read of the tables that can be derived again for some groups alone.
UPDATE {schema}.wsg_survey SET own_observations = (
    SELECT sum(hashtextextended(hash_record_extended(o, 0)::text, 0)) FROM {schema}.leading_observations o
    WHERE o.watershed_group_code = wsg_survey.watershed_group_code
)
WHERE watershed_group_code = ANY ({observed}::text[]);

UPDATE {schema}.wsg_survey SET digests = digests || jsonb_build_object('wsg_lines', (
    SELECT sum(hashtextextended(hash_record_extended(l, 0)::text, 0))::text FROM {schema}.wsg_lines l
    WHERE l.watershed_group_code = wsg_survey.watershed_group_code
))
WHERE watershed_group_code = ANY ({surveyed}::text[]);

UPDATE {schema}.wsg_survey s SET digests = digests || jsonb_build_object(
    'leading_observations', (
        SELECT concat(sum(above.own_observations), '.') FROM {schema}.wsg_survey above
        WHERE s.watershed_group_code = ANY (above.groups_below)
    ),
    'wsg_network', concat(hashtextextended(n.root_codes::text, 0), ' ', (
        SELECT sum(hashtextextended(other.watershed_group_code || other.extent::text, 0)) FROM {schema}.wsg_network other
        WHERE other.extent && ST_Expand(n.extent, {reach_m})
    ))
)
FROM {schema}.wsg_network n WHERE n.watershed_group_code = s.watershed_group_code;
