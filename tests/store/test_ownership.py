"""A schema belongs to one bundle, a user's barriers belong to no schema, and the last release's schema opens."""

import pytest

import released
from dispatching import stored_rows
from fishway import db, waits
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.adapter import project_barriers
from fishway.pipeline.consolidate import consolidate
from fishway.pipeline.dispatch import dispatch, plan
from fishway.pipeline.state import wsg_states
from fishway.sources.load import load_sources
from fishway.store import output_schema
from support import reference_case

STANDARD = load_config()


def bundle(folder, text=""):
    folder.mkdir()
    (folder / "config.yaml").write_text(f"extends: standard\n{text}")
    return load_config(str(folder))


def run(url, cfg, wsgs=("all",), **options):
    results = dispatch(url, cfg, wsgs, jobs=1, **options)
    assert "failed" not in {result.model for result in results}, results
    return results


def everything(conn):
    """Every table of the database, with a digest of its rows and of the transactions that wrote them."""
    tables = conn.execute(
        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r'"
        " AND relnamespace::regnamespace::text NOT IN ('public', 'pg_catalog', 'information_schema')"
    )
    digest = "SELECT sum(hashtext(t::text || xmin)) FROM {} t"
    return {table: db.value(conn, digest.format(table)) for (table,) in tables.fetchall()}


@pytest.fixture
def database_url(new_database):
    return new_database(released.released_url())


def test_the_last_release_s_schema_is_stale_until_the_first_bundle_dispatched_takes_it(database_url, conn):
    before = everything(conn)
    assert {state.reason for state in wsg_states(conn, STANDARD).values()} == {"an earlier release built it"}
    assert {result.model for result in plan(conn, STANDARD, ["all"])} == {"would run"}
    with pytest.raises(UsageError, match=r"written by an earlier release\. Run `make dispatch"):
        project_barriers(conn, STANDARD)
    assert everything(conn) == before

    segments = "SELECT count(*) FROM fresh.streams_vw WHERE watershed_group_code = 'SYAC'"
    kept = db.value(conn, segments)
    run(database_url, STANDARD, ["SYAA"])
    states = list(wsg_states(conn, STANDARD).values())
    assert [state.state for state in states] == ["current", "stale", "stale"]
    assert {state.reason for state in states[1:]} == {"the model version changed"}
    assert db.value(conn, segments) == kept > 0
    other = load_config("bcfishpass")
    for use in (
        lambda: wsg_states(conn, other),
        lambda: plan(conn, other, ["all"]),
        lambda: run(database_url, other, force=True),
        lambda: project_barriers(conn, other),
        lambda: consolidate(database_url, database_url, other),
    ):
        with pytest.raises(
            UsageError, match=r"fresh belongs to bundle standard, not to bcfishpass.*REPLACE=all"
        ):
            use()


def test_a_handover_leaves_nothing_of_the_other_bundle_and_dry_runs_change_nothing(
    database_url, conn, new_database
):
    other, alder = load_config("bcfishpass"), new_database(released.released_url())
    run(alder, other)
    run(database_url, STANDARD)
    project_barriers(conn, STANDARD)
    conn.execute("UPDATE whse_basemapping.fwa_stream_networks_sp SET gnis_name = gnis_name")
    before = everything(conn)
    assert {result.model for result in plan(conn, STANDARD, ["all"])} == {"cached"}
    assert {result.model for result in plan(conn, other, ["all"], replace=True)} == {"would run"}
    assert sum(project_barriers(conn, STANDARD, "shaped", dry_run=True).values()) > 0
    merged = consolidate(database_url, alder, other, replace=True, dry_run=True)
    assert {group.model for group in merged} == {"would copy"}
    with pytest.raises(UsageError, match="belongs to bundle bcfishpass"):
        consolidate(database_url, alder, load_config("default", "fresh"), replace=True)
    assert everything(conn) == before

    run(database_url, other, ["SYAA"], replace=True)
    assert {wsg for rows in stored_rows(database_url).values() for wsg, *_ in rows} == {"SYAA"}
    assert not db.table_exists(conn, "fresh", "barriers_falls")
    consolidate(database_url, alder, other)
    assert stored_rows(database_url) == stored_rows(alder)


def test_a_handover_names_the_reader_that_it_waits_for_and_gives_up(database_url, conn, monkeypatch):
    output_schema.ensure(conn, STANDARD)
    monkeypatch.setenv("LOCK_WAIT", "0.3")
    with conn.transaction():
        conn.execute("SELECT FROM fresh.streams_vw LIMIT 1")
        with pytest.raises(
            waits.LockWaitError, match=rf"process {conn.info.backend_pid} .*idle in transaction"
        ):
            run(database_url, load_config(str(reference_case("new_species_bundle")), "fresh"), replace=True)
    assert output_schema.recorded(conn, "fresh", "bundle") == "standard"


def closed_by_temperature(conn, name):
    rows = conn.execute(
        f"SELECT DISTINCT barriers_bt_dnstr FROM {name}.streams_vw WHERE barriers_bt_dnstr ~ 'TEMP'"
    )
    return {listed for (listed,) in rows}


def test_barriers_typed_into_a_schema_move_to_their_source_table_and_act_as_they_did(
    database_url, conn, tmp_path
):
    places = "SELECT barrier_id, blue_line_key, downstream_route_measure FROM {} WHERE barrier_id ~ 'TEMP' ORDER BY 1"
    typed = conn.execute(places.format("fresh.barriers")).fetchall()
    warm = bundle(tmp_path / "warm", "barrier_sources: {TEMPERATURE: closes}")
    run(database_url, warm)
    assert conn.execute(places.format("bcfishpass.user_barrier_points")).fetchall() == typed
    assert conn.execute(places.format(f"{warm.schema}.barriers")).fetchall() == typed
    stopped = f"SELECT barrier_id, blocks_species FROM {warm.schema}.barriers WHERE barrier_id ~ 'TEMP'"
    assert dict(conn.execute(stopped).fetchall()) == {
        key: sorted(codes) for key, codes in released.OWN_BARRIERS.items()
    }
    assert closed_by_temperature(conn, warm.schema) == {"TEMPERATURE:1"}
    conn.execute("DROP SCHEMA fresh CASCADE")
    run(database_url, STANDARD)
    assert closed_by_temperature(conn, "fresh") == set()

    # The loader takes the table over, and keeps the rows that were moved there.
    _, line, measure = typed[0]
    (tmp_path / "user_barrier_points.csv").write_text(
        "barrier_source,barrier_id,blocks_species,effect,blue_line_key,downstream_route_measure\n"
        f"drought,1,BT,,{line},{measure + 50}\n"
        f"weir,1,,labels,{line},{measure + 20}\nweir,1,,labels,{line},{measure + 30}\n"
    )
    load_sources(conn, [tmp_path / "user_barrier_points.csv"])
    assert db.value(conn, "SELECT count(*) FROM bcfishpass.user_barrier_points") == 5
    assert "barriers of your own sources changed" in str(wsg_states(conn, STANDARD))
    run(database_url, STANDARD)
    above = conn.execute(
        "SELECT access_bt, barriers_bt_dnstr, barriers_anthropogenic_dnstr FROM fresh.streams_vw"
        " WHERE blue_line_key = %s AND downstream_route_measure >= %s ORDER BY downstream_route_measure",
        [line, measure + 49],
    ).fetchone()
    assert above[:2] == (0, "DROUGHT:1") and "WEIR:1#2;WEIR:1#1" in above[2]
    assert all(state.is_current for state in wsg_states(conn, STANDARD).values())

    wet = bundle(tmp_path / "wet", "barrier_sources: {drought: ignored}")
    run(database_url, wet)
    assert not db.value(conn, f"SELECT bool_or(barriers_bt_dnstr ~* 'drought') FROM {wet.schema}.streams_vw")
