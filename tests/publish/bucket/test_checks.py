import os
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from buckets import publish, write_export, writer
from fishway import db
from fishway.compare import ComparisonError
from fishway.compare.references import find_reference
from fishway.errors import FishwayError, UsageError
from fishway.sources.fetch import remote

CHECKS = ["deployment_check.py", "published_smoke.py", "release_verify.py", "freshness_check.py"]


def named(outcome, output):
    """The checks that had this outcome."""
    return set(re.findall(rf"^{outcome} +(.+?)(?:  |$)", output, re.MULTILINE))


@contextmanager
def plain_server(folder):
    """A file server with no cache headers, CORS or ranges. Yields its URL and the requests' headers."""
    seen = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            seen.append(self.headers)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            server.shutdown()


def test_a_real_release_passes_and_what_could_not_be_checked_is_shown_as_skipped(script, exported_basin):
    publish(writer("ua"), exported_basin)
    results = [script(check, "--env=ua", AWS_SECRET_ACCESS_KEY="unused") for check in CHECKS]
    output = "".join(text for _, text in results)
    assert [status for status, _ in results] == [0, 0, 0, 0], output
    assert {path.name for path in exported_basin.iterdir()} - named("passed", output) == {"manifest.json"}
    assert named("skipped", output) == {
        *("cache: conditions/crossings.json", "cache: photos/index.json"),
        *("nothing lost", "nothing shrunken", "km within limits", "upstream"),
    }
    assert script("release_verify.py", "--env=ua", "--strict")[0] == 1


def test_the_base_url_is_used_as_given_and_an_empty_environment_is_a_404(store, script, export_of):
    in_production, in_ua = (
        publish(writer("production"), export_of("a")),
        publish(writer("ua"), export_of("b")),
    )
    for args, settings, release in [
        ([], {"DATA_ENV": "ua"}, in_production),
        (["--env=ua"], {}, in_ua),
        ([], {"DATA_BASE_URL": f"{store.url}/environments/ua/"}, in_ua),
    ]:
        status, output = script("release_verify.py", *args, **settings)
        assert (status, release in output) == (0, True)
    for check in CHECKS:
        status, output = script(check, "--env=dev")
        assert (status, named("passed", output)) == (1, set())
        assert "environments/dev/latest.json answered 404" in output
    for bad in (
        *("--env=uat", "--env=", "--release=../latest", "--max-shrink=nan", "--max-shrink=-1"),
        *("--base-url=s3://bucket", "--base-url=http://[", f"--base-url={store.url}#map=3"),
    ):
        with pytest.raises(UsageError):
            script("release_verify.py", bad)


def test_a_server_unfit_for_maps_fails_and_is_sent_no_credentials(store, script, export_of, tmp_path):
    publish(writer("production"), export_of("a"))
    for key in store.listing():
        (tmp_path / key).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / key).write_bytes(store.read(key))
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login someone password secret")
    with plain_server(tmp_path) as (url, headers):
        status, output = script("deployment_check.py", "--base-url", url, NETRC=str(tmp_path / "netrc"))
    assert (status, named("passed", output)) == (1, {"pointer"})
    assert {"cache: latest.json", "CORS: streams.fgb", "ranges: streams.fgb"} < named("FAILED", output)
    assert not any("Authorization" in each for each in headers)
    assert "Cannot read" in script("deployment_check.py", "--base-url", url)[1]


def test_a_pointer_that_caches_would_keep_fails(store, script, export_of):
    publish(writer("production"), export_of("a"))
    store.put("latest.json", store.read("latest.json"), CacheControl="max-age=3600")
    assert named("FAILED", script("deployment_check.py")[1]) == {"cache: latest.json"}


def test_files_that_do_not_open_fail_the_smoke_test_though_their_hashes_are_right(script, tmp_path):
    names = {"streams.parquet", "streams.fgb", "fishway.gpkg", "fishway.pmtiles", "map.json"}
    publish(writer("production"), write_export(tmp_path / "junk", dict.fromkeys(names, b"junk\n" * 99)))
    assert script("release_verify.py")[0] == 0
    status, output = script("published_smoke.py")
    assert (status, named("FAILED", output)) == (1, names)


def test_verification_finds_altered_lost_and_shrunken_files(store, script, tmp_path):
    files = {"a.csv": b"row\n" * 100, "b.csv": b"row\n" * 100, "c.csv": b"row\n"}
    publish(writer("production"), write_export(tmp_path / "1", files))
    smaller = {"a.csv": b"row\n" * 90, "b.csv": b"row\n" * 89}
    release = publish(writer("ua"), write_export(tmp_path / "2", smaller, groups=["LOWR"]))
    store.put(f"releases/{release}/a.csv", b"ROW\n" * 90)
    status, output = script("release_verify.py", "--release", release)
    assert (status, named("FAILED", output)) == (1, {"hash: a.csv", "nothing lost", "nothing shrunken"})
    assert "c.csv is lost; group UPPR is lost" in output and "b.csv went from 100 to 89 rows" in output
    assert "a.csv went" not in output
    assert "nothing shrunken" in named(
        "passed", script("release_verify.py", "--release", release, "--max-shrink=11")[1]
    )
    store.put(f"releases/{release}/a.csv", smaller["a.csv"])
    with pytest.raises(FishwayError, match=r"c\.csv is lost"):
        script("release_promote.py", "--release=ua", "--drop=UPPR", DATA_ENV="production")
    publish(writer("ua"), write_export(tmp_path / "3", smaller | {"a.csv": b"row\n"}, groups=["LOWR"]))
    assert named("FAILED", script("release_verify.py", "--env=ua")[1]) == {"nothing shrunken"}
    with pytest.raises(FishwayError, match="is another"):
        script(
            "release_promote.py", "--release=ua", "--accept", release, "--drop=UPPR", DATA_ENV="production"
        )


def test_a_rollback_is_not_held_to_the_release_that_it_withdraws(script, tmp_path):
    publish(writer("production"), write_export(tmp_path / "1", {"a.csv": b"row\n"}))
    publish(writer("production"), write_export(tmp_path / "2", {"a.csv": b"row\n" * 9, "b.csv": b"row\n"}))
    script("release_promote.py", "--release=previous", DATA_ENV="production")
    status, output = script("release_verify.py")
    assert (status, named("skipped", output)) == (0, {"nothing lost", "nothing shrunken", "km within limits"})
    script("release_promote.py", "--release=previous", DATA_ENV="production")
    assert "nothing lost" in named("passed", script("release_verify.py")[1])


def test_freshness_fails_once_a_source_has_moved_upstream(script, export_of, tmp_path):
    source = tmp_path / "observations.parquet"
    name = f"bcfishobs.observations: {source.name}"
    source.write_text("monday")
    with plain_server(tmp_path) as (url, _):
        os.environ["SOURCES_MIRROR"] = url  # the store puts the environment back
        recorded = {
            "table": "bcfishobs.observations",
            "groups": [],
            "url": f"{url}/{source.name}",
            "sha256": "",
        }
        publish(
            writer("production"),
            export_of("a"),
            [recorded | {"version": remote.stamp(recorded["url"]).version}],
        )
        assert script("freshness_check.py", "--strict")[0] == 0
        source.write_text("a week later")
        os.utime(source, (0, 0))
        status, output = script("freshness_check.py")
        assert (status, named("FAILED", output)) == (1, {name})
        source.unlink()
        assert named("skipped", script("freshness_check.py")[1]) == {name}


@pytest.mark.parametrize("unset", ["S3_BUCKET", "DATA_BASE_URL"])
def test_a_release_is_a_reference_through_the_api_or_the_public_url(
    store, exported_basin, modelled_url, basin, unset
):
    release = publish(writer("ua"), exported_basin)
    del os.environ[unset]
    with db.connect(modelled_url) as conn:
        published, stored = (
            find_reference(conn, name).read(conn, basin.headwater) for name in ("release:UA", "schema:fresh")
        )
        assert published.columns == stored.columns
        assert sorted(published.rows) == sorted(stored.rows) != []
        assert published.version == find_reference(conn, f"release:{release}").version(conn, "") == release
        for name in ("2026-05-01-0123456789ab", "production", "previous"):
            with pytest.raises(ComparisonError, match="Cannot read release"):
                find_reference(conn, f"release:{name}").check(conn)
        with pytest.raises(UsageError, match="not the id of a release"):
            find_reference(conn, "release:newest")
