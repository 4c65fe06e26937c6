"""What must be asked for before a pointer moves, and a rollback that meets a publish."""

import os
import shutil
from datetime import timedelta

import pytest

from buckets import on_request, publish, writer
from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.publish import documents
from fishway.publish.bucket import publishing, releases
from fishway.publish.bucket.safeguards import Consent

THREE = ("HORS", "LOWR", "UPPR")


def serving(store):
    return store.json("latest.json")["release"]


def test_a_served_group_goes_only_if_it_is_named_or_by_a_rollback(store, script, export_of):
    production = writer("production")
    small = publish(production, export_of("small", groups=["HORS"]))
    large = publish(production, export_of("large", groups=THREE))
    candidate = publish(writer("ua"), export_of("candidate", groups=["HORS"]))
    before = store.snapshot()
    for drop, complaint in [
        ([], "stop serving LOWR, UPPR"),
        (["LOWR"], r"(?s)stop serving UPPR.*DROP=LOWR,UPPR"),
        (["all"], "stop serving LOWR, UPPR"),
        (THREE, "DROP names HORS, which the release holds"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            publish(production, export_of("another", groups=["HORS"]), consent=Consent(drop))
        with pytest.raises(UsageError, match=complaint):
            releases.promote(production, "ua", Consent(drop))
    assert store.snapshot() == before

    assert releases.promote(production, "previous") == small
    assert releases.promote(production, large) == large
    for _ in ("once", "and again, with nothing left to drop"):
        script("release_promote.py", "--release=ua", "--drop=lowr, uppr", DATA_ENV="production")
        assert serving(store) == candidate
    assert script("release_verify.py")[0] == 0, "a drop that was asked for is no loss"


def test_synthetic_streams_reach_production_only_when_asked_even_by_a_rollback(store, export_of):
    production, invented = writer("production"), export_of("invented", synthetic=True)
    with pytest.raises(UsageError, match="synthetic"):
        publish(production, invented)
    assert store.listing() == {}
    publish(production, invented, consent=Consent(synthetic=True))
    real = publish(production, export_of("real"))
    with pytest.raises(UsageError, match="synthetic"):
        releases.promote(production, "previous")
    assert serving(store) == real


def test_publishing_refuses_before_it_exports_or_models(
    store, script, export_of, modelled_url, basin, monkeypatch
):
    os.environ |= {"UA_DATABASE_URL": modelled_url, "PRODUCTION_DATABASE_URL": modelled_url}
    began = documents.now()
    publish(writer("ua"), export_of("a", groups=basin.groups))
    monkeypatch.setattr(publishing, "write_export", lambda *_: pytest.fail("It began to export."))
    with pytest.raises(UsageError, match="synthetic"):
        publishing.publish(writer("production"), load_config())
    with pytest.raises(FishwayError, match="Since this run began, ua has gone from nothing to"):
        script("data_publish.py", f"--started={began.isoformat()}", DATA_ENV="ua")
    releases.promote(writer("production"), "ua")
    for command in (["publish_check.py"], ["publish_check.py", "--before-fetch"]):
        with pytest.raises(UsageError, match=f"stop serving .*{basin.dam_group}"):
            script(*command, "--wsgs", basin.headwater.lower(), DATA_ENV="production")

    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=14 * 10**9))
    assert script("publish_check.py", DATA_ENV="ua")[0] == 0
    with pytest.raises(FishwayError, match=r"has 14\.0 GB free.*RUNNER"):
        script("publish_check.py", "--wsgs=all", "--before-fetch", DATA_ENV="ua")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=10**5))
    with pytest.raises(FishwayError, match="TMPDIR"):
        publishing.publish(writer("ua"), load_config())


def test_a_rollback_that_meets_a_publish_never_ends_on_the_release_that_it_withdraws(store, export_of):
    production = writer("production")
    good, bad = (publish(production, export_of(words)) for words in ("good", "bad"))

    publisher_saw = releases.served(production)
    releases.promote(production, "previous")
    for words in ("bad", "later"):
        with pytest.raises(FishwayError, match=f"it serves {good}"):
            releases.publish_folder(production, export_of(words), publisher_saw)
    with pytest.raises(UsageError, match="was rolled back from"):
        publish(production, export_of("bad"))

    releases.promote(production, bad)
    slow, landed = writer("production"), []

    def publish_once(request):
        if request.url.endswith(f"{good}/streams.fgb") and not landed:
            landed.append(publish(production, export_of("later")))

    on_request(slow, publish_once)
    assert releases.promote(slow, "previous") == serving(store) == good
    assert [store.json("latest.json")["previous"]] == landed

    releases.promote(production, bad)
    asked = documents.now()
    later = publish(production, export_of("later"))
    with pytest.raises(FishwayError, match=f"has gone from {bad} to {later}"):
        releases.promote(production, "previous", started=asked)
    assert serving(store) == later


def test_files_are_hashed_only_while_the_pointer_is_new_if_that_is_asked(
    store, script, export_of, monkeypatch
):
    release = publish(writer("production"), export_of("a"))
    store.put(f"releases/{release}/summary.csv", b"altered")
    assert script("release_verify.py", "--hash-hours=30")[0] == 1
    later = documents.now() + timedelta(hours=31)
    monkeypatch.setattr(documents, "now", lambda: later)
    assert [script("release_verify.py", *args)[0] for args in (["--hash-hours=30"], [])] == [0, 1]


@pytest.mark.parametrize("password", ["hunter2", "12/hunter2", "a@b#hunter2", "?hunter2"])
def test_a_password_in_a_url_setting_is_refused_and_never_repeated(store, script, password, caplog):
    caplog.set_level("DEBUG", "fishway")
    url = store.url.replace("://", f"://crew:{password}@")
    for name, setting in [
        ("release_list.py", "AWS_ENDPOINT_URL"),
        ("release_list.py", "S3_BUCKET"),
        ("release_verify.py", "DATA_BASE_URL"),
    ]:
        with pytest.raises(UsageError) as refusal:
            script(name, **{setting: url})
        assert "hunter2" not in str(refusal.value) + caplog.text
