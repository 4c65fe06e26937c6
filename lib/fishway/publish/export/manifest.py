"""An export's account of itself: what made it, whom to credit, and each file's hash, size and rows."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fishway.frame import Frame
from fishway.pipeline.inputs.catalogue import read_catalogue
from fishway.pipeline.inputs.fingerprints import MODEL_VERSION
from fishway.publish.documents import MANIFEST, file_digest
from fishway.publish.export.folder import HAS_ADDITIONS, Draft
from fishway.publish.export.selection import Snapshot
from fishway.sources.fetch.published_files import credits

_SYNTHETIC_CREDIT = {
    "dataset": "synthetic",
    "credit": "A basin invented by Fishway; it describes no real place",
    "licence": "MIT",
    "licence_url": "https://opensource.org/license/mit",
}


def provenance(snapshot: Snapshot) -> dict[str, Any]:
    """The manifest without its files. Nothing in it tells when, or in which database, the model ran."""
    sources = _source_versions(snapshot)
    some_synthetic, all_synthetic = snapshot.synthetic
    if not snapshot.frame.is_atlas:
        real_credits = [_imported_credit(snapshot.frame)]
    else:
        real_credits = [] if all_synthetic else credits(sources)
    return {
        "format": 1,
        "bundle": {"name": snapshot.cfg.name, "digest": snapshot.cfg.digest, "model_version": MODEL_VERSION},
        "groups": snapshot.groups,
        "stale_groups": snapshot.stale,
        "missing_groups": snapshot.missing,
        "stale_groups_outside": snapshot.stale_outside,
        "sources": sources,
        "credits": [*real_credits, _SYNTHETIC_CREDIT] if some_synthetic else real_credits,
        "synthetic": some_synthetic,
    }


def _imported_credit(frame: Frame) -> dict[str, str]:
    """Only the user knows an imported network's licence."""
    return {"dataset": "network", "credit": frame.credit or frame.name, "licence": "", "licence_url": ""}


def _source_versions(snapshot: Snapshot) -> dict[str, list[str]]:
    """Versions only: the paths that files were loaded from are private, and differ between machines."""
    recorded = [row[0] for row in snapshot.conn.execute(snapshot.query("stale_sources"), [snapshot.stale])]
    # A current group is what today's sources give, whichever earlier ones it was last computed from.
    if snapshot.stale != snapshot.groups:
        recorded.append(read_catalogue(snapshot.conn, with_signals=False).origins)
    return {
        table: sorted({sources.get(table, {}).get("source_version") for sources in recorded} - {None})
        for table in sorted(set().union(*recorded))
    }


def write_manifest(provenance: dict[str, Any], rows: dict[str, int], draft: Draft) -> dict[str, Any]:
    """Write and return the manifest of a draft. `rows` has the count of rows of each file, by name."""
    names = sorted(rows)
    with ThreadPoolExecutor(4) as threads:
        entries = threads.map(lambda name: _artifact(draft.folder / name, rows[name]), names)
        artifacts = dict(zip(names, entries, strict=True))
    if draft.added_to and draft.added_to.name in artifacts:
        artifacts[draft.added_to.name][HAS_ADDITIONS] = True
    manifest = provenance | {"artifacts": artifacts}
    (draft.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return manifest


def _artifact(path: Path, rows: int) -> dict[str, Any]:
    return {"sha256": file_digest(path), "size_bytes": path.stat().st_size, "rows": rows}
