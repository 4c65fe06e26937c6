"""Whether a disk has room for an export, asked before the work."""

import shutil
from pathlib import Path

from fishway.errors import FishwayError

# Every file of an export, and the largest again while it is written. Exports have measured 5,600 to 7,700.
BYTES_PER_SEGMENT = 6_000
PROVINCE_SEGMENTS = 6_000_000
PROVINCE_GROUPS = 246


def require_room(folder: Path, segments: int, cure: str) -> None:
    """Refuse, ending with `cure`, unless the disk of `folder` can hold an export of `segments` segments."""
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    needed, free = segments * BYTES_PER_SEGMENT, shutil.disk_usage(existing).free
    if free < needed:
        raise FishwayError(
            f"The files need about {_size(needed)} of disk, and {existing} has {_size(free)} free. "
            f"{cure} Nothing was written."
        )


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
