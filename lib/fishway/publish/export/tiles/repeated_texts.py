"""Columns of text in which few values repeat, so that each value is handled once."""

from collections.abc import Callable

import pyarrow as pa


def relabelled(column: pa.DictionaryArray, label: Callable[[str], str | None] = str) -> pa.DictionaryArray:
    """The `label` of each text, or null where either is empty. Equal labels share one entry of the dictionary."""
    labels = [(text and label(text)) or None for text in column.dictionary.to_pylist()]
    return pa.array(labels, pa.string()).dictionary_encode().take(column.indices)
