import gzip
import json

import pyarrow as pa
import pytest

from fishway.errors import FishwayError, UsageError
from fishway.source_tables import SOURCE_TABLES
from fishway.sources.fetch import downloads, published_files, remote
from public_hosts import BCHAMP, CABD, OBSERVATIONS
from publishers import parquet_bytes

ROWS = 20_000
FILE = parquet_bytes(pa.table({"n": range(ROWS)}))
NEWER = parquet_bytes(pa.table({"n": range(1, ROWS + 2)}))
HALF = len(FILE) // 2
WIDTHS = f"{BCHAMP}/fwapg/fwa_stream_networks_channel_width.csv.gz"
DAMS = CABD.format("dams")


@pytest.fixture
def get(hosts, folder):
    """Downloads a table's file, and returns what was recorded and what is on disk."""
    hosts.files[OBSERVATIONS] = FILE
    hosts.files[DAMS] = json.dumps([{"properties": {"cabd_id": name}} for name in "abc"]).encode()

    def download(table="bcfishobs.observations"):
        source = published_files.sources()[table]
        result = downloads.download(source, downloads.stamp(source), folder)
        return result, downloads.path_of(source, folder).read_bytes()

    return download


def test_an_unchanged_file_is_downloaded_once(hosts, get):
    first, content = get()
    assert (content, first.size_bytes, first.row_count) == (FILE, len(FILE), ROWS)
    assert get() == (first, FILE)
    assert hosts.ranges_asked(OBSERVATIONS) == [None]


def test_a_file_that_was_overwritten_upstream_is_downloaded_again(hosts, get):
    first, _ = get()
    hosts.files[OBSERVATIONS] = NEWER
    second, content = get()
    assert content == NEWER
    assert second.version != first.version


def test_a_cached_file_that_was_damaged_is_downloaded_again(get, folder):
    get()
    (folder / "bcfishobs.observations.parquet").write_bytes(FILE[:-1] + b"x")
    assert get()[1] == FILE


def test_a_download_that_is_cut_off_goes_on_from_where_it_stopped(hosts, get):
    hosts.fail(OBSERVATIONS, "cut")
    assert get()[1] == FILE
    assert hosts.ranges_asked(OBSERVATIONS) == [None, f"bytes={HALF}-"]


def test_a_download_that_stalls_goes_on_from_where_it_stopped(hosts, get, monkeypatch):
    monkeypatch.setattr(remote, "SILENCE_SECONDS", 0.5)
    hosts.fail(OBSERVATIONS, "stall")
    assert get()[1] == FILE
    assert hosts.ranges_asked(OBSERVATIONS)[-1] == f"bytes={HALF}-"


def test_a_bad_line_is_not_given_up_on_while_each_try_gets_further(hosts, get):
    hosts.fail(OBSERVATIONS, *["cut"] * (remote.ATTEMPTS + 2))
    assert get()[1] == FILE


def test_a_later_fetch_resumes_what_an_earlier_one_gave_up_on(hosts, get, folder):
    hosts.fail(OBSERVATIONS, "cut", *[500] * (remote.ATTEMPTS - 1))
    with pytest.raises(FishwayError, match="answered 500"):
        get()
    assert not list(folder.glob("*.parquet"))
    assert get()[1] == FILE
    assert hosts.ranges_asked(OBSERVATIONS).count(None) == 1


def test_halves_of_two_versions_are_never_joined(hosts, get):
    hosts.fail(OBSERVATIONS, "cut", lambda: hosts.files.update({OBSERVATIONS: NEWER}))
    download, content = get()
    assert (content, download.row_count) == (NEWER, ROWS + 1)


def test_a_server_that_cannot_resume_sends_the_file_afresh(hosts, get):
    hosts.honours_ranges = False
    hosts.fail(OBSERVATIONS, "cut")
    assert get()[1] == FILE


def test_waits_double_and_a_busy_server_gets_the_pause_it_asks_for(hosts, get, waits):
    hosts.fail(OBSERVATIONS, 500, 503, 429, 500)
    assert get()[1] == FILE
    assert waits == [1, 2, 7, 8]


def test_a_missing_file_is_named_without_another_try(hosts, get, waits):
    del hosts.files[OBSERVATIONS]
    with pytest.raises(FishwayError, match=r"observations\.parquet: the server answered 404"):
        get()
    assert waits == []


def test_one_flipped_bit_fails_the_checksum(hosts, get):
    hosts.fail(OBSERVATIONS, *["garble"] * remote.ATTEMPTS)
    with pytest.raises(FishwayError, match="checksum"):
        get()
    assert get()[1] == FILE


@pytest.mark.parametrize(
    ("table", "path", "content"),
    [
        ("bcfishobs.observations", OBSERVATIONS, FILE[:HALF]),
        ("whse_basemapping.fwa_stream_networks_channel_width", WIDTHS, gzip.compress(b"a,b\n" * 999)[:-9]),
        ("bcfishpass.modelled_stream_crossings", f"{BCHAMP}/modelled_stream_crossings.gpkg.zip", b"<html>"),
    ],
    ids=["parquet", "gzip", "zip"],
)
def test_a_file_that_was_published_incomplete_is_refused(hosts, get, table, path, content):
    hosts.files[path] = content
    with pytest.raises(FishwayError, match="not a whole"):
        get(table)


def test_fewer_dams_than_the_server_says_it_has_are_refused(hosts, get):
    hosts.fail(DAMS, *["short"] * remote.ATTEMPTS)
    with pytest.raises(FishwayError, match="2 rows arrived, of 3"):
        get("cabd.dams")


def test_dams_keep_their_version_when_only_the_time_and_order_of_the_answer_change(hosts, get):
    (first, first_text), (second, second_text) = get("cabd.dams"), get("cabd.dams")
    assert first_text != second_text
    assert first.version == second.version
    hosts.files[DAMS] = hosts.files[DAMS].replace(b'"c"', b'"d"')
    assert get("cabd.dams")[0].version != first.version


def test_without_etags_a_files_content_is_its_version(hosts, get):
    hosts.gives_etags = False
    first, _ = get()
    hosts.files[OBSERVATIONS] = NEWER
    assert first.version == first.sha256 != get()[0].version


def test_a_file_past_the_limit_is_refused_before_any_of_it_is_downloaded(hosts, get, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", HALF)
    with pytest.raises(FishwayError, match="larger than the limit"):
        get()
    assert hosts.ranges_asked(OBSERVATIONS) == []


@pytest.mark.parametrize("mirror", ["127.0.0.1/files", "http://user:secret@127.0.0.1/files"])
def test_a_mirror_that_is_no_url_or_holds_a_password_is_refused(monkeypatch, mirror):
    monkeypatch.setenv("SOURCES_MIRROR", mirror)
    with pytest.raises(UsageError, match="SOURCES_MIRROR should look like") as refusal:
        published_files.sources()
    assert "secret" not in str(refusal.value)


def test_every_table_that_the_model_reads_is_derived_or_listed_with_a_credit_and_a_licence():
    unlisted = [
        name for name, table in SOURCE_TABLES.items() if not published_files.credits([table.qualified])
    ]
    assert unlisted == [
        "fwa_waterbodies",
        "fwa_stream_networks_order_max",
        "fwa_stream_networks_order_parent",
        "fwa_streams_watersheds_lut",
        "user_barrier_points",
        "user_assessments",
        "user_tracked_structures",
    ]
    assert all(all(credit.values()) for credit in published_files.credits(published_files.sources()))


@pytest.mark.parametrize(
    "password", ["s3cret/x", "12/s3cret", "s3cret#x", "s3cret?x", "s3[cret", "s3cret\u2603", "s3cret@x"]
)
def test_no_password_of_a_proxy_or_a_mirror_is_repeated(hosts, monkeypatch, caplog, password):
    caplog.set_level("INFO")
    with_login = hosts.url.replace("//", f"//me:{password}@")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", with_login)
    monkeypatch.setenv("SOURCES_MIRROR", with_login)
    for attempt in (lambda: remote.stamp(hosts.url + OBSERVATIONS), published_files.sources):
        with pytest.raises(FishwayError) as refusal:
            attempt()
        assert "cret" not in str(refusal.value) + caplog.text
