import errno
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from fishway.errors import FishwayError
from fishway.publish.export.helper_process import helping

BUSY_PARENT = """
import functools, pathlib, sys, time
from fishway.publish.export.helper_process import helping
with helping("it", aside=True) as submit:
    submit(pathlib.Path(sys.argv[1]).touch)
    submit(functools.partial(time.sleep, 3600))
"""


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("It never happened")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("aside", [False, True])
def test_jobs_are_done_in_order_and_the_first_failure_is_raised_as_it_is(aside, tmp_path):
    with pytest.raises(FileExistsError) as raised, helping("it", aside=aside) as submit:
        for folder in ("a", "a/b", "a", "c"):
            submit(partial(Path.mkdir, tmp_path / folder))
    assert raised.value.errno == errno.EEXIST
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "a", tmp_path / "a/b"]


def test_a_helper_that_is_stopped_is_a_failure():
    message = "Cannot write the tiles: its process was stopped"
    with pytest.raises(FishwayError, match=message), helping("the tiles", aside=True) as submit:
        submit(partial(os._exit, 9))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_helper_ends_with_the_process_that_started_it(stop, tmp_path):
    at_work = tmp_path / "at work"
    program = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{BUSY_PARENT}"
    with subprocess.Popen([sys.executable, "-c", program, at_work], stderr=subprocess.DEVNULL) as parent:
        try:
            wait_until(at_work.exists)
            [helper] = psutil.Process(parent.pid).children()
        finally:
            parent.send_signal(stop)
    wait_until(partial(has_ended, helper))
