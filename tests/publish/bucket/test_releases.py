import itertools
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
from botocore.awsrequest import AWSResponse

from buckets import on_request, publish, summary, write_export, writer
from fishway.errors import FishwayError, UsageError
from fishway.publish import documents
from fishway.publish.bucket import releases, retention, s3
from support import ROOT

PART = 5 * 2**20  # the smallest that S3 allows


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(s3, "PART_BYTES", PART)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"DATA_ENV": ""}, "DATA_ENV is not set"),
        ({"DATA_ENV": "uat"}, '"uat" is not one of'),
        ({"S3_WRITE_ENABLED": ""}, "S3_WRITE_ENABLED=true"),
        ({"S3_WRITE_ENABLED": "false"}, "S3_WRITE_ENABLED=true"),
        ({"S3_BUCKET": ""}, "S3_BUCKET is not set"),
        ({"S3_BUCKET": "no-such-bucket"}, "NoSuchBucket"),
        ({"S3_BUCKET": "s3://a bucket"}, "Check S3_BUCKET"),
        ({"AWS_SECRET_ACCESS_KEY": "mistyped"}, "SignatureDoesNotMatch"),
    ],
)
def test_a_writer_with_bad_settings_refuses(store, export_of, settings, complaint):
    os.environ |= {"DATA_ENV": "ua"} | settings  # the store puts the environment back
    with pytest.raises(UsageError, match=complaint):
        publish(s3.Writer(), export_of("a"))
    assert store.listing() == {}


def test_a_ua_writer_cannot_name_productions_keys_or_change_a_release(store, export_of):
    release = publish(writer("production"), export_of("a"))
    before, ua = store.snapshot(), writer("ua")
    for key in (
        "../../latest.json",
        "/latest.json",
        "photos/../../../latest.json",
        f"releases/{release}/a.json",
    ):
        with pytest.raises(UsageError):
            ua.put(key, b"{}")
        with pytest.raises(UsageError):
            ua.delete(key)
    ua.delete("latest.json")
    assert store.snapshot() == before


def test_a_release_is_shared_and_only_the_pointer_is_scoped(store, export_of):
    folder = export_of("a")
    release = publish(writer("ua"), folder)
    assert store.json("environments/ua/latest.json")["release"] == release
    assert store.read(f"releases/{release}/manifest.json") == (folder / "manifest.json").read_bytes()
    assert all(key.startswith(("releases/", "environments/ua/")) for key in store.listing())
    for unpublished in ("", "environments/dev/"):
        assert requests.get(f"{store.url}/{unpublished}latest.json").status_code == 404


def test_an_unchanged_model_uploads_nothing_on_any_day_in_any_environment(store, export_of, monkeypatch):
    release = publish(writer("ua"), export_of("a"))
    shared, next_week = store.snapshot("releases/"), documents.now() + timedelta(7)
    monkeypatch.setattr(documents, "now", lambda: next_week)
    again, methods = writer("ua"), []
    on_request(again, lambda request: methods.append(request.method))
    assert publish(again, export_of("a")) == release
    assert set(methods) == {"GET"}
    assert publish(writer("dev"), export_of("a")) == release
    assert store.snapshot("releases/") == shared


def test_a_dry_run_needs_no_switch_and_lists_the_keys_that_a_real_run_writes(store, export_of):
    del os.environ["S3_WRITE_ENABLED"]
    dry = writer("ua", dry_run=True)
    publish(dry, export_of("a"))
    assert store.listing() == {}
    os.environ["S3_WRITE_ENABLED"] = "true"
    publish(writer("ua"), export_of("a"))
    assert sorted(dry.changes) == [f"write {key}" for key in sorted(store.listing())]


def test_an_illegal_key_or_a_changed_file_stops_the_run_before_the_first_upload(store, export_of, tmp_path):
    with pytest.raises(UsageError, match="'final' describes"):
        publish(writer("ua"), write_export(tmp_path / "bad", {"a.csv": b"a", "streams_final.fgb": b"b"}))
    folder = export_of("a")
    (folder / "summary.csv").write_bytes(summary().replace(b"LOWR", b"MIDL"))
    with pytest.raises(FishwayError, match=r"summary\.csv: its SHA-256"):
        publish(writer("ua"), folder)
    assert store.listing() == {}


@pytest.mark.parametrize("size", [10, PART + 10])
def test_an_object_in_a_release_is_never_overwritten_whole_or_in_parts(store, small_parts, tmp_path, size):
    key, ua = "releases/2026-05-01-0123456789ab/streams.fgb", writer("ua")
    for letter in (b"a", b"b"):
        (tmp_path / "file").write_bytes(letter * size)
        ua.create(key, tmp_path / "file")
    assert store.read(key) == b"a" * size
    assert ("-2" in store.s3.head_object(Bucket=store.name, Key=key)["ETag"]) == (size > PART)
    assert ua.unfinished_uploads() == []


def test_a_409_from_a_race_is_tried_again(store, export_of):
    class Body:
        def stream(self):
            yield b"<Error><Code>ConditionalRequestConflict</Code></Error>"

    ua, replies = writer("ua"), [AWSResponse("", 409, {}, Body())]
    ua._s3.meta.events.register(
        "before-send.s3.PutObject",
        lambda request, **_: replies.pop() if replies and request.url.endswith(".fgb") else None,
    )
    assert publish(ua, export_of("a")) == releases.served(ua).release
    assert not replies


@pytest.mark.parametrize("first_reply", ["lost", "lost, and the object altered", "the upload is gone"])
def test_no_such_upload_on_completion_is_a_success_only_if_the_object_is_there_and_right(
    store, small_parts, tmp_path, first_reply
):
    class Body:
        def stream(self):
            yield b"<Error><Code>NoSuchUpload</Code></Error>"

    key, ua, body, completions = (
        "releases/2026-05-01-0123456789ab/streams.fgb",
        writer("ua"),
        b"a" * (PART + 1),
        [],
    )
    (tmp_path / "file").write_bytes(body)

    def answer_as_r2(**_):
        completions.append(first_reply)
        if len(completions) > 1:
            return None
        if first_reply != "the upload is gone":
            store.put(key, body if first_reply == "lost" else body.upper())
        return AWSResponse("", 404, {}, Body())

    ua._s3.meta.events.register("before-send.s3.CompleteMultipartUpload", answer_as_r2)
    if "altered" in first_reply:
        with pytest.raises(FishwayError, match="is not what was uploaded"):
            ua.create(key, tmp_path / "file")
    else:
        ua.create(key, tmp_path / "file")
        assert (store.read(key), len(completions)) == (body, 1 if first_reply == "lost" else 2)


def test_a_write_that_landed_though_its_reply_was_lost_is_a_success(store, export_of):
    ua = writer("ua")
    # Asking for one retry of every write is what boto3 does when the first reply never comes.
    ua._s3.meta.events.register_first(
        "needs-retry.s3.PutObject", lambda attempts, **_: 0.001 if attempts == 1 else None
    )
    for words in "ab":
        assert publish(ua, export_of(words)) == releases.served(ua).release


def test_promoting_copies_nothing_and_serves_for_rollback_and_seeding(store, export_of):
    versions = [{"table": "dams", "version": "monday"}]
    first = publish(writer("ua"), export_of("a"), versions)
    production = writer("production")
    assert releases.promote(production, "ua") == first
    second = publish(writer("ua"), export_of("b"))
    shared = store.snapshot("releases/")
    assert releases.promote(production, second) == second
    assert releases.promote(production, "previous") == first
    assert releases.promote(writer("dev"), "production") == first
    assert store.snapshot("releases/") == shared
    assert store.json("latest.json")["previous"] == second
    for prefix in ("", "environments/dev/"):
        assert store.json(f"{prefix}latest.json")["release"] == first
        assert store.json(f"{prefix}build_state.json") == {
            "format": 1,
            "release": first,
            "upstream": versions,
        }


def test_a_release_that_another_environment_has_retired_keeps_its_source_versions(store, export_of):
    versions = [{"table": "dams", "version": "monday"}]
    first = publish(writer("ua"), export_of("a"), versions)
    publish(writer("ua"), export_of("b"))
    releases.promote(writer("production"), first)
    assert store.json("build_state.json")["upstream"] == versions


@pytest.mark.parametrize("name", ["dev", "previous", "2026-05-01-0123456789ab", "../latest.json", ""])
def test_promoting_what_does_not_exist_is_refused(store, name):
    with pytest.raises(UsageError):
        releases.promote(writer("production"), name)
    assert store.listing() == {}


@pytest.mark.parametrize(
    ("name", "body", "complaint"),
    [
        pytest.param("summary.csv", summary().replace(b"LOWR", b"MIDL"), "SHA-256", id="altered"),
        ("summary.csv", None, "missing"),
        ("manifest.json", b"{}", "has been altered"),
    ],
)
def test_a_damaged_release_is_not_served_until_it_is_mended(store, export_of, name, body, complaint):
    release = publish(writer("ua"), export_of("a"))
    key = f"releases/{release}/{name}"
    if body:
        store.put(key, body)
        with pytest.raises(FishwayError, match=complaint):
            publish(writer("production"), export_of("a"))
    else:
        store.delete(key)
    with pytest.raises(FishwayError, match=complaint):
        releases.promote(writer("production"), release)
    assert "latest.json" not in store.listing()
    store.delete(key)
    assert publish(writer("ua"), export_of("a")) == releases.promote(writer("production"), release)


def test_of_racing_publishers_one_wins_whole_and_the_others_fail_clearly(store, export_of):
    racers = [writer("ua") for _ in range(3)]
    barrier = threading.Barrier(len(racers), timeout=60)
    for racer in racers:
        on_request(racer, lambda r: r.method == "PUT" and r.url.endswith("latest.json") and barrier.wait())
    for heat in ("with no pointer yet", "with a pointer"):
        with ThreadPoolExecutor(len(racers)) as pool:
            runs = [pool.submit(publish, racer, export_of(f"{n} {heat}")) for n, racer in enumerate(racers)]
        (winner,) = [run.result() for run in runs if not run.exception()]
        assert store.json("environments/ua/latest.json")["release"] == winner
        assert store.json("environments/ua/build_state.json")["release"] == winner
        assert sum(f"it serves {winner}" in str(run.exception()) for run in runs) == 2
    for release in store.releases():
        releases.verify(racers[0], release)


def test_racing_publishers_of_the_same_model_both_win(store, export_of):
    slow = writer("ua")
    before = releases.served(slow)
    release = publish(writer("ua"), export_of("a"))
    assert releases.publish_folder(slow, export_of("a"), before) == release


class Killed(BaseException):
    pass


def test_a_publisher_that_dies_before_any_write_leaves_a_whole_release_and_can_be_rerun(store, export_of):
    healthy, outcomes = writer("production"), []
    for survives in itertools.count():
        old, doomed, writes = publish(healthy, export_of("old")), writer("production"), itertools.count()
        folder = export_of(f"attempt {survives}")

        def die(request, survives=survives, writes=writes):
            if request.method != "GET" and next(writes) >= survives:  # its tidying up is lost too
                raise Killed

        on_request(doomed, die)
        try:
            publish(doomed, folder)
            break
        except Killed:
            seen = store.json("latest.json")["release"]
        releases.verify(healthy, seen)
        new = publish(healthy, folder)
        assert store.json("latest.json")["release"] == store.json("build_state.json")["release"] == new
        outcomes.append({old: "old", new: "new"}[seen])
    # The claim, three files, two history records and the pointer; then the claim's end and the build state.
    assert outcomes == ["old"] * 7 + ["new"] * 2


def test_a_publisher_killed_between_parts_can_be_rerun_and_its_parts_are_pruned(
    store, export_of, small_parts, tmp_path
):
    production = writer("production")
    old = publish(production, export_of("old"))
    folder = write_export(tmp_path / "large", {"streams.fgb": b"\n" * (PART + 1), "summary.csv": summary()})
    program = f"""import os, pathlib, buckets
from fishway.publish.bucket import s3
s3.PART_BYTES = {PART}
writer = buckets.writer("production")
buckets.on_request(writer, lambda request: "partNumber=2" in request.url and os.kill(os.getpid(), 9))
buckets.publish(writer, pathlib.Path({str(folder)!r}))"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT / "tests").returncode == -signal.SIGKILL
    assert releases.served(production).release == old
    assert publish(production, folder) == releases.served(production).release != old
    retention.prune(production, retention.Retention())
    assert len(production.unfinished_uploads()) == 1
    retention.prune(production, retention.Retention(), documents.now() + timedelta(2))
    assert production.unfinished_uploads() == []
    assert store.listing("_internal/claims/") == {}
