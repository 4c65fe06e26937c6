import os
import re
import secrets
import subprocess

from support import ROOT

BREAK = "-- next block --"


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_every_offline_command_of_the_tutorial_runs_and_prints_what_it_shows(database_url, tmp_path):
    server = f"tutorial-{secrets.token_hex(4)}"
    page = (ROOT / "docs" / "tutorial.md").read_text()
    page = page.replace("SERVER=tutorial", f"SERVER={server}").replace("logs/tutorial", str(tmp_path))
    # A new server and a pool of workers would take longer than the season, and have tests of their own.
    page = page.replace("DATABASE_URL= ", 'DATABASE_URL="$PRACTICE" ').replace("WSGS=all", "WSGS=all JOBS=1")
    # It would serve for ever, and the map's own tests build one.
    page = page.replace("make map\n", f"make map DRY_RUN=1 OUT={tmp_path}/map\n")
    blocks = re.findall(r"```sh\n(.*?)```(?:\s*```text\n(.*?)```)?", page, re.DOTALL)
    assert page.count("```") == 2 * (len(blocks) + page.count("```text") + page.count("```sh online"))
    script = f"echo '{BREAK}'\n".join(commands for commands, _ in blocks)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    environment["PRACTICE"] = database_url
    assert "$PRACTICE" in blocks[0][0]
    result = subprocess.run(
        ["bash", "-ec", f"exec 2>&1\n{script}"], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout
    for (_, shown), printed in zip(blocks, result.stdout.split(BREAK), strict=True):
        assert [line for line in words(shown) if line and line not in words(printed)] == [], printed
    made = {path.name for path in tmp_path.iterdir()}
    assert {"sites.csv", "crew.xlsx", "plan.gpkg", "budget.png"} <= made
    assert "$3,900,000" in (tmp_path / "report.html").read_text()


def test_the_tutorial_is_short_enough_for_the_guide():
    assert len((ROOT / "docs" / "tutorial.md").read_text().split()) < 1300
