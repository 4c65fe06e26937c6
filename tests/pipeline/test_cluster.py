import json
import os
import shutil
import signal
import sys
from contextlib import ExitStack, contextmanager

import pytest
from distributed import Client
from psycopg.conninfo import conninfo_to_dict

from dispatching import Gate, dispatcher, finished, started, stored_rows, until
from fishway.config import load_config
from fishway.embedded.postgres import free_port
from fishway.errors import UsageError
from fishway.pipeline.dispatch import dispatch
from support import ROOT

# Dask's status pages listen on every interface unless they are told otherwise, even when switched off.
ON_LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


def dask(program, *options, **settings):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *ON_LOOPBACK, *options]
    return started(command, DASK_LOGGING__DISTRIBUTED="critical", **settings)


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    with dask("scheduler", "--port=0", f"--scheduler-file={file}"):
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"]


@contextmanager
def workers(scheduler, tmp_path, **settings_by_name):
    with ExitStack() as stack, Client(scheduler, set_as_default=False) as client:
        options = [scheduler, "--no-nanny", "--nthreads=1", f"--local-directory={tmp_path}"]
        processes = [
            stack.enter_context(dask("worker", *options, f"--name={name}", **settings))
            for name, settings in settings_by_name.items()
        ]
        until(lambda: len(client.nthreads()) == len(processes))
        yield processes
        stack.close()
        until(lambda: not client.nthreads())


def test_a_cluster_survives_ctrl_c_and_a_killed_worker_and_gives_the_rows_of_a_local_run(
    scheduler, tmp_path, new_database, loaded_url, modelled_url
):
    url = new_database(copy_of=loaded_url)
    options = [f"--scheduler={scheduler}", "--reference=schema:fresh"]
    # One worker has the database in its own settings; the other is told where it is, and has the password.
    password = conninfo_to_dict(url)["password"]
    with (
        workers(scheduler, tmp_path, alder={"DATABASE_URL": url}, birch={"PGPASSWORD": password}) as (
            alder,
            _,
        ),
        Gate(url) as gate,
    ):
        with dispatcher(f"--scheduler={scheduler}", DATABASE_URL=url) as process:
            gate.catch(2, process)
            os.killpg(process.pid, signal.SIGINT)
            assert finished(process)[0] == 130
            until(lambda: not gate.others())
        with dispatcher(*options, DATABASE_URL=url) as process:
            gate.catch(2, process)
            alder.kill()
            gate.open()
            status, summary, errors = finished(process)
    assert (status, {(group["model"], group["compare"]) for group in summary}) == (0, {("ran", "ran")}), (
        errors
    )
    assert stored_rows(url) == stored_rows(modelled_url)


def test_workers_with_other_code_or_another_database_are_refused_by_name(
    scheduler, tmp_path, new_database, loaded_url
):
    url, twin = new_database(copy_of=loaded_url), new_database(copy_of=loaded_url)
    for folder in ("lib", "sql", "data-raw"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / "lib/fishway/model/habitat.py").open("a") as source:
        source.write("GRADIENT_MAX = 1\n")
    with (
        workers(
            scheduler,
            tmp_path,
            cedar={"PYTHONPATH": str(tmp_path / "lib")},
            maple={"DATABASE_URL": twin},
            oak={},
        ),
        pytest.raises(UsageError) as refusal,
    ):
        dispatch(url, load_config(), ["all"], scheduler=scheduler)
    assert refusal.match(r"cedar .* refused: it has other code")
    assert refusal.match(rf"maple .* refused: it uses another database .*{twin.rpartition('/')[2]}")
    assert refusal.match(r"oak .* refused: .*no password supplied\nNo password is sent")
    assert twin.split(":")[2].partition("@")[0] not in str(refusal.value)


def test_a_scheduler_that_is_not_there_is_named(loaded_url, monkeypatch):
    monkeypatch.setattr("fishway.pipeline.workers.cluster._CONNECT_SECONDS", 0.2)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(UsageError, match=f"Cannot reach the Dask scheduler {address}"):
        dispatch(loaded_url, load_config(), ["all"], scheduler=address)
