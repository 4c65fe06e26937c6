"""A group's rows do not depend on what else was run, in what order, by how many jobs, or on row order."""

import random

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.load import load_sources
from support import reference_data


def test_one_group_at_a_time_in_any_order_gives_the_rows_of_one_run(
    basin, new_database, loaded_url, modelled_url
):
    for order in (basin.groups, random.Random(3).sample(basin.groups, len(basin.groups))):
        url = new_database(loaded_url)
        for wsg in order:
            dispatch(url, load_config(), [wsg])
        assert stored_rows(url) == stored_rows(modelled_url)


def test_shuffled_source_rows_and_three_jobs_give_the_same_rows(new_database, loaded_url, modelled_url):
    url = new_database(loaded_url)
    with db.connect(url) as conn:
        conn.execute("SELECT setseed(0.5)")
        for table in SOURCE_TABLES.values():
            if db.table_exists(conn, table.schema, table.name):
                conn.execute(
                    f"CREATE TEMP TABLE shuffled AS SELECT * FROM {table.qualified} ORDER BY random();"
                    f"TRUNCATE {table.qualified}; INSERT INTO {table.qualified} TABLE shuffled; DROP TABLE shuffled"
                )
    dispatch(url, load_config(), ["all"], jobs=3)
    assert stored_rows(url) == stored_rows(modelled_url)


def test_the_upper_group_alone_on_an_empty_schema_is_behind_both_dams(database_url, conn):
    load_sources(conn, [reference_data("cascade", "inputs")])
    dispatch(database_url, load_config(schema="alone"), ["UPPR"], jobs=1)
    dispatch(database_url, load_config(), ["all"], jobs=1)
    alone = conn.execute("SELECT s::text FROM alone.streams_vw s ORDER BY 1").fetchall()
    assert (
        alone
        == conn.execute(
            "SELECT s::text FROM fresh.streams_vw s WHERE watershed_group_code = 'UPPR' ORDER BY 1"
        ).fetchall()
    )
    assert any(";DAM" in row for (row,) in alone)
