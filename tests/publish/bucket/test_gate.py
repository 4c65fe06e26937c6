"""Production's pointer moves to a much changed release only once that release is accepted."""

import json
import os
import re

import pytest

import released
from buckets import publish, summary, write_export, writer
from fishway import db
from fishway.config import load_config
from fishway.errors import FishwayError, UsageError
from fishway.pipeline.dispatch import dispatch
from fishway.publish.bucket import releases
from fishway.publish.bucket.gate_findings import BARRIER_FREE, Limits, Move, read_limits
from fishway.publish.bucket.safeguards import Consent
from fishway.sources.load import load_sources
from released_export import unpack_released_export

SERVED = {("LOWR", "co"): (200, 40, 60, 50), ("UPPR", "co"): (20, 4, 6, 5)}


def serving(store):
    return store.json("latest.json")["release"]


@pytest.mark.parametrize(
    ("habitat_type", "before", "after", "is_held"),
    [
        ("rearing", 200, 190, False),  # just 5%
        ("rearing", 200, 189.9, True),
        ("spawning", 20, 15, False),  # just 5 km
        ("spawning", 0, 5.1, True),
        ("accessible", 200, 211, True),
        (BARRIER_FREE, 50, 100, False),
        (BARRIER_FREE, 100, 50, True),
    ],
)
def test_a_move_counts_only_if_it_is_over_both_limits(habitat_type, before, after, is_held):
    assert Move("LOWR", "co", habitat_type, before, after).exceeds(Limits()) == is_held


def test_the_limits_are_settings(monkeypatch):
    monkeypatch.setenv("GATE_LIMIT_PCT", "2.5 %")
    assert read_limits() == Limits(pct=2.5, km=5)
    for text in ("-1", "nan", "five"):
        monkeypatch.setenv("GATE_LIMIT_KM", text)
        with pytest.raises(UsageError, match="GATE_LIMIT_KM must be a number"):
            read_limits()


def test_only_the_accepted_release_passes_and_a_rollback_always_does(store, script, export_of, caplog):
    production, ua = writer("production"), writer("ua")
    publish(production, export_of("first", SERVED | {("UPPR", "co"): (16, 1, 2, 1)}))
    good = publish(production, export_of("model", SERVED))
    releases.promote(ua, "production")
    mistaken = export_of("model", SERVED | {("LOWR", "co"): (120, 40, 60, 50)})
    bad = publish(ua, mistaken)
    assert "In ua it only reports" in caplog.text
    for args in (["--env=ua"], ["--release=ua"]):
        status, output = script("release_verify.py", *args)
        assert status == 1 and "LOWR co accessible went from 200.0 to 120.0 km (-40%)" in output
    assert script("release_verify.py", "--env=ua", GATE_LIMIT_KM="80")[0] == 0

    for consent in (Consent(), Consent(accept=good)):
        with pytest.raises(FishwayError, match=f"ACCEPT={bad}"):
            publish(production, mistaken, consent=consent)
        with pytest.raises(FishwayError, match=f"ACCEPT={bad}"):
            releases.promote(production, "ua", consent)
    script("release_promote.py", "--release=ua", "--accept", bad, "--dry-run", DATA_ENV="production")
    assert (serving(store), store.listing("_internal/accepted/")) == (good, {})

    script("release_promote.py", "--release=ua", "--accept", bad, DATA_ENV="production")
    record = store.json(f"_internal/accepted/{bad}.json")
    assert (serving(store), record["held_against"], len(record["faults"])) == (bad, good, 1)
    assert script("release_verify.py")[0] == 0
    assert re.search(rf"{bad} .* {record['accepted_at'][:10]}$", script("release_list.py")[1], re.MULTILINE)
    assert releases.promote(production, good) == serving(store) == good
    with pytest.raises(FishwayError, match=f"ACCEPT={bad}"):
        releases.promote(production, bad)

    smaller = export_of("model", SERVED, groups=["LOWR"])
    lost = publish(ua, smaller)
    with pytest.raises(UsageError, match=f"(?s)stop serving UPPR.*ACCEPT={lost}"):
        publish(production, smaller)
    assert publish(production, smaller, consent=Consent(accept=lost)) == serving(store)

    store.put(f"releases/{lost}/manifest.json", b"{}")
    with pytest.raises(FishwayError, match="cannot be compared"):
        publish(production, export_of("mended", SERVED))
    assert releases.promote(production, "previous") == good


def coho(accessible_km):
    return SERVED | {("LOWR", "co"): (accessible_km, 40, 60, 50)}


def test_a_rollback_may_go_back_several_releases_but_never_to_a_withdrawn_one_or_by_accident(
    store, script, export_of, monkeypatch
):
    production = writer("production")
    small = publish(production, export_of("small", SERVED, groups=["LOWR"]))
    releases.promote(writer("ua"), "production")
    good = publish(production, export_of("good", SERVED))
    with pytest.raises(UsageError, match="stop serving UPPR"):
        releases.promote(production, "ua")  # which has fallen behind, and serves production's `previous`

    bad = publish(writer("ua"), export_of("bad", coho(120)))
    releases.promote(production, bad, Consent(accept=bad))
    publish(production, export_of("as bad", coho(121)))
    assert script("release_verify.py", "--release", good)[0] == 0
    with monkeypatch.context() as mistyped:
        mistyped.setenv("GATE_LIMIT_KM", "five")
        assert releases.promote(production, good) == serving(store)
    with pytest.raises(FishwayError, match=f"ACCEPT={bad}"):
        releases.promote(production, bad)

    publish(production, export_of("mended", coho(199)))
    with pytest.raises(UsageError, match="stop serving UPPR"):
        releases.promote(production, small)
    assert releases.promote(production, small, Consent(drop=["UPPR"])) == serving(store)


def test_a_season_of_repairs_is_not_held_up(store, tmp_path):
    for barriers, free_km in [(100, 50), (60, 90)]:
        files = {
            "crossing_gains.csv": b"row\n" * barriers,
            "summary.csv": summary({("LOWR", "co"): (200, 40, 60, free_km)}),
        }
        assert publish(writer("production"), write_export(tmp_path / str(barriers), files)) == serving(store)


def test_in_ua_the_km_are_verified_against_productions_whatever_ua_served_before(script, export_of):
    good, ua = publish(writer("production"), export_of("good", SERVED)), writer("ua")
    for words, km, expected in [("first", 120, 1), ("as bad", 121, 1), ("mended", 199, 0)]:
        publish(ua, export_of(words, coho(km)))
        status, output = script("release_verify.py", "--env=ua")
        assert (status, f"beside production, which serves {good}" in output) == (expected, True)


def test_a_stray_barrier_is_named_and_held_beside_a_release_that_8db07bb_published(
    store, script, new_database, tmp_path
):
    anyway = Consent(synthetic=True)
    old = publish(writer("production"), unpack_released_export(tmp_path / "old"), consent=anyway)
    url = os.environ["PRODUCTION_DATABASE_URL"] = new_database(released.released_url())
    stray = tmp_path / "user_barriers_definite.csv"
    with db.connect(url) as conn:
        [(line, measure)] = conn.execute(
            "SELECT blue_line_key, round(downstream_route_measure) + 20 FROM fresh.streams_vw"
            " WHERE watershed_group_code = 'SYAC' AND access_co > 0 ORDER BY stream_magnitude DESC, 2 LIMIT 1"
        )
        stray.write_text(
            f"barrier_type,barrier_name,blue_line_key,downstream_route_measure\nMISC,Stray,{line},{measure}\n"
        )
        load_sources(conn, [stray])
    dispatch(url, load_config("bcfishpass"), ["all"], jobs=1)
    settings = {"DATA_ENV": "production", "CONFIG": "bcfishpass"}

    report = json.loads(
        script("changes_report.py", "--reference=release:production", "--json", **settings)[1]
    )
    (cause,) = report["causes"]
    assert (cause["what"], report["unexplained"]) == ('definite barrier "Stray" added', {})
    assert old in report["reference"] and cause["km"] < -5

    page, options = tmp_path / "summary", ["--allow-synthetic", f"--summary={tmp_path}/summary"]
    with pytest.raises(FishwayError, match=r'(?s)"Stray" added.*user_barriers_definite\.csv, line 2') as stop:
        script("data_publish.py", *options, **settings)
    (release,) = re.findall(r"ACCEPT=(\S+)", str(stop.value))
    del os.environ["PRODUCTION_DATABASE_URL"]
    with pytest.raises(FishwayError, match='"Stray" added'):
        script("release_promote.py", "--release", release, *options, **settings)
    assert serving(store) == old
    script("release_promote.py", "--release", release, "--accept", release, *options, **settings)
    assert serving(store) == release
    faults = store.json("latest.json")["accepted"]["faults"]
    assert [fault for fault in faults if " km" not in fault] == [], "the upgrade itself loses nothing"
    assert re.findall(r"^## (\w+)", page.read_text(), re.MULTILINE) == ["Stopped", "Stopped", "Accepted"]
    assert page.read_text().count('definite barrier "Stray" added') == 3
