import os
import re
import subprocess
from contextlib import contextmanager

import pytest

from support import script_command


@pytest.fixture(scope="session")
def serving():
    """Runs map_build.py for the length of a `with` block, and gives the address that it printed."""

    @contextmanager
    def serve(*args, **settings):
        command = script_command("map_build.py", "--port", 0, *args)
        with subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            finally:
                server.terminate()
        assert server.returncode == 0

    return serve
