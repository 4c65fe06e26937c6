from datetime import timedelta

import pytest

from buckets import on_request, publish, writer
from fishway.errors import FishwayError, UsageError
from fishway.publish import documents
from fishway.publish.bucket import releases
from fishway.publish.bucket.retention import Retention, prune

AT_ONCE = Retention(production_days=0, other_days=0, newest=0)


def after(days):
    return documents.now() + timedelta(days, minutes=1)


def test_each_release_goes_on_its_own_clock_unless_it_is_served_pinned_or_among_the_last(store, export_of):
    production, ua = writer("production"), writer("ua")
    pinned, retired, in_dev, *last_three = (publish(production, export_of(n)) for n in range(6))
    candidate, in_ua = (publish(ua, export_of(words)) for words in ("candidate", "in ua"))
    releases.pin(production, pinned)
    releases.promote(writer("dev"), in_dev)
    kept, others = {pinned, in_dev, in_ua, *last_three}, store.snapshot("environments/")
    for days, expected in [(13, {retired, candidate}), (14, {retired}), (89, {retired}), (90, set())]:
        prune(production, Retention(), after(days))
        assert store.releases() == kept | expected
    releases.pin(production, pinned, remove=True)
    prune(production, AT_ONCE, after(0))
    assert store.releases() == {in_dev, in_ua, last_three[-1]}
    assert store.snapshot("environments/") == others


def test_a_dry_run_lists_what_a_real_run_deletes(store, export_of):
    for words in "ab":
        publish(writer("production"), export_of(words))
    before, dry = store.snapshot(), writer("production", dry_run=True)
    prune(dry, AT_ONCE, after(0))
    assert store.snapshot() == before
    prune(writer("production"), AT_ONCE, after(0))
    assert set(dry.changes) == {f"delete {key}" for key in before.keys() - store.listing().keys()} != set()


def test_ua_prunes_only_its_own_old_data_whatever_is_pinned(store, export_of):
    ua, production = writer("ua"), writer("production")
    releases.pin(production, publish(ua, export_of("a")))
    publish(ua, export_of("abandoned"))
    publish(ua, export_of("c"))
    for each in (ua, production):
        each.put("conditions/crossings.json", b"{}")
    before = store.listing()
    prune(ua, Retention(), after(13))
    assert store.listing() == before
    prune(ua, Retention(), after(14))
    assert set(store.listing("environments/")) == {
        f"environments/ua/{n}.json" for n in ("latest", "build_state")
    }
    assert all(key.startswith("environments/ua/") for key in before.keys() - store.listing().keys())
    with pytest.raises(UsageError, match="Pins are production's"):
        releases.pin(ua, "ua")


def test_a_pruner_that_runs_at_any_moment_of_a_publish_or_a_promotion_takes_nothing_it_needs(
    store, export_of
):
    ua, dev, production, pruned_during = writer("ua"), writer("dev"), writer("production"), []

    def prune_before(request):
        prune(production, AT_ONCE, after(0))
        pruned_during.append(request.url.rpartition("/")[2])

    def retire_a_release(words):
        retired = publish(production, export_of(words))
        publish(production, export_of("later"))
        return retired

    unused = retire_a_release("unused")
    on_request(ua, lambda request: request.method != "GET" and prune_before(request))
    releases.verify(production, publish(ua, export_of("a")))
    assert {"streams.fgb", "manifest.json", "latest.json"} <= set(pruned_during)
    assert unused not in store.releases()

    def is_after_the_claim(request):
        return f"/releases/{old}/" in request.url and store.listing("environments/dev/_internal/claims/")

    unused, old = retire_a_release("unused"), retire_a_release("old")
    pruned_during.clear()
    on_request(dev, lambda request: is_after_the_claim(request) and prune_before(request))
    releases.verify(production, releases.promote(dev, old))
    assert {"streams.fgb", "manifest.json"} <= set(pruned_during)
    assert unused not in store.releases()


@pytest.mark.parametrize("moment", ["before the pruner's claim", "at the first deletion"])
def test_a_promotion_during_a_prune_saves_the_release_or_fails_clearly(store, export_of, moment):
    production, outcomes = writer("production"), []
    old = publish(production, export_of("old"))
    publish(production, export_of("later"))
    saved = moment == "before the pruner's claim"

    def promote_once(request):
        if request.method == ("PUT" if saved else "DELETE") and not outcomes:
            try:
                outcomes.append(releases.promote(writer("ua"), old))
            except FishwayError as error:
                outcomes.append(str(error))

    on_request(production, promote_once)
    prune(production, AT_ONCE, after(0))
    assert outcomes[0].startswith(old if saved else f"Release {old} is being pruned")
    assert (old in store.releases()) == ("environments/ua/latest.json" in store.listing()) == saved


def test_an_abandoned_upload_is_given_a_day_and_strangers_files_are_left(store):
    for key in ("releases/2026-05-01-0123456789ab/streams.fgb", "releases/notes.txt"):
        store.put(key, b"x")
    prune(writer("production"), AT_ONCE, after(0))
    assert len(store.listing()) == 2
    prune(writer("production"), AT_ONCE, after(1))
    assert list(store.listing()) == ["releases/notes.txt"]


def test_nothing_is_pruned_while_any_pointer_is_unreadable(store, export_of):
    publish(writer("ua"), export_of("a"))
    store.put("environments/ua/latest.json", b"[")
    before = store.listing()
    with pytest.raises(FishwayError, match=r"environments/ua/latest\.json is damaged"):
        prune(writer("production"), AT_ONCE, after(100))
    assert store.listing() == before


def test_a_negative_age_is_refused():
    with pytest.raises(UsageError):
        Retention(other_days=-1)
