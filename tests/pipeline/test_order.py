"""A group's rows do not depend on what else was run, in what order, by how many jobs, or on row order."""

import random

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.source_tables import SOURCE_TABLES


def test_one_group_at_a_time_in_any_order_gives_the_rows_of_one_run(
    basin, new_database, loaded_url, modelled_url
):
    for order in (basin.groups, random.Random(3).sample(basin.groups, len(basin.groups))):
        url = new_database(loaded_url)
        for wsg in order:
            dispatch(url, load_config(), [wsg], jobs=1)
        assert stored_rows(url) == stored_rows(modelled_url)


def test_shuffled_source_rows_and_two_jobs_give_the_same_rows(new_database, loaded_url, modelled_url):
    url = new_database(loaded_url)
    with db.connect(url) as conn:
        conn.execute("SELECT setseed(0.5)")
        for table in SOURCE_TABLES.values():
            if db.table_exists(conn, table.schema, table.name):
                conn.execute(
                    f"CREATE TEMP TABLE shuffled AS SELECT * FROM {table.qualified} ORDER BY random();"
                    f"TRUNCATE {table.qualified}; INSERT INTO {table.qualified} TABLE shuffled; DROP TABLE shuffled"
                )
    dispatch(url, load_config(), ["all"], jobs=2)
    assert stored_rows(url) == stored_rows(modelled_url)


def test_the_upper_group_alone_on_an_empty_schema_is_behind_both_dams(new_database, reference_url):
    url = new_database(reference_url("cascade"))
    dispatch(url, load_config(schema="alone"), ["UPPR"], jobs=1)
    dispatch(url, load_config(), ["all"], jobs=1)
    rows = "SELECT s::text FROM {}.streams_vw s WHERE watershed_group_code = 'UPPR' ORDER BY 1"
    with db.connect(url) as conn:
        alone, among_the_rest = (
            conn.execute(rows.format(schema)).fetchall() for schema in ("alone", "fresh")
        )
    assert alone == among_the_rest
    assert any(";DAM" in row for (row,) in alone)
