"""Everything that made a slice, as named digests; and in words, how two such records differ."""

import hashlib
import json
from typing import Any

from fishway.pipeline.inputs.queries import INPUTS, Digests
from fishway.pipeline.inputs.run import Run

# Raise this with any change to the code that can change a stored result.
MODEL_VERSION = 2
EDITED = "edited"
NO_RESULTS = "none"

_WORDS = {
    "model_version": "the model version changed",
    "bundle": "the bundle changed",
    "thresholds": "habitat thresholds changed",
    "method": "the habitat method changed",
    "run_groups": "the run groups changed",
    "drainage": "the groups that drain through it changed",
    "unloaded": "the groups or streams that are not loaded changed",
    EDITED: "it was built from hand-edited working tables",
}


def fingerprint(content: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def with_settings(run: Run, stage: str, wsg: str, digests: Digests) -> Digests:
    """The digests of a stage's inputs, with those of the settings that it reads besides."""
    result = digests | {"model_version": str(MODEL_VERSION), "bundle": run.cfg.digest}
    observed_in = [key.rpartition(" ")[2] for key in digests if key.startswith("upstream_observations in")]
    for code in (wsg, *observed_in):
        result["presence" if code == wsg else f"presence in {code}"] = ",".join(
            sorted(run.presence.get(code, ()))
        )
    if stage == "barriers":
        return result | {"run_groups": str(wsg in run.methods)}
    return result | {
        "run_groups": ",".join(code for code in run.below[wsg] if code in run.methods),
        "method": run.methods.get(wsg, ""),
        "thresholds": hashlib.sha256(run.thresholds_text.encode()).hexdigest()[:16],
    }


def totals_digests(run: Run, wsg: str, stored: dict[tuple[str, str], str]) -> Digests:
    """Totals are made from the stored slices of the group and of the run groups above it, and name the rest."""
    digests = {"unloaded": fingerprint([run.gap_lines.get(wsg), run.unloaded_outlets.get(wsg)])}
    digests["drainage"] = run.survey_digests.get(wsg, {}).get("wsg_drainage", "")
    for code in (wsg, *run.above[wsg]):
        is_there = code in run.methods and ("model", code) in stored and ("barriers", code) in stored
        digests[f"results in {code}"] = stored["model", code] if is_there else NO_RESULTS
    digests["barriers"] = stored.get(("barriers", wsg), NO_RESULTS)
    return digests


def changed_keys(before: Digests, now: Digests) -> list[str]:
    """The keys whose digests differ."""
    keys = [key for key in before | now if before.get(key) != now.get(key)]
    # A group's presence is recorded only while it has observations, whose own digest tells of their going.
    return [key for key in keys if not key.startswith("presence in") or (key in before and key in now)]


def changes(before: Digests, now: Digests, wsg: str) -> list[str]:
    """What differs, in words."""
    keys = changed_keys(before, now)
    if overriding := [key for key in ("model_version", "bundle", EDITED) if key in keys]:
        return [_WORDS[overriding[0]]]
    phrases = []
    for key in sorted(keys):
        name, _, origin = key.partition(" in ")
        subject = {"presence": "species presence"}.get(name) or INPUTS.get(name, name)
        phrases.append(_WORDS.get(key) or f"{subject} changed in {origin or wsg}")
    return list(dict.fromkeys(phrases))
