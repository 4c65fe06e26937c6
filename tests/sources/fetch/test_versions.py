"""Knowing what has changed at the publishers, and fetching only that."""

import json
import socket

from fishway import db
from fishway.sources.fetch import account, remote
from fishway.sources.fetch.fetching import fetch_sources
from fishway.sources.fetch.versions import check_versions, recorded_versions
from public_hosts import CABD, COMMIT, OBSERVATIONS, REPOSITORY, STREAMS
from sources.fetch.kit import ASKED, keep_rows, observation_count, table_versions
from support import run_script


def test_each_files_address_version_and_size_are_recorded(untouched, published):
    statement = "SELECT url, version, size_bytes, row_count FROM fishway.downloads WHERE table_name = %s"
    assert untouched.execute(statement, ["bcfishobs.observations"]).fetchall() == [
        (
            published.url + OBSERVATIONS,
            remote.stamp(published.url + OBSERVATIONS).version,
            len(published.files[OBSERVATIONS]),
            observation_count(untouched),
        )
    ]


def test_a_dry_run_says_what_is_due_and_changes_nothing(fetched, conn, published, folder):
    before = table_versions(fetched), recorded_versions(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    result = fetch_sources(fetched, [ASKED], dry_run=True)
    assert [line.partition(" (")[0] for line in account.of_dry_run(result.due, 0).splitlines()] == [
        "Would download and load bcfishobs.observations",
        "Would download cabd.dams, and load it unless it is unchanged",
        "Would download cabd.waterfalls, and load it unless it is unchanged",
        "Files: 3 to download",
    ]
    assert (table_versions(fetched), recorded_versions(fetched)) == before
    assert len(fetch_sources(conn, [ASKED], dry_run=True).due) == len(result.due) + len(result.unchanged)
    assert db.value(conn, "SELECT to_regnamespace('fishway')") is None
    assert not folder.exists()
    assert all(span for method, _, span in published.requests if method == "GET")


def test_a_second_fetch_loads_nothing_even_with_the_downloads_gone(fetched, published):
    before = table_versions(fetched)
    assert fetch_sources(fetched, [ASKED]).loaded == []
    assert table_versions(fetched) == before
    whole_files = {path for method, path, span in published.requests if method == "GET" and not span}
    assert whole_files == {CABD.format("dams"), CABD.format("waterfalls")}


def test_only_what_moved_is_reported_and_fetched(fetched, published):
    before, observations = table_versions(fetched), observation_count(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    published.files[CABD.format("dams")] = json.dumps(json.loads(published.files[CABD.format("dams")])[1:])
    moved = {
        version.name for version in check_versions(recorded_versions(fetched)) if version.state != "current"
    }
    fetch_sources(fetched, [ASKED])
    written = {name for name, version in table_versions(fetched).items() if version != before[name]}
    assert moved == written == {"bcfishobs.observations", "cabd.dams"}
    assert observation_count(fetched) == observations - 1
    assert {version.state for version in check_versions(recorded_versions(fetched))} == {"current"}


def test_a_host_that_is_down_is_never_taken_to_be_unchanged(untouched, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/{COMMIT}"
        versions = check_versions([entry | {"url": url} for entry in recorded_versions(untouched)])
    assert {version.state for version in versions} == {"unreachable"}
    assert len(waits) <= remote.CONNECTIONS * remote.ATTEMPTS


def test_the_check_script_tells_moved_from_pinned(fetched_url, published):
    published.files[f"{REPOSITORY}/main/data/cabd_exclusions.csv"] += b"another\n"
    pinned = run_script("sources_check.py", DATABASE_URL=fetched_url)
    assert pinned.returncode == 0, pinned.stderr
    assert "cabd_exclusions" in pinned.stdout
    assert "1 pinned" in pinned.stdout

    keep_rows(published, STREAMS.format(ASKED), slice(1, None))
    moved = run_script("sources_check.py", "--json", DATABASE_URL=fetched_url)
    assert moved.returncode == 1
    assert [version["groups"] for version in json.loads(moved.stdout) if version["state"] == "moved"] == [
        [ASKED]
    ]
