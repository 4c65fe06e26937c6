"""The Makefile's variables, seen through `make -n`, which prints a recipe and runs nothing."""

import os
import re
import shlex
import subprocess

import pytest

from support import ROOT

RECIPES = "".join(path.read_text() for path in sorted((ROOT / "mk").glob("*.mk")))
TARGETS = re.findall(r"^([a-z-]+):", RECIPES, re.MULTILINE)
ONLY_READ = {
    *("sources", "sources-check", "check", "status", "explain", "scenario", "score", "releases", "policy"),
    *("publish-check", "deployment-check", "published-smoke", "release-verify", "freshness-check"),
    *("test", "test-quick", "lint"),
}


def make(*words, **environment):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "-n", "-s", "-C", ROOT, *words]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True)


def test_what_is_typed_reaches_the_script_as_it_was_typed():
    result = make(
        "rank", "WSG=bulk", "OUT=it's $HOME; $(x).csv", "ALLOW_STALE=Yes", "DRY_RUN=no", "LOG_DIR=x"
    )
    assert shlex.split(result.stdout)[-3:] == ["--out=it's $HOME; $(x).csv", "--wsgs=bulk", "--allow-stale"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["load", "SRC=a", "DRYRUN=1"], "does not take DRYRUN"),
        (["load", "SRC=a", "WSGS=BULK"], "does not take WSGS"),
        (["dispatch", "wsgs=BULK"], "does not take wsgs"),
        (["load", "SRC=a", "DRY_RUN=maybe"], "DRY_RUN must be yes or no"),
        (["dispatch", "FORCE=1 0"], "FORCE must be yes or no"),
        (["load", "dispach", "SRC=a"], "Not a target: dispach"),
    ],
)
def test_a_variable_that_would_be_ignored_or_misread_stops_everything(words, message):
    result = make(*words)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr


def test_a_variable_is_let_in_if_any_named_target_takes_it():
    assert make("load", "dispatch", "SRC=a", "WSGS=all").returncode == 0


def test_a_switch_from_the_environment_is_checked_too():
    assert "must be yes or no" in make("load", "SRC=a", DRY_RUN="please").stderr


@pytest.mark.parametrize("target", sorted(set(TARGETS) - ONLY_READ))
def test_every_target_that_writes_takes_dry_run(target):
    rehearsal = make(target, "DRY_RUN=1")
    assert rehearsal.returncode == 0 and rehearsal.stdout != make(target).stdout
