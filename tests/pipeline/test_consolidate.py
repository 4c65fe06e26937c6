import pytest

from dispatching import stored_rows
from fishway import db
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.pipeline.consolidate import consolidate
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.state import wsg_states
from support import run_script, scratch_database


def execute(url, statement):
    with db.connect(url) as conn:
        assert conn.execute(statement).rowcount


def test_slices_from_two_hosts_merge_into_the_rows_of_one_run(basin, new_database, loaded_url, modelled_url):
    cfg, home, away = load_config(), new_database(copy_of=loaded_url), new_database(copy_of=loaded_url)
    upper = basin.groups[1:]
    dispatch(home, cfg, [basin.dam_group], jobs=1)
    dispatch(away, cfg, upper, jobs=1)
    assert stored_rows(home)["crossings_totals"][0] != stored_rows(modelled_url)["crossings_totals"][0]

    result = run_script("schema_consolidate.py", f"--from={away}", DATABASE_URL=home)

    assert result.returncode == 0, result.stderr
    assert [line.split()[:2] for line in result.stdout.splitlines()[2:]] == [[wsg, "copied"] for wsg in upper]
    assert stored_rows(home) == stored_rows(modelled_url)
    with db.connect(home) as conn:
        assert {state.state for state in wsg_states(conn, cfg).values()} == {"current"}
    assert {group.model for group in consolidate(home, away, cfg)} == {"already here"}


def test_one_named_group_brings_the_barriers_below_it_and_replaces_damaged_rows(
    basin, new_database, loaded_url, modelled_url
):
    cfg, home = load_config(), new_database(copy_of=loaded_url)
    for _ in range(2):
        (merged,) = consolidate(home, modelled_url, cfg, [basin.headwater.lower()])
        assert (merged.wsg, merged.model) == (basin.headwater, "copied")
        with db.connect(home) as conn:
            states = wsg_states(conn, cfg)
        assert [wsg for wsg, state in states.items() if state.is_current] == [basin.headwater]
        execute(home, "DELETE FROM fresh.streams WHERE stream_order = 1")


@pytest.fixture(scope="module")
def empty_home(loaded_url):
    with scratch_database(loaded_url) as url:
        yield url


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE fresh.schema_version SET version = 99", "schema version is 99"),
        ('UPDATE fresh.wsg_state SET inputs = inputs || \'{"model_version": "0"}\'', "model version 0"),
        ("DELETE FROM fresh.streams WHERE stream_order = 2", r"rows in streams, but \d+ were written"),
        ("DELETE FROM fresh.wsg_state WHERE stage = 'barriers'", "were never built there"),
        ('UPDATE fresh.wsg_state SET inputs = inputs || \'{"bundle": "0"}\'', r"bundle standard \(0\)"),
        ("UPDATE fresh.segment_outcomes SET access_bt = 0", "edited by hand there"),
        ("DELETE FROM fresh.wsg_state", "no modelled group"),
    ],
)
def test_a_faulty_host_is_refused(new_database, modelled_url, empty_home, change, message):
    away = new_database(copy_of=modelled_url)
    execute(away, change)
    with pytest.raises(UsageError, match=f"(?s){message}.*Nothing was merged"):
        consolidate(empty_home, away, load_config())


def test_another_bundle_is_refused(new_database, loaded_url, modelled_url):
    with pytest.raises(UsageError, match=r"belongs to bundle standard, not default"):
        consolidate(new_database(copy_of=loaded_url), modelled_url, load_config("default", "fresh"))


def test_other_sources_are_named_and_not_even_the_barriers_are_merged(new_database, loaded_url, modelled_url):
    home = new_database(copy_of=loaded_url)
    execute(home, "UPDATE whse_basemapping.fwa_stream_networks_channel_width SET channel_width = 9")
    with pytest.raises(UsageError, match="other sources than this database has: channel widths"):
        consolidate(home, modelled_url, load_config())
    assert not any(stored_rows(home).values())
