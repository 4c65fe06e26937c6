CREATE TABLE bcfishpass.user_barrier_points (
    barrier_source text,
    barrier_id text,
    barrier_name text,
    blocks_species text[],
    effect text,
    blue_line_key integer,
    downstream_route_measure double precision,
    watershed_group_code text,
    reviewer_name text,
    review_date date,
    source text,
    notes text,
    distance_to_stream double precision
)
