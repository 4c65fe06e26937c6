"""Make some of a table's rows equal to given ones, by writing only those that differ."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
from psycopg import sql

from fishway import db
from fishway.table import Column, Table, null_unless
from fishway.table_io import column_types, read_table, write_table

_READ_AS_TEXT = ("ltree", "jsonb", "date")


def write_differences(
    conn: db.Connection, schema: str, name: str, wanted: Table, among: sql.Composable
) -> int:
    """Replace the rows where `among` holds by `wanted`, and return how many more rows there are than before.

    Equal values that are written differently, such as lists and tuples, only cost a needless write.
    """
    types = {
        column: kind for column, kind in column_types(conn, schema, name).items() if column in wanted.columns
    }
    table = sql.Identifier(schema, name)
    columns = [
        sql.SQL("{0}::text AS {0}" if kind in _READ_AS_TEXT else "{0}").format(sql.Identifier(column))
        for column, kind in types.items()
    ]
    statement = sql.SQL("SELECT ctid::text AS address, {} FROM {} WHERE {}")
    stored = read_table(conn, statement.format(sql.SQL(", ").join(columns), table, among))
    addresses = defaultdict(list)
    for row, address in zip(_rows(stored, types), stored.address.tolist(), strict=True):
        addresses[row].append(address)
    is_new = np.zeros(len(wanted), dtype=bool)
    for number, row in enumerate(_rows(wanted, types)):
        if addresses.get(row):
            addresses[row].pop()
        else:
            is_new[number] = True
    if left_over := [address for its_addresses in addresses.values() for address in its_addresses]:
        conn.execute(sql.SQL("DELETE FROM {} WHERE ctid = ANY (%s::tid[])").format(table), [left_over])
    if is_new.any():
        write_table(conn, schema, name, wanted.take(is_new))
    return len(wanted) - len(stored)


def _rows(table: Table, types: dict[str, str]) -> list[tuple[Any, ...]]:
    return list(zip(*(_values(table[column], kind) for column, kind in types.items()), strict=True))


def _values(column: Column, kind: str) -> list[Any]:
    if column.dtype.kind == "f":
        return null_unless(~np.isnan(column), column).tolist()
    values = column.tolist()
    if kind == "jsonb":
        plain = {text: json.dumps(json.loads(text), sort_keys=True) for text in set(values) if text}
        return list(map(plain.get, values))
    return values
