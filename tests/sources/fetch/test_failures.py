"""A fetch that cannot go ahead says why, and leaves the database as it was."""

import os
import shutil

import pyarrow as pa
import pytest

from fishway import waits as lock_waits
from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.frame import Frame, record_frame
from fishway.sources.audit.database import check_database
from fishway.sources.fetch import download_folder, remote
from fishway.sources.fetch.fetching import fetch_sources
from fishway.sources.fetch.versions import recorded_versions
from public_hosts import BCHAMP, CABD, OBSERVATIONS, STREAMS
from publishers import parquet_bytes
from sources.fetch.kit import ASKED, METHOD, all_but, keep_rows, observation_count, table_versions

ROADS = f"{BCHAMP}/bcdata/whse_basemapping.transport_line.parquet"


@pytest.mark.parametrize(
    ("wsgs", "skip", "message"),
    [
        ([], [], "Name the watershed groups"),
        (["SYAB", "SYABB", "../x"], [], r'"SYABB" is not a watershed group. Did you mean SYAB\?\n"../X"'),
        (["SYAB"], ["raods"], 'Cannot skip "raods": it is not one of atlas, '),
    ],
)
def test_a_mistyped_request_is_refused_before_any_streams_are_asked_for(conn, published, wsgs, skip, message):
    with pytest.raises(UsageError, match=message):
        fetch_sources(conn, wsgs, skip=skip)
    assert STREAMS.format(ASKED) not in {path for _, path, _ in published.requests}


def test_a_database_that_holds_another_river_is_refused_before_any_request(conn, hosts):
    record_frame(conn, Frame("Tasmania", 32755, 146, -43, 148, -41))
    with pytest.raises(UsageError, match="holds Tasmania"):
        fetch_sources(conn, ["BULK"])
    assert not hosts.requests


def test_an_ltree_without_binary_input_is_named_before_any_request(conn, published):
    conn.execute("DROP EXTENSION ltree; CREATE EXTENSION ltree VERSION '1.1'")
    with pytest.raises(FishwayError, match=r"version 1\.1 .* ALTER EXTENSION ltree UPDATE"):
        fetch_sources(conn, [ASKED])
    assert published.requests == []
    first = check_database(conn, load_config())[0]
    assert (first.place, first.stops_a_run) == ("ltree", True)
    conn.execute(first.cure.partition("run: ")[2])
    assert fetch_sources(conn, [ASKED], dry_run=True).due


def test_a_fetch_names_the_one_that_it_waits_for_and_gives_up(conn, monkeypatch, caplog):
    monkeypatch.setattr(lock_waits, "QUIET_SECONDS", 0)
    monkeypatch.setenv("LOCK_WAIT", "0.2")
    holder = rf"another fetch \(process {os.getpid()}\)"
    with download_folder.held(), pytest.raises(lock_waits.LockWaitError, match=holder):
        fetch_sources(conn, [ASKED])
    assert "Waiting up to 0.2 s" in caplog.text


def test_a_full_disk_is_found_before_the_downloads_begin(conn, published, monkeypatch):
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    with pytest.raises(FishwayError, match="Make room, or set DOWNLOAD_DIR"):
        fetch_sources(conn, ["all"])
    assert OBSERVATIONS not in published.paths_got()


def test_every_missing_file_is_named_before_anything_is_downloaded(conn, published):
    del published.files[OBSERVATIONS], published.files[METHOD]
    with pytest.raises(
        FishwayError, match=r"(?s)observations\.parquet.*404.*method\.csv.*SKIP=observations,fixes"
    ):
        fetch_sources(conn, ["all"])
    assert not any(path.endswith("lakes_poly.parquet") for path in published.paths_got())


def test_missing_roads_are_only_a_warning(fetched, published, caplog):
    del published.files[ROADS]
    fetch_sources(fetched, [ASKED], skip=all_but("roads"))
    assert "transport_line.parquet: the server answered 404" in caplog.text


def test_a_source_that_stays_down_leaves_the_database_as_it_was(fetched, published):
    before = table_versions(fetched), recorded_versions(fetched)
    keep_rows(published, OBSERVATIONS, slice(1, None))
    published.fail(CABD.format("dams"), *[500] * remote.ATTEMPTS)
    with pytest.raises(FishwayError, match=r"(?s)answered 500.*Nothing was loaded.*SKIP=cabd"):
        fetch_sources(fetched, [ASKED])
    assert (table_versions(fetched), recorded_versions(fetched)) == before
    published.requests.clear()
    assert [update.source.dataset for update in fetch_sources(fetched, [ASKED], skip=["CABD"]).loaded] == [
        "observations"
    ]
    assert published.paths_got() == set()


def test_a_file_that_cannot_be_loaded_is_not_recorded_as_fetched(fetched, published):
    before = recorded_versions(fetched)
    published.files[OBSERVATIONS] = parquet_bytes(pa.table({"renamed": range(1000)}))
    with pytest.raises(UsageError, match="has no column observation_key"):
        fetch_sources(fetched, [ASKED], skip=all_but("observations"))
    assert recorded_versions(fetched) == before


def test_a_source_that_has_shrunk_sharply_is_loaded_only_by_force(fetched, published):
    before = observation_count(fetched)
    keep_rows(published, OBSERVATIONS, slice(0, 3))
    with pytest.raises(FishwayError, match=f"has 3 rows, where the loaded version had {before}"):
        fetch_sources(fetched, [ASKED], skip=all_but("observations"))
    assert observation_count(fetched) == before
    fetch_sources(fetched, [ASKED], force=True, skip=all_but("observations"))
    assert observation_count(fetched) == 3
