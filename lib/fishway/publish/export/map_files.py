"""The map's JSON files. A long list is cut into files in order of key, so that a page fetches only one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

Record = dict[str, Any]

_as_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
).encode


@dataclass
class MapFiles:
    folder: Path
    rows: dict[str, int] = field(default_factory=dict)  # of each file written

    def write(self, name: str, rows: int, /, **content: object) -> None:
        """Write <name>.json, which holds that many rows."""
        text = _as_json({"format": 1} | content)
        (self.folder / f"{name}.json").write_text(text, encoding="utf-8")
        self.rows[f"{name}.json"] = rows

    def write_in_parts(self, name: str, entries: Iterable[tuple[str, object]], size: int) -> list[str]:
        """Write sorted keys and values to map_<name>_0.json and on, `size` to a file. Returns each file's first key."""
        first_keys: list[str] = []
        rest = iter(entries)
        while part := dict(islice(rest, size)):
            self.write(f"map_{name}_{len(first_keys)}", len(part), **{name: part})
            first_keys.append(next(iter(part)))
        return first_keys


def known(**facts: object) -> Record:
    """The facts that are not None, NaN or empty."""
    # NaN is the one value that differs from itself.
    return {name: value for name, value in facts.items() if (value or value == 0) and value == value}
