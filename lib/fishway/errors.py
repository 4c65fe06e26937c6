"""The two kinds of failure that reach an operator as a message instead of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class FishwayError(Exception):
    """Work failed."""

    exit_status = 1


class UsageError(FishwayError):
    """Bad usage, settings or input; nothing was changed."""

    exit_status = 2


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    nearest = get_close_matches(word, list(choices), n=1, cutoff=0.4)
    return f" Did you mean {nearest[0]}?" if nearest else ""
