import os
import pty
import subprocess
import termios
from contextlib import suppress

from support import script_command


def test_a_terminal_gets_a_bar_and_the_logs_get_every_group_and_phase(
    basin, new_database, loaded_url, tmp_path
):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    settings = os.environ | {"DATABASE_URL": new_database(loaded_url), "LOG_DIR": str(tmp_path)}
    command, shown = script_command("wsgs_dispatch.sh", "--wsgs=all", "--jobs=1"), b""
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == 0
    assert b"100%" in shown and b" left" in shown and b"[1/4]" not in shown

    (log,), (timings,) = tmp_path.glob("*_dispatch.log"), tmp_path.glob("*_timings.csv")
    for wsg in basin.groups:
        assert f"{wsg}: model ran" in log.read_text()
        assert f"{wsg},model,connect," in timings.read_text()
