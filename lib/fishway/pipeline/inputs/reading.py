"""Reading a group's inputs, with the digests of exactly the rows that were read."""

from collections.abc import Iterable, Iterator

import numpy as np

from fishway import db
from fishway.pipeline.inputs import queries
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.table import Table
from fishway.table_io import read_table

# What a barriers stage has read ahead for the model that follows it in this process, by group, input and signal.
_read_ahead: dict[tuple[str, str, str], tuple[Table, Digests]] = {}


def forget_what_was_read() -> None:
    _read_ahead.clear()


def read_inputs(
    conn: db.Connection, run: Run, wsg: str, names: Iterable[str]
) -> tuple[dict[str, Table], Digests]:
    digests: Digests = {}
    return dict(each_input(conn, run, wsg, list(names), digests)), digests


def each_input(
    conn: db.Connection, run: Run, wsg: str, names: list[str], digests: Digests, ahead: Iterable[str] = ()
) -> Iterator[tuple[str, Table]]:
    """Yield the inputs from one snapshot, adding to `digests`. Source inputs in `ahead` are kept for next time."""
    kept = {
        name: (wsg, name, queries.signal(run, name))
        for name in (*names, *ahead)
        if name not in queries.RESULTS
    }
    found = {name: each for name, key in kept.items() if (each := _read_ahead.pop(key, None))}
    _read_ahead.clear()
    with db.snapshot(conn):
        for name in names:
            found[name] = found.get(name) or _read_input(conn, run, wsg, name)
            digests |= found[name][1]
            yield name, found[name][0]
        for name in (name for name in ahead if name in kept):
            _read_ahead[kept[name]] = found.get(name) or _read_input(conn, run, wsg, name)
    queries.remember(conn, run, {(wsg, name): its_digests for name, (_, its_digests) in found.items()})


def _read_input(conn: db.Connection, run: Run, wsg: str, name: str) -> tuple[Table, Digests]:
    table = read_table(conn, queries.hashed_rows(run, name), queries.parameters(run) | {"wsgs": [wsg]})
    origins = table.origin.tolist() if name in queries.BY_ORIGIN else [None] * bool(len(table))
    digests = {}
    for origin in set(origins):
        hashes = table.row_hash[table.origin == origin] if origin else table.row_hash
        digests[queries.digest_key(name, origin)] = queries.digest_of(len(hashes), hashes.sum())
    # In order of their hashes, rows come the same way however the source table happens to store them.
    # Features are left, since they are many and the rules sort them by line and measure.
    if name != "features":
        table = table.take(np.argsort(table.row_hash))
    return table.drop("row_hash", "wsg", "origin"), digests
