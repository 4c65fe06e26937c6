"""The relations of docs/method.md, pair by pair and clause by clause: the oracle for the fast ones."""

from collections import namedtuple

Place = namedtuple("Place", "line measure wscode localcode")


def places(table):
    def labels(code):
        return None if code is None else tuple(code.split("."))

    return [
        Place(r.blue_line_key, r.downstream_route_measure, labels(r.wscode_ltree), labels(r.localcode_ltree))
        for r in table.rows()
    ]


def begins(prefix, code):
    return code[: len(prefix)] == prefix


def is_downstream(a, b, tolerance=0.001, inclusive=False):
    """b is downstream of a."""
    close = b.measure < a.measure or abs(a.measure - b.measure) <= tolerance
    if a.line == b.line and (close if inclusive else b.measure <= a.measure - tolerance):
        return True
    if not begins(b.wscode, a.wscode) or b.localcode is None:
        return False
    if b.wscode != a.wscode and b.localcode == b.wscode:
        return True
    if a.localcode is None:
        return False
    if a.localcode[: len(b.localcode)] > b.localcode:
        return True
    return b.wscode == a.wscode and a.line != b.line and a.localcode > b.localcode


def is_upstream(a, b, tolerance=0.001, inclusive=False):
    """b is upstream of a."""
    if not begins(a.wscode, b.wscode) or a.localcode is None:
        return False
    close = b.measure > a.measure or abs(a.measure - b.measure) <= tolerance
    if a.line == b.line and (close if inclusive else b.measure >= a.measure + tolerance):
        return True
    if a.localcode == a.wscode:
        other_reach = b.localcode is not None and b.localcode != a.localcode
        return a.line != b.line and (b.wscode != a.wscode or other_reach)
    if b.wscode > a.localcode and not begins(a.localcode, b.wscode):
        return True
    return b.wscode == a.wscode and b.localcode is not None and b.localcode > a.localcode
