"""A database that the last release wrote opens, loses no row, and comes to what a new one would."""

import os
import subprocess

from psycopg import sql

import released
from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin
from support import ROOT

OWN_BARRIERS = """SELECT barrier_source, barrier_id, array_to_string(blocks_species, ';'), blue_line_key,
    downstream_route_measure FROM fresh.barriers WHERE barrier_source = 'TEMPERATURE' ORDER BY barrier_id"""


def source_rows(conn, tables):
    read = sql.SQL("SELECT to_jsonb(t)::text FROM {} t ORDER BY 1")
    return {table: conn.execute(read.format(sql.Identifier(*table))).fetchall() for table in tables}


def load_afresh(conn, folder, own_barriers, cabd_points):
    """What the released database holds, from files."""
    basin = write_basin(folder / "basin", **released.BASIN)
    fixes = basin.folder / "overrides" / "user_modelled_crossing_fixes.csv"
    header, *rows = fixes.read_text().splitlines(keepends=True)
    fixes.write_text(header + "".join(row for row in rows if "SYAC" in row))
    load_sources(conn, [basin.folder])
    points = ["barrier_source,barrier_id,blocks_species,blue_line_key,downstream_route_measure"]
    points += [",".join(map(str, row)) for row in own_barriers]
    for name, text in (released.USER_FILES | {"own/user_barrier_points.csv": "\n".join(points)}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
        load_sources(conn, [folder / name])
    conn.execute(released.TYPED_ROW)
    # The old bundle did not name the source, so its rows stopped nothing.
    conn.execute("UPDATE bcfishpass.user_barrier_points SET effect = 'ignored'")
    # CABD is served in degrees, which had moved its points by a hair.
    for table, points in cabd_points.items():
        conn.cursor().executemany(f"UPDATE cabd.{table} SET geom = %s WHERE cabd_id = %s", points)


def test_make_dispatch_keeps_every_row_and_gives_the_results_of_a_new_database(new_database, tmp_path):
    old_url, new_url = new_database(released.released_url()), new_database()
    with db.connect(old_url) as old:
        tables = [(table.schema, table.name) for table in SOURCE_TABLES.values()]
        tables = [
            table for table in [*tables, ("bcfishpass", "user_observations")] if db.table_exists(old, *table)
        ]
        sources, own_barriers = source_rows(old, tables), old.execute(OWN_BARRIERS).fetchall()
        cabd_points = {
            table: old.execute(f"SELECT geom, cabd_id FROM cabd.{table}").fetchall()
            for table in ("dams", "waterfalls")
        }
        assert [row[1] for row in own_barriers] == list(released.OWN_BARRIERS)

        command = ["make", "dispatch", "WSGS=all", "JOBS=1"]
        environment = os.environ | {"DATABASE_URL": old_url, "MAKEFLAGS": ""}
        result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

        assert source_rows(old, tables) == sources
        assert [row[3:] for row in old.execute(OWN_BARRIERS)] == [row[3:] for row in own_barriers]
        assert {state.state for state in wsg_states(old, load_config()).values()} == {"current"}

    with db.connect(new_url) as new:
        load_afresh(new, tmp_path, own_barriers, cabd_points)
    dispatch(new_url, load_config(), ["all"], jobs=1)
    assert stored_rows(old_url) == stored_rows(new_url)
