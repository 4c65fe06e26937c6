import os
import re
import subprocess

import pytest
import yaml

from fishway.data_env import ENVIRONMENTS, database_setting
from fishway.embedded import programs
from support import ROOT

FILES = sorted(ROOT.glob(".github/workflows/*.yml"))
WORKFLOWS = {path.stem: yaml.safe_load(path.read_text()) for path in FILES}
DATA_JOBS = {
    name: job for name, workflow in WORKFLOWS.items() if name != "checks" for job in workflow["jobs"].values()
}
DECLARED = yaml.safe_load((ROOT / "data-raw/settings.yaml").read_text())
SETTINGS = [name for names in DECLARED.values() for name in names]
MAKE_FILES = "\n".join(path.read_text() for path in ROOT.glob("mk/*.mk"))
# Read, but defined by the system, by GitHub or by boto3 (whose name for the endpoint of S3 alone this is).
NOT_OURS = {"PATH", "XDG_DATA_HOME", "GITHUB_ACTIONS", "AWS_ENDPOINT_URL_S3"}


TUNNEL = ROOT / ".github/scripts/tunnel_open.sh"
# What a job does besides calling make. Neither step may see the bucket's credentials.
PREPARATIONS = ("Note the time", "Open the SSH tunnel")


def commands(job):
    return [step for step in job["steps"] if "run" in step]


def test_actionlint_finds_nothing():
    actionlint = programs.install("actionlint-1", ["actionlint=1"]) / "bin/actionlint"
    path = f"{ROOT}/.venv/bin:{os.environ['PATH']}"  # for shellcheck
    result = subprocess.run([actionlint, *FILES], env={"PATH": path}, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.parametrize("name", DATA_JOBS)
def test_a_job_is_only_make_calls_in_its_data_environment_with_least_permissions(name):
    job = DATA_JOBS[name]
    assert job["environment"] == job["env"]["DATA_ENV"]
    assert job["concurrency"]["group"].endswith(job["environment"])
    assert job["concurrency"]["cancel-in-progress"] is False
    reads = ["contents", "actions"] if name == "promote" else ["contents"]
    assert WORKFLOWS[name]["permissions"] == dict.fromkeys(reads, "read") and "permissions" not in job
    for step in commands(job):
        if step["name"] in PREPARATIONS:
            assert "${{" not in step["run"] and "AWS_SECRET_ACCESS_KEY" not in step.get("env", {})
            continue
        call = re.fullmatch(
            r'make(?: --keep-going)?((?: [a-z-]+)+)(?: [A-Z_]+=(?:\w+|"\$[A-Z_]+"))*', step["run"]
        )
        assert call, step["run"]
        for target in call[1].split():
            assert re.search(rf"^{target}:", MAKE_FILES, re.MULTILINE), target
        writes = call[1].strip() in ("publish", "promote", "conditions", "prune")
        assert ("AWS_SECRET_ACCESS_KEY" in job["env"] | step.get("env", {})) == writes


def test_publishing_defaults_to_ua_and_comparison_cannot_block_it():
    for name in ("publish", "promote"):
        choice = WORKFLOWS[name][True]["workflow_dispatch"]["inputs"][
            "data_environment"
        ]  # YAML reads `on` so
        assert (choice["default"], set(choice["options"])) == ("ua", set(ENVIRONMENTS))
    steps = {step["name"]: step for step in commands(DATA_JOBS["publish"])}
    assert "REFERENCE=none" in steps["Model"]["run"]
    assert list(steps)[-1] == "Compare" and steps["Compare"]["continue-on-error"]


def test_a_rollback_waits_for_no_publish_and_a_publish_is_checked_before_its_work():
    publish, promote = DATA_JOBS["publish"], DATA_JOBS["promote"]
    assert len({job["concurrency"]["group"].partition("$")[0] for job in DATA_JOBS.values()}) == len(
        DATA_JOBS
    )
    assert "vars.RUNNER" in publish["runs-on"] and "RUNNER" not in promote["runs-on"]
    calls = [step["run"].split()[1] for step in commands(publish) if step["name"] not in PREPARATIONS]
    assert calls[:4] == ["publish-check", "fetch", "dispatch", "publish"]
    for name, job in (("publish", publish), ("promote", promote)):
        assert "STARTED=" in job["steps"][0]["run"]
        (call,) = [step["run"] for step in commands(job) if step["run"].startswith(f"make {name} ")]
        assert {"DROP", "ACCEPT", "ALLOW_SYNTHETIC", "STARTED"} <= set(re.findall(r'(\w+)="\$\1"', call))
        assert 'SUMMARY="$GITHUB_STEP_SUMMARY"' in call


def test_the_tunnel_trusts_only_the_pinned_host_and_leaves_no_key_in_a_log_or_on_disk(tmp_path):
    stand_in = tmp_path / "ssh"
    stand_in.write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/call; cat "$TMPDIR"/*/key >{tmp_path}/seen\n')
    stand_in.chmod(0o755)
    (tmp_path / "scratch").mkdir()
    settings = {"PATH": f"{tmp_path}:{os.defpath}", "TMPDIR": str(tmp_path / "scratch")}
    settings |= {"SSH_TUNNEL_HOST": "crew@127.0.0.1:1", "SSH_TUNNEL_KEY": "private\r\nkey"}
    unpinned = subprocess.run([TUNNEL], env=settings, capture_output=True, text=True)
    assert unpinned.returncode and "SSH_TUNNEL_KNOWN_HOSTS" in unpinned.stderr
    assert not (tmp_path / "call").exists()
    opened = subprocess.run(
        [TUNNEL], env=settings | {"SSH_TUNNEL_KNOWN_HOSTS": "pin"}, capture_output=True, text=True
    )
    call = (tmp_path / "call").read_text()
    assert (opened.returncode, (tmp_path / "seen").read_text()) == (0, "private\nkey\n")
    assert "StrictHostKeyChecking=yes" in call and "-L 127.0.0.1:15432:localhost:5432" in call
    assert "private" not in call + opened.stdout + opened.stderr
    assert not any((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("name", ["conditions", "prune"])
def test_scheduled_work_has_an_independent_leg_for_each_environment(name):
    assert "schedule" in WORKFLOWS[name][True]
    assert DATA_JOBS[name]["strategy"] == {
        "fail-fast": False,
        "matrix": {"data_environment": [*ENVIRONMENTS]},
    }


def test_the_workflows_use_exactly_the_declared_settings_each_from_its_declared_place():
    text = "\n".join(path.read_text() for path in FILES)
    assert set(re.findall(r"\bsecrets\.(\w+)", text)) == set(DECLARED["secrets"])
    assert set(re.findall(r"\bvars\.(\w+)", text)) == set(DECLARED["variables"])
    set_by_workflows = set()
    for job in DATA_JOBS.values():
        for step in commands(job):
            for name, value in (job["env"] | step.get("env", {})).items():
                if name in DECLARED["secrets"]:
                    assert value == f"${{{{ secrets.{name} }}}}"
                elif name in DECLARED["variables"]:
                    assert value == f"${{{{ vars.{name} }}}}"
                elif name in SETTINGS:
                    set_by_workflows.add(name)
                elif name != "GH_TOKEN":  # which gh reads
                    assert any(f'"${name}"' in other["run"] for other in commands(job)), name
    assert set_by_workflows == set(DECLARED["workflow"])


def test_env_example_explains_each_declared_setting_and_sets_none():
    text = (ROOT / ".env.example").read_text()
    assert sorted(re.findall(r"^# .+\n(\w+)=$", text, re.MULTILINE)) == sorted(SETTINGS)
    assert len(re.findall(r"^[^#\n]", text, re.MULTILINE)) == len(SETTINGS)


def test_the_code_reads_exactly_the_declared_settings():
    sources = [*ROOT.glob("lib/**/*.py"), *ROOT.glob("bin/*.py"), ROOT / "tests/support.py"]
    code = "\n".join(path.read_text() for path in sources)
    read = set(
        re.findall(r'(?:\b(?:settings\.get|environ\.get|(?<!\.)get)\(|SETTING = )"([A-Z][A-Z0-9_]+)"', code)
    )
    read |= {database_setting(name) for name in ENVIRONMENTS}
    read |= {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"}  # by boto3
    read |= {"RUNNER", *re.findall(r"\$\{(SSH_\w+):", TUNNEL.read_text())}  # by the workflows alone
    assert read - NOT_OURS == set(SETTINGS)
