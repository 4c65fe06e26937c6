"""What a fetch did, or would do, in words."""

from fishway.sources.fetch.downloads import size_text
from fishway.sources.fetch.fetching import Fetched
from fishway.sources.fetch.scope import Groups
from fishway.sources.fetch.updates import Due


def of_groups(groups: Groups) -> str:
    """A line for each reason why a group is wanted."""
    reasons = {
        "Groups": groups.asked,
        "Below": groups.below,
        "Neighbours upstream": groups.above,
        "Neighbours over a ridge": groups.beside,
    }
    return "\n".join(f"{reason}: {', '.join(codes)}" for reason, codes in reasons.items() if codes)


def of_files(fetched: Fetched) -> str:
    """How many files were loaded, and of which datasets."""
    datasets = dict.fromkeys(update.source.dataset for update in fetched.loaded)
    names = f" ({', '.join(datasets)})" if datasets else ""
    return f"Files: {len(fetched.loaded)} loaded{names}, {len(fetched.unchanged)} unchanged"


def of_dry_run(due: list[Due], unchanged: int) -> str:
    """A line for each file that is due, and their total size."""
    total = size_text(sum(file.found.size_bytes or 0 for file in due))
    summary = f"Files: {len(due)} to download ({total}), {unchanged} unchanged. Nothing was changed."
    return "\n".join([*map(_fate, due), summary])


def _fate(file: Due) -> str:
    size = f" ({size_text(file.found.size_bytes)})" if file.found.size_bytes is not None else ""
    if file.found.version:
        return f"Would download and load {file.source.name}{size}"
    return f"Would download {file.source.name}{size}, and load it unless it is unchanged"
