"""Watershed codes as ranks, so that "greater than" and "begins with" are integer comparisons."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fishway.table import Column, Index, Mask, Table, is_in, sort_order

NULL = -1
ISOLATED = "999"


class CodeBook:
    """Some codes and all their prefixes, ranked label by label with a prefix before its extensions."""

    def __init__(self, codes: set[Any]) -> None:
        parent_of: dict[str, str] = {}
        unseen = codes - {None}
        while unseen:
            parents = {code: code.rpartition(".")[0] for code in unseen}
            parent_of |= parents
            unseen = set(parents.values()).difference(parent_of)
        # "." sorts before every digit, so text order is label order.
        ordered = sorted(parent_of)
        self.rank: dict[str | None, int] = {code: rank for rank, code in enumerate(ordered)}
        self.rank[None] = NULL
        # Each array has a last entry for NULL, which is index -1.
        self.parent = np.array([*map(self.rank.__getitem__, map(parent_of.__getitem__, ordered)), NULL])
        self.depth = np.zeros(len(self.parent), dtype=np.int64)
        ancestor = self.parent
        while (has_one := ancestor > 0).any():
            self.depth += has_one
            ancestor = self.parent[ancestor]
        self.depth[1:-1] += 1  # all but the empty code, which comes first, and NULL
        self.prefixes = np.repeat(np.append(np.arange(len(ordered)), NULL)[:, None], self.depth.max() + 1, 1)
        for depth in range(self.depth.max() - 1, -1, -1):
            longer = self.depth > depth
            self.prefixes[longer, depth] = self.parent[self.prefixes[longer, depth + 1]]

    def __len__(self) -> int:
        return len(self.parent)

    def ranks(self, codes: Column) -> Index:
        """The rank of each code, or NULL."""
        return np.fromiter(map(self.rank.__getitem__, codes.tolist()), dtype=np.int64, count=len(codes))

    def cut(self, code: Index, depth: Index) -> Index:
        """The first `depth` labels of each code."""
        return self.prefixes.take(code * self.prefixes.shape[1] + depth)

    def is_prefix(self, prefix: Index, code: Index) -> Mask:
        """Whether each prefix begins its code, or equals it."""
        return (self.cut(code, self.depth[prefix]) == prefix) & (prefix != NULL)


@dataclass(frozen=True, eq=False)
class Positions:
    """Places on the network. A segment or a feature stands at its start."""

    book: CodeBook
    line: Column
    measure: Column
    wscode: Index
    localcode: Index

    def __len__(self) -> int:
        return len(self.line)

    def __getitem__(self, rows: Mask | Index) -> "Positions":
        numbers = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = (self.line, self.measure, self.wscode, self.localcode)
        return Positions(self.book, *(column.take(numbers) for column in columns))

    def upward_order(self) -> Index:
        """By watershed code, local code and measure. Reversed, it lists what is downstream nearest first."""
        # SQL sorts null last, so a null local code leads a descending list.
        localcode = np.where(self.localcode == NULL, len(self.book), self.localcode)
        return sort_order(self.wscode, localcode, self.measure, self.line)


def code_book(*tables: Table) -> CodeBook:
    """Of both codes of every row of these tables."""
    columns = [table[name] for table in tables for name in ("wscode_ltree", "localcode_ltree")]
    return CodeBook(set().union(*(column.tolist() for column in columns)))


def positions(*tables: Table, book: CodeBook | None = None) -> list[Positions]:
    """The rows of each table as positions that can be related to one another. A `book` must have their codes."""
    book = book or code_book(*tables)
    return [
        Positions(
            book,
            table.blue_line_key,
            table.downstream_route_measure,
            book.ranks(table.wscode_ltree),
            book.ranks(table.localcode_ltree),
        )
        for table in tables
    ]


def is_connected(table: Table) -> Mask:
    """The rows that have both codes, and are not on an isolated line."""
    has_codes = table.wscode_ltree.astype(bool) & table.localcode_ltree.astype(bool)
    return has_codes & ~is_isolated(table)


def is_isolated(table: Table) -> Mask:
    """The rows whose watershed code has the first label that the Atlas keeps for lines off the network."""
    isolated = [
        code for code in set(table.wscode_ltree.tolist()) if code and code.partition(".")[0] == ISOLATED
    ]
    return is_in(table.wscode_ltree, isolated)
