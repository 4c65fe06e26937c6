import psycopg
import pytest

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline import phases
from fishway.pipeline.adapter import project_barriers
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from support import run_script

CFG = load_config()


@pytest.fixture
def url(new_database, modelled_url):
    return new_database(modelled_url)


@pytest.fixture
def conn(url):
    with db.connect(url) as connection:
        yield connection


def run(conn, wsg, first, last):
    names = list(PHASES)
    for name in names[names.index(first) : names.index(last) + 1]:
        phases.BY_NAME[name](conn, wsg, CFG, "fresh")


def test_phase_by_phase_gives_the_rows_of_a_normal_run(basin, new_database, loaded_url, modelled_url):
    url = new_database(loaded_url)
    with db.connect(url) as conn:
        for wsg in reversed(basin.groups):
            run(conn, wsg, "setup", "persist")
        assert all(state.is_current for state in wsg_states(conn, CFG).values())
        assert db.value(conn, f"SELECT count(*) FROM working_{basin.dam_group}.barriers_dams") > 0
    assert stored_rows(url) == stored_rows(modelled_url)


def test_a_half_built_working_schema_is_never_persisted(basin, url, conn):
    wsg, before = basin.headwater, stored_rows(url)
    early = run_script("wsg_pipeline_run.py", "--wsg", wsg, "--phase", "crossings", DATABASE_URL=url)
    assert (early.returncode, "needs setup, load, prepare first" in early.stderr) == (2, True)

    run(conn, wsg, "setup", "mapping_code")
    with pytest.raises(UsageError, match="another bundle"):
        phases.persist(conn, wsg, load_config("default"))
    conn.execute(f"ALTER TABLE working_{wsg}.streams_mapping_code DROP mapping_code_co")
    with pytest.raises(UsageError, match="has no column mapping_code_co"):
        phases.persist(conn, wsg, CFG, "fresh")
    phases.mapping_code(conn, wsg, CFG, "fresh")
    conn.execute(f"DELETE FROM working_{wsg}.streams_mapping_code WHERE fid > 5")
    with pytest.raises(UsageError, match="one row for each row"):
        phases.persist(conn, wsg, CFG, "fresh")
    conn.execute(f"DELETE FROM working_{wsg}.streams WHERE fid > 5")
    with pytest.raises(UsageError, match="edited after phase access read it"):
        phases.persist(conn, wsg, CFG, "fresh")
    phases.break_streams(conn, wsg, CFG, "fresh")
    with pytest.raises(UsageError, match="needs access, classify, connect, mapping_code first"):
        phases.persist(conn, wsg, CFG, "fresh")
    assert stored_rows(url) == before


def test_an_analyst_edit_is_persisted_and_lasts_until_the_next_dispatch(basin, url, conn):
    wsg, before = basin.groups[0], stored_rows(url)
    closed = "SELECT count(*) FROM fresh.streams_vw WHERE access_co = 0 AND watershed_group_code = %s"
    assert db.value(conn, closed, [wsg]) > 0
    run(conn, wsg, "setup", "barriers_unify")
    with pytest.raises(psycopg.errors.NotNullViolation):
        conn.execute(f"UPDATE working_{wsg}.barriers SET blocks_species = NULL")
    conn.execute(f"UPDATE working_{wsg}.barriers SET blocks_species = '{{}}'")
    run(conn, wsg, "break", "persist")
    assert db.value(conn, closed, [wsg]) == 0
    assert "hand-edited" in wsg_states(conn, CFG)[wsg].reason
    dispatch(url, CFG, ["all"], jobs=1)
    assert stored_rows(url) == before


def test_access_from_bcfishpass_shaped_tables_is_the_same(basin, conn):
    wsg = basin.headwater
    access = f"SELECT * FROM working_{wsg}.streams_access ORDER BY fid"
    run(conn, wsg, "setup", "access")
    expected = conn.execute(access).fetchall()
    project_barriers(conn, CFG, into="shaped")
    phases.access(conn, wsg, CFG, "fresh", barriers_from="shaped")
    assert conn.execute(access).fetchall() == expected

    conn.execute("TRUNCATE shaped.barriers_anthropogenic")
    phases.access(conn, wsg, CFG, "fresh", barriers_from="shaped")
    assert conn.execute(access).fetchall() != expected


def test_shaped_tables_keep_a_barrier_that_stops_part_of_an_access_model(basin, conn, tmp_path):
    (tmp_path / "config.yaml").write_text("extends: bcfishpass\nbarrier_sources: {TEMPERATURE: closes}\n")
    cfg, wsg = load_config(str(tmp_path), "fresh"), basin.groups[0]
    conn.execute(
        """INSERT INTO fresh.barriers (barrier_id, barrier_source, blocks_species, blue_line_key,
            downstream_route_measure, wscode_ltree, localcode_ltree, watershed_group_code)
        SELECT 'TEMPERATURE:1', 'TEMPERATURE', '{co}', blue_line_key, downstream_route_measure,
            wscode, localcode, watershed_group_code
        FROM fresh.streams_vw WHERE watershed_group_code = %s AND access_co > 0
        ORDER BY stream_order DESC, segmented_stream_id LIMIT 1""",
        [wsg],
    )
    phases.setup(conn, wsg, cfg, replace=True)
    for name in list(PHASES)[1:]:
        phases.BY_NAME[name](conn, wsg, cfg)
    access = f"SELECT * FROM working_{wsg}.streams_access ORDER BY fid"
    assert db.value(conn, f"SELECT bool_or(access_co = 0 AND access_ch > 0) FROM ({access}) a")
    expected = conn.execute(access).fetchall()
    project_barriers(conn, cfg, into="shaped")
    phases.access(conn, wsg, cfg, barriers_from="shaped")
    assert conn.execute(access).fetchall() == expected


def test_a_grouping_has_the_lowest_barriers_of_any_of_its_species(url, conn):
    projection = run_script(
        "barriers_project.py",
        "--grouping",
        "BT,co",
        "--grouping=coho=co",
        "--grouping=trout=bt",
        DATABASE_URL=url,
    )
    assert projection.returncode == 0, projection.stderr
    mixed, coho = (
        conn.execute(f"SELECT * FROM fresh.barriers_{name} ORDER BY 1").fetchall()
        for name in ("bt_co", "coho")
    )
    # Whatever stops bull trout here stops coho too, so the two together are stopped where coho are.
    assert mixed == coho != []
    assert coho != conn.execute("SELECT * FROM fresh.barriers_trout ORDER BY 1").fetchall()

    conn.execute("CREATE TABLE fresh.barriers_bt (theirs int)")
    with pytest.raises(UsageError, match="was not made by Fishway"):
        project_barriers(conn, CFG)
