"""An export's account of itself: what made it, whom to credit, and each file's hash, size and rows."""

import hashlib
import json
from pathlib import Path
from typing import Any

from fishway.publish.export.folder import MANIFEST
from fishway.publish.export.selection import Snapshot
from fishway.sources.fetch.catalogue import credits


def provenance(snapshot: Snapshot) -> dict[str, Any]:
    """The manifest without its files. Nothing in it tells when, or in which database, the model ran."""
    rows = snapshot.conn.execute(snapshot.query("provenance")).fetchall()
    sources = {table: source for row in rows for table, source in sorted(row[4].items())}
    return {
        "format": 1,
        "bundle": {"name": snapshot.cfg.name, "digest": snapshot.cfg.digest},
        "groups": snapshot.groups,
        "stale_groups": snapshot.stale,
        "missing_groups": snapshot.missing,
        "sources": sources,
        "credits": credits(sources),
        "synthetic": False,
    }


def write_manifest(provenance: dict[str, Any], rows: dict[str, int], folder: Path) -> dict[str, Any]:
    manifest = provenance | {
        "artifacts": {name: _artifact(folder / name, rows[name]) for name in sorted(rows)}
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return manifest


def _artifact(path: Path, rows: int) -> dict[str, Any]:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return {"sha256": digest, "size_bytes": path.stat().st_size, "rows": rows}
