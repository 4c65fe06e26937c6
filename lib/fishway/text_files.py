"""Users' bytes as text."""

from charset_normalizer import from_bytes

from fishway.errors import UsageError

# What editors and spreadsheets save, the strictest first: a short UTF-8 file such as 126°30'W is Windows-1252 too.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str = "The file") -> str:
    """The text of `data`, without a byte-order mark. `name` is what to call the file in an error."""
    return data.decode(encoding_of(data, name)).removeprefix("\ufeff")


def encoding_of(data: bytes, name: str = "The file") -> str:
    """The name of the codec that reads `data`. Raises UsageError if it is not text."""
    # No threshold, since a table of numbers and signs looks like noise to the library.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    if not matches:
        raise UsageError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index)
