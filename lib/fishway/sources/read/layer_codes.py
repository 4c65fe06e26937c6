"""A layer's coded columns, with codes in place of the words that stand for them."""

import logging
from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from fishway.errors import UsageError
from fishway.sources.read.layer import Layer
from fishway.sources.read.vocabulary import Vocabulary, hexadecimal_id, vocabulary_of

log = logging.getLogger(__name__)

_WORDS_LISTED = 10


@dataclass
class LayerCodes:
    layer: Layer
    _unknown: Counter[str] = field(default_factory=Counter)  # what is wrong: in how many rows

    def coded(self, column: str, values: pa.Array) -> pa.Array:
        """A batch of a column as codes, in text. Other columns come back as they are."""
        vocabulary = vocabulary_of(column)
        if vocabulary is None and column != "cabd_id":
            return values
        if isinstance(values, pa.ExtensionArray):
            return values
        texts = values.cast(pa.string())
        counts = pc.value_counts(texts.drop_null())
        words = counts.field("values")
        if vocabulary is None:
            codes = [hexadecimal_id(word) for word in words.to_pylist()]
            return pa.array(codes, pa.string()).take(pc.index_in(texts, words))
        found = zip(words.to_pylist(), counts.field("counts").to_pylist(), strict=True)
        known = [self._code(column, vocabulary, word, rows) for word, rows in found]
        return pa.array(known, pa.string()).take(pc.index_in(texts, words))

    def _code(self, column: str, vocabulary: Vocabulary, word: str, rows: int) -> str | None:
        try:
            code = vocabulary.code(word)
        except ValueError as error:
            self._unknown[f"{column} {error}"] += rows
            code = vocabulary.unknown
        return None if code is None else str(code)

    def report_unknown_words(self) -> None:
        """A user can correct their file, so it is refused. A published one is used as far as it is understood."""
        lines = [
            f"{self.layer.label}, {rows:,} {'row' if rows == 1 else 'rows'}: {problem}."
            for problem, rows in self._unknown.most_common(_WORDS_LISTED)
        ]
        if len(self._unknown) > _WORDS_LISTED:
            lines.append(
                f"{self.layer.label}: {len(self._unknown) - _WORDS_LISTED:,} more words are not known."
            )
        if lines and not self.layer.file.is_published:
            raise UsageError("\n".join([*lines, "Correct these words, or leave them blank."]))
        for line in lines:
            log.warning("%s Counted as unknown.", line)
