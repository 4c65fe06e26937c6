import os
import secrets
import signal

import psutil
import pytest

from dispatching import Gate, dispatcher, finished, is_gone, stored_rows, until
from fishway import db
from fishway.config import load_config
from fishway.embedded import postgres
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources


@pytest.fixture(scope="module")
def clean_rows(modelled_url):
    return stored_rows(modelled_url)


@pytest.fixture
def url(new_database, loaded_url):
    return new_database(copy_of=loaded_url)


def workers_of(process):
    return [child for child in process.children() if "--multiprocessing-fork" in child.cmdline()]


def resume(url):
    return {result.model for result in dispatch(url, load_config(), ["all"], jobs=1)}


def test_two_dispatches_at_once_both_finish_with_the_rows_of_one(url, clean_rows):
    with (
        Gate(url) as gate,
        dispatcher("--jobs=2", DATABASE_URL=url) as first,
        dispatcher("--jobs=1", DATABASE_URL=url) as second,
    ):
        # Both want the largest group first, so one waits for the other's lock on it.
        gate.catch(1, first, second)
        until(lambda: gate.others("wait_event = 'advisory'"))
        gate.open()
        assert [finished(process)[0] for process in (first, second)] == [0, 0]
        statistics = "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()"
        until(lambda: not gate.others())
        assert db.value(gate.watcher, statistics) == 0
    assert stored_rows(url) == clean_rows


def test_a_killed_dispatcher_takes_its_workers_with_it_and_a_killed_workers_group_is_run_again(
    url, clean_rows
):
    with Gate(url) as gate, dispatcher("--jobs=2", DATABASE_URL=url) as process:
        gate.catch(2, process)
        children = process.children()
        process.kill()
        until(lambda: all(map(is_gone, children)) and not gate.others())
    assert stored_rows(url)["streams"] == []

    with Gate(url) as gate, dispatcher("--jobs=2", DATABASE_URL=url) as process:
        gate.catch(2, process)
        workers_of(process)[0].kill()
        gate.open()
        status, summary, _ = finished(process)
    assert (status, {group["model"] for group in summary}) == (0, {"ran"})
    assert stored_rows(url) == clean_rows


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_leaves_no_worker_query_or_lock_and_keeps_the_earlier_rows(
    new_database, modelled_url, clean_rows, jobs
):
    url = new_database(copy_of=modelled_url)
    with Gate(url) as gate, dispatcher("--force", f"--jobs={jobs}", DATABASE_URL=url) as process:
        gate.catch(jobs, process)
        workers = workers_of(process)
        assert len(workers) == (jobs if jobs > 1 else 0)
        os.killpg(process.pid, signal.SIGINT)
        assert finished(process)[0] == 130
        assert all(map(is_gone, workers))
        # The gate is still shut, so nothing has ended merely by finishing.
        assert not gate.others("state = 'active'")
        until(lambda: not gate.others())
    assert stored_rows(url) == clean_rows


@pytest.fixture
def own_server(monkeypatch):
    monkeypatch.setenv("FISHWAY_SERVER", f"crash-{secrets.token_hex(6)}")
    yield postgres.Server.of_this_checkout()
    postgres.destroy()


def test_after_postgres_is_killed_the_next_run_starts_it_and_finishes(basin, clean_rows, own_server):
    with db.connect(postgres.url()) as conn:
        load_sources(conn, [basin.folder])
        conn.execute("CHECKPOINT")  # so that recovery replays only the dispatch
    with Gate(postgres.url()) as gate, dispatcher("--jobs=2") as process:
        gate.catch(2, process)
        server = psutil.Process(int((own_server.data / "postmaster.pid").read_text().split()[0]))
        server.suspend()
        for victim in [*server.children(), server]:
            victim.kill()
        status, summary, _ = finished(process)
    assert status == 1
    assert all(group["model"] == "failed" for group in summary)
    assert resume(postgres.url()) == {"ran"}
    assert stored_rows(postgres.url()) == clean_rows
