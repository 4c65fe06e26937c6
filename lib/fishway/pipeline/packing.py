"""Results as they are stored: what neighbouring segments share is kept once, and the views put it back."""

from itertools import pairwise

import numpy as np

from fishway.config import Config
from fishway.pipeline import layout
from fishway.table import Table, first_like, null_unless, objects

_LONGEST_WHOLE_LIST = 600
# Observation keys are hexadecimal hashes, and lists of them are sorted. Any other text just cuts less evenly.
_PIECE_STARTS = [f";{digit}" for digit in "123456789abcdef"]


def stored_segments(cfg: Config, streams: Table, *results: Table) -> dict[str, Table]:
    """The segments, each pointing at the one stored copy of its codes and of its lists."""
    columns = Table(**{name: column for table in results for name, column in table.columns.items()})
    outcome = [*layout.FLAGS, *layout.access_columns(cfg), *cfg.habitat_columns, *layout.mapping_columns(cfg)]
    tables = {}
    for name, key, names in (
        ("segment_outcomes", "outcome_id", outcome),
        ("downstream_lists", "downstream_id", layout.downstream_lists(cfg)),
        ("upstream_lists", "upstream_id", layout.UPSTREAM_LISTS),
    ):
        first = first_like(zip(*(columns[name].tolist() for name in names), strict=True), len(columns))
        examples = np.flatnonzero(first == np.arange(len(first)))
        tables[name] = columns.select(*names).take(examples).assign(**{key: examples})
        streams = streams.assign(**{key: first})
    return {"streams": streams} | tables | _in_pieces(tables["upstream_lists"])


def _in_pieces(lists: Table) -> dict[str, Table]:
    """A river's list gains a few keys at each tributary, which leaves most of its pieces as they were."""
    texts = lists.observation_key_upstr.tolist()
    is_whole = np.array([len(text) <= _LONGEST_WHOLE_LIST for text in texts], dtype=bool)
    pieces: dict[str, int] = {}

    def piece_ids(text: str) -> tuple[int, ...]:
        cuts = [0]
        for start in _PIECE_STARTS:
            cuts.append(max(cuts[-1], text.find(start, cuts[-1])))
        return tuple(
            pieces.setdefault(text[a:b], len(pieces)) for a, b in pairwise([*cuts, len(text)]) if b > a
        )

    ids = objects(None if whole else piece_ids(text) for text, whole in zip(texts, is_whole, strict=True))
    whole_lists = null_unless(is_whole, lists.observation_key_upstr)
    return {
        "upstream_lists": lists.assign(observation_key_upstr=whole_lists, piece_ids=ids),
        "list_pieces": Table(piece_id=np.arange(len(pieces)), piece=objects(pieces)),
    }


def stored_totals(cfg: Config, totals: Table) -> dict[str, Table]:
    hundredths = {name: np.rint(totals[name] * 100) for name in layout.in_hundredths(cfg)}
    return {"crossings_totals": totals.assign(**hundredths)}
