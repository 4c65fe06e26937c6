"""Results as they are stored: what neighbouring segments share is kept once, and the views put it back."""

from bisect import bisect_left
from itertools import pairwise

import numpy as np

from fishway.config import Config
from fishway.store import layout
from fishway.table import Table, first_alike, null_unless, objects

_LONGEST_WHOLE_LIST = 600
_PIECES = 16


def stored_segments(cfg: Config, streams: Table, *results: Table) -> dict[str, Table]:
    """The segments, each pointing at the one stored copy of its codes and of its lists."""
    columns = Table(**{name: column for table in results for name, column in table.columns.items()})
    columns = columns.assign(feature_code=streams.feature_code)
    codes = [*layout.access_columns(cfg), *cfg.habitat_columns]
    outcome = [*layout.FLAGS, *codes, *layout.mapping_columns(cfg)]
    # Segments with the same crossings below have the same labels whatever those crossings' statuses. So rows are
    # told apart without their labels, which can then be replaced while the segments stay.
    tables = {}
    for name, key, names, told_apart_by in (
        ("segment_outcomes", "outcome_id", outcome, [*codes, "feature_code", "crossings_dnstr"]),
        ("downstream_lists", "downstream_id", layout.downstream_lists(cfg), layout.downstream_lists(cfg)),
        ("upstream_lists", "upstream_id", layout.UPSTREAM_LISTS, layout.UPSTREAM_LISTS),
    ):
        first = first_alike(*(columns[name] for name in told_apart_by))
        examples = np.flatnonzero(first == np.arange(len(first)))
        tables[name] = columns.select(*names).take(examples).assign(**{key: examples})
        streams = streams.assign(**{key: first})
    return {"streams": streams} | tables | _in_pieces(tables["upstream_lists"])


def _in_pieces(lists: Table) -> dict[str, Table]:
    """A river's list gains a few keys at each tributary, which leaves most of its pieces as they were."""
    texts = lists.observation_key_upstr.tolist()
    is_whole = np.array([len(text) <= _LONGEST_WHOLE_LIST for text in texts], dtype=bool)
    # Lists are sorted, and all are cut at the keys that divide the longest evenly.
    longest = max(texts, key=len, default="").split(";")
    first_keys = [longest[len(longest) * piece // _PIECES] for piece in range(1, _PIECES)]
    pieces: dict[str, int] = {}

    def piece_ids(text: str) -> tuple[int, ...]:
        keys = text.split(";")
        cuts = sorted({0, len(keys), *(bisect_left(keys, key) for key in first_keys)})
        return tuple(pieces.setdefault(";".join(keys[a:b]), len(pieces)) for a, b in pairwise(cuts))

    ids = objects(None if whole else piece_ids(text) for text, whole in zip(texts, is_whole, strict=True))
    whole_lists = null_unless(is_whole, lists.observation_key_upstr)
    return {
        "upstream_lists": lists.assign(observation_key_upstr=whole_lists, piece_ids=ids),
        "list_pieces": Table(piece_id=np.arange(len(pieces)), piece=objects(pieces)),
    }


def without_shared_tail(**tables: Table) -> dict[str, Table]:
    """Lists of the crossings downstream all end with those of the groups below, so that end is kept once."""
    lists = {name: table.crossings_dnstr.tolist() for name, table in tables.items()}
    listed = [text for texts in lists.values() for text in texts if text]
    tail = min(listed, key=len, default="")
    for text in listed:
        while not text.endswith(tail):
            tail = tail[1:]
    heads = {name: objects(text and text.removesuffix(tail) for text in lists[name]) for name in tables}
    return {name: table.assign(crossings_head=heads[name]) for name, table in tables.items()} | {
        "shared_tails": Table(crossings_tail=objects([tail]))
    }


def stored_totals(cfg: Config, totals: Table) -> dict[str, Table]:
    hundredths = {name: np.rint(totals[name] * 100) for name in layout.in_hundredths(cfg)}
    return {"crossings_totals": totals.assign(**hundredths)}
