import json
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pyarrow.parquet as pq
import pytest
import requests

from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.plan.assumptions import Assumptions
from fishway.publish.export import export
from fishway.publish.map import javascript, site
from fishway.publish.season import Season
from support import run_script, script_command

BASE_URL = "http://127.0.0.1:1/bucket"


@contextmanager
def serving(*args):
    """Runs map_build.py for the length of a `with` block, and gives the address that it printed."""
    command = script_command("map_build.py", "--port", 0, *args)
    with subprocess.Popen(command, env=os.environ, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()
    assert server.returncode == 0


def test_the_server_answers_ranges_on_loopback_and_notices_a_rebuild(tmp_path):
    with serving("--out", tmp_path / "site", "--base-url", BASE_URL) as url:
        tiles = tmp_path / "site" / "some.pmtiles"
        tiles.write_bytes(b"0123456789")
        part = requests.get(url + tiles.name, headers={"Range": "bytes=2-4"})
        assert (part.status_code, part.content, part.headers["Content-Range"]) == (
            206,
            b"234",
            "bytes 2-4/10",
        )

        tiles.write_bytes(b"rebuilt")
        again = requests.get(url + tiles.name, headers={"If-None-Match": part.headers["ETag"]})
        assert again.content == b"rebuilt"

        (tmp_path / "beside.txt").write_text("private")
        assert requests.get(url + "..%2Fbeside.txt").status_code == 403
        assert requests.get(url, headers={"Host": "other.example"}).status_code == 404
        assert "<title>Fishway</title>" in requests.get(url).text


def test_a_busy_port_is_refused_before_anything_is_built(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run_script(
            "map_build.py", "--out", tmp_path, "--base-url", BASE_URL, "--port", busy.getsockname()[1]
        )
    assert (result.returncode, "Choose another with PORT=" in result.stderr) == (2, True)
    assert not any(tmp_path.iterdir())


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="other than a map"):
        site.build_published(tmp_path, BASE_URL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_page_or_a_setting_that_the_user_edited_is_replaced_only_when_asked(tmp_path):
    site.build_published(tmp_path / "dry", BASE_URL, dry_run=True)
    assert not any(tmp_path.iterdir())
    site.build_published(tmp_path, BASE_URL)
    for name, old, new in [("index.html", "Fishway", "Our river"), ("site.json", "/bucket", "/other")]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        with pytest.raises(UsageError, match=f"not as Fishway wrote it: {name}.*REPLACE=all"):
            site.build_published(tmp_path, BASE_URL)
        assert new in (tmp_path / name).read_text()
        site.build_published(tmp_path, BASE_URL, replace=True)
        assert new not in (tmp_path / name).read_text()

    (tmp_path / "site.json").write_text(
        '{"format": 1, "generator": "fishway", "base": "data", "releases": null}'
    )
    (tmp_path / "data").mkdir()
    (tmp_path / "data/latest.json").write_text('{"format": 1, "release": "local"}\n')
    site.build_published(tmp_path, BASE_URL)  # a site that lists no digests is still known


def test_a_site_for_published_data_keeps_no_model_from_an_earlier_build(valley, tmp_path):
    site.build_local(valley.conn, load_config(), tmp_path, dry_run=True)
    assert not any(tmp_path.iterdir())
    shutil.copytree(valley.folder, tmp_path, dirs_exist_ok=True)
    assert list(tmp_path.rglob("*.pmtiles"))
    site.build_published(tmp_path, BASE_URL)
    assert [*tmp_path.rglob("*.pmtiles"), *tmp_path.rglob("map*.json")] == []


def test_crews_names_and_comments_are_in_no_file_unless_asked_for_and_a_plan_is_the_one_asked_for(
    valley, tmp_path
):
    def files_with_notes(folder):
        def text(path):
            is_parquet = path.suffix == ".parquet"
            return str(pq.read_table(path).to_pylist()).encode() if is_parquet else path.read_bytes()

        files = (path for path in folder.rglob("*") if path.is_file())
        return [path.name for path in files if re.search(b"Crew Blue|Gate code", text(path))]

    export(valley.conn, load_config(), tmp_path)
    assert files_with_notes(tmp_path) == files_with_notes(valley.folder) == []
    assert not (tmp_path / "map_plan.json").exists()

    season = Season(
        budget=20e6, species=["coho"], assumptions=Assumptions(forced_in=["K-17"]), field_notes=True
    )
    export(valley.conn, load_config(), tmp_path, season=season)
    assert files_with_notes(tmp_path) == ["map_crossings_0.json"]
    plan = json.loads((tmp_path / "map_plan.json").read_text())
    assert (plan["species"], plan["budget"], plan["barriers"][0]["id"]) == ("Coho", 20e6, valley.visited)


@pytest.mark.parametrize(
    "tiles", ["tiles/{z}/{x}/{y}", "http://127.0.0.1/a.png", "http://me:secret@127.0.0.1/{z}/{x}/{y}"]
)
def test_a_base_map_must_be_a_tile_address_with_no_password(tmp_path, monkeypatch, tiles):
    monkeypatch.setenv("MAP_BASE_TILES", tiles)
    with pytest.raises(UsageError, match="MAP_BASE_TILES should look like") as refusal:
        site.build_published(tmp_path, BASE_URL)
    assert "secret" not in str(refusal.value) and not any(tmp_path.iterdir())


@pytest.mark.parametrize("url", ["bucket/path", "s3://bucket", "http://user:secret@127.0.0.1/", "http://["])
def test_a_base_url_must_be_fit_for_a_public_page(tmp_path, url):
    with pytest.raises(UsageError, match="public") as refusal:
        site.build_published(tmp_path, url)
    assert "secret" not in str(refusal.value)


def test_every_library_is_pinned_by_hash_and_names_no_registry():
    packages = json.loads((javascript.PINS / "package-lock.json").read_text())["packages"]
    wanted = json.loads((javascript.PINS / "package.json").read_text())["dependencies"]
    assert {name: packages[f"node_modules/{name}"]["version"] for name in wanted} == wanted
    del packages[""]
    assert all(p["integrity"].startswith("sha512-") and "resolved" not in p for p in packages.values())


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not on PATH")
def test_a_library_whose_hash_differs_is_not_installed(tmp_path, monkeypatch):
    lock = json.loads((javascript.PINS / "package-lock.json").read_text())
    small = lock["packages"]["node_modules/tinyqueue"] | {"integrity": f"sha512-{'A' * 86}=="}
    package = {"dependencies": {"tinyqueue": small["version"]}}
    pins = tmp_path / "pins"
    pins.mkdir()
    (pins / "package.json").write_text(json.dumps(package))
    (pins / "package-lock.json").write_text(
        json.dumps(lock | {"packages": {"": package, "node_modules/tinyqueue": small}})
    )
    monkeypatch.setattr(javascript, "PINS", pins)
    monkeypatch.setenv("FISHWAY_HOME", str(tmp_path))
    with pytest.raises(FishwayError, match="EINTEGRITY"):
        javascript.library_files()
