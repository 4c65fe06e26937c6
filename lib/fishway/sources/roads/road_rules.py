"""The rules of data-raw/roads.yaml."""

from functools import cache
from typing import Any

import yaml

from fishway import paths

RAILWAY = "railway"
ROADS_TABLE = "transport_line"
RAILWAYS_TABLE = "gba_railway_tracks_sp"


@cache
def rules() -> dict[str, Any]:
    return yaml.load((paths.DATA_RAW / "roads.yaml").read_bytes(), yaml.CSafeLoader)
