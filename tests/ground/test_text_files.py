import random

import pytest

from fishway.errors import UsageError
from fishway.text_files import decode

WORDS = [
    "Rivière",
    "Sts’ailes",
    "Tŝilhqot’in",
    "126°30'W",
    "½ m – ok",
    "“x”",
    "K'ómoks",
    "µS/cm",
    "±5",
    "m²",
    "€",
    "x",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_and_long_files_read_as_they_were_typed(encoding):
    rng = random.Random(1)
    words = [word for word in WORDS if "ŝ" not in word or encoding != "cp1252"]
    for _ in range(200):
        text = "a,b\n1,2\n" * rng.choice([0, 1, 400]) + ",".join(rng.choices(words, k=rng.randint(1, 4)))
        assert decode(text.encode(encoding)) == text


def test_an_empty_file_is_empty_text_and_bytes_that_are_no_text_are_refused():
    assert decode(b"") == ""
    with pytest.raises(UsageError, match=r"fixes\.csv is not text"):
        decode(b"\x81\x8d\x90", "fixes.csv")
