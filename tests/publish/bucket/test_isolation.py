import os
import re
import subprocess
from urllib.parse import urlsplit

import pytest

from buckets import write_photo
from fishway import db
from fishway.errors import UsageError
from fishway.publish.bucket import publishing
from fishway.publish.export import folder, manifest
from support import ROOT

WRITING_SCRIPTS = {path.name for path in ROOT.glob("bin/*.py") if "Writer(" in path.read_text()}


def write_the_manifest_alone(snapshot, out):
    with folder.replacing(out) as draft:
        (draft.folder / "summary.csv").write_text("\n".join(snapshot.groups))
        manifest.write_manifest(manifest.provenance(snapshot), {"summary.csv": 0}, draft)


def test_every_writing_script_run_as_ua_and_as_dev_leaves_every_earlier_object_as_it_was(
    store, script, new_database, modelled_url, basin, tmp_path, caplog, monkeypatch
):
    """The credentials here may do anything, so it is the code alone that keeps the environments apart."""
    rehearsal_url = new_database(copy_of=modelled_url)
    with db.connect(rehearsal_url) as conn:
        conn.execute("UPDATE whse_fish.pscis_assessment_svw SET current_barrier_result_code = 'UNKNOWN'")
        crossing = db.value(conn, "SELECT min(aggregated_crossings_id) FROM fresh.crossings")
    os.environ |= {"PRODUCTION_DATABASE_URL": modelled_url}  # the store puts the environment back
    os.environ |= dict.fromkeys(["UA_DATABASE_URL", "DEV_DATABASE_URL"], rehearsal_url)
    photo = write_photo(tmp_path / f"{crossing}.jpg")
    caplog.set_level("INFO", "fishway")
    # Who may write where does not depend on the files, and the rehearsal below publishes real ones.
    monkeypatch.setattr(publishing, "write_export", write_the_manifest_alone)

    def run(name, *args):
        ran.add(name)
        if environment == "ua":
            untouched = store.snapshot()
            script(name, *args, "--dry-run", DATA_ENV=environment, S3_WRITE_ENABLED="")
            assert store.snapshot() == untouched, f"a dry run of {name}"
        caplog.clear()
        status, output = script(name, *args, DATA_ENV=environment)
        assert (status, f"Environment {environment}" in caplog.text) == (0, True)
        return output.strip()

    environment, ran = "production", set()
    release = run("data_publish.py", "--wsgs", basin.headwater, "--allow-synthetic")
    run("conditions_publish.py")
    run("photo_publish.py", tmp_path)
    run("release_pin.py", "--release", release)
    published = store.snapshot()
    assert run("data_publish.py", "--wsgs", basin.headwater, "--allow-synthetic") == release
    password = urlsplit(modelled_url).password.encode()
    assert not [
        key for key, (_, body) in published.items() if password in body or bytes(basin.folder) in body
    ]
    assert store.snapshot() == published

    for environment in ("ua", "dev"):
        before, ran, prefix = store.snapshot(), set(), f"environments/{environment}/"
        assert run("release_promote.py", "--release=production") == release
        assert (
            run("data_publish.py", "--wsgs", basin.dam_group, "--allow-stale", "--drop", basin.headwater)
            != release
        )
        assert run("release_promote.py", "--release=previous") == release
        assert run("conditions_publish.py") == f"write {prefix}conditions/crossings.json"
        assert (
            store.json(f"{prefix}conditions/crossings.json")["crossings"]
            != (store.json("conditions/crossings.json")["crossings"])
        )
        assert f"write {prefix}photos/index.json" in run("photo_publish.py", tmp_path)
        assert f"delete {prefix}photos/" in run("photo_publish.py", "--withdraw", photo)
        with pytest.raises(UsageError):
            run("release_pin.py", "--remove", "--release", release)
        for options in ([], ["--apply"]):
            assert f"{prefix}conditions/crossings.json" in store.listing(), "a prune is dry unless applied"
            at_once = ["--days=0", "--other-days=0", "--keep=0"]
            assert f"delete {prefix}conditions/" in run("release_prune.py", *at_once, *options)

        after = store.snapshot()
        assert ran == WRITING_SCRIPTS
        assert {key: after.get(key) for key in before} == before
        assert all(key.startswith((prefix, "releases/")) for key in after.keys() - before.keys())


def test_the_rehearsal_needs_no_account_and_ignores_the_operators_bucket(store, tmp_path):
    (tmp_path / "env").write_text("DATA_ENV=production\nUA_DATABASE_URL=postgresql://127.0.0.1:1/unused\n")
    operators = {
        "FISHWAY_ENV_FILE": str(tmp_path / "env"),
        "AWS_ENDPOINT_URL_S3": os.environ["AWS_ENDPOINT_URL"],
    }
    result = subprocess.run(
        ["make", "-s", "rehearse"], cwd=ROOT, env=os.environ | operators, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    first, still_first, second, rolled_back = re.findall(r"Production serves (\S+)\.", result.stdout)
    assert first == still_first == rolled_back != second
    assert store.listing() == {}
    assert "fishway-rehearsal" not in {bucket["Name"] for bucket in store.s3.list_buckets()["Buckets"]}
