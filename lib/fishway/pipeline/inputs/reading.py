"""Reading a group's inputs, with the digests of exactly the rows that were read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fishway import db
from fishway.pipeline.inputs import digest_cache, queries
from fishway.pipeline.inputs.queries import Digests
from fishway.pipeline.inputs.run import Run
from fishway.table import Table
from fishway.table_io import read_table


class Input(NamedTuple):
    table: Table
    digests: Digests


Inputs = dict[str, Input]


def read_inputs(
    conn: db.Connection, run: Run, wsg: str, names: Iterable[str]
) -> tuple[dict[str, Table], Digests]:
    """One group's inputs by name, from one snapshot, and their digests."""
    names, read = list(names), Inputs()
    return dict(each_input(conn, run, wsg, names, read)), digests_of(read, names)


def each_input(
    conn: db.Connection, run: Run, wsg: str, names: list[str], read: Inputs
) -> Iterator[tuple[str, Table]]:
    """Yield each input as it arrives. Those that `read` lacks are read from one snapshot, and added to it."""
    unread = [name for name in names if name not in read]
    with db.snapshot(conn):
        signals = digest_cache.signals(conn, run, unread, [wsg])
        for name in names:
            if name not in read:
                read[name] = _read_input(conn, run, wsg, name)
            yield name, read[name].table
    digest_cache.remember(conn, run, {(wsg, name): read[name].digests for name in unread}, signals)


def digests_of(read: Inputs, names: Iterable[str]) -> Digests:
    """The digests of some of the inputs that were read, together."""
    return {key: digest for name in names for key, digest in read[name].digests.items()}


def _read_input(conn: db.Connection, run: Run, wsg: str, name: str) -> Input:
    table = read_table(conn, queries.hashed_rows(run, name), queries.parameters(run) | {"wsgs": [wsg]})
    by_origin = {}
    if name in queries.BY_ORIGIN:
        origins, origin_of_row = np.unique(table.origin.astype(str), return_inverse=True)
        by_origin = {
            origin: table.row_hash[origin_of_row == number] for number, origin in enumerate(origins.tolist())
        }
    elif len(table):
        by_origin = {None: table.row_hash}
    digests = {
        queries.digest_key(name, origin): queries.digest_of(len(hashes), hashes.sum())
        for origin, hashes in by_origin.items()
    }
    # In order of their hashes, rows come the same way however the source table happens to store them.
    # Features are left, since they are many and the rules sort them by line and measure.
    if name != "features":
        table = table.take(np.argsort(table.row_hash))
    return Input(table.drop("row_hash", "wsg", "origin"), digests)
