"""A whole form scored: each row's result and repair, and where the form says otherwise."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from fishway.field import scoring
from fishway.field.rates import Rates
from fishway.field.sizing import repair
from fishway.field.visit import Visit
from fishway.files.sheet import line_list
from fishway.files.terminal import as_text

_HEADINGS = ("row", "site", "stream", "score", "result", "fix", "span m", "by the rule")


def scored_rows(visits: Iterable[Visit], rates: Rates) -> list[dict[str, Any]]:
    """Score each visit from its measurements, and size its repair.

    Returns:
        For each visit: `row`, `pscis_id`, `reference`, `stream_name`, `score`, `result`, `fix`, `span_m`
        (metres) and `disagreements` (a list of sentences). `fix` and `span_m` are the crew's where they wrote
        any, and None where no repair is needed; `rule_fix` and `rule_span_m` are from the measurements alone.
    """
    return [_scored(visit, rates) for visit in visits]


def in_words(rows: list[dict[str, Any]], label: str) -> str:
    """The rows of `scored_rows` as a table, with counts and the disagreements. `label` names the file."""
    if not rows:
        return f"{label} has no visits: no row has a date."
    counts = Counter(row["result"] for row in rows)
    tally = ", ".join(f"{count} {result}" for result, count in counts.most_common())
    lines = [as_text(_HEADINGS, map(_cells, rows)), "", f"{label}: {tally}."]
    if resized := [row["row"] for row in rows if _is_resized(row)]:
        lines.append(f"The crew's fix or span is kept, and is not the rule's, on {line_list(resized)}.")
    disagreements = [
        f"Row {row['row']} disagrees: {words}." for row in rows for words in row["disagreements"]
    ]
    return "\n".join(lines + (disagreements or ["No row's score or result disagrees with its measurements."]))


def _scored(visit: Visit, rates: Rates) -> dict[str, Any]:
    result = scoring.result(visit)
    width_m, fill_m = visit.channel_width_m, visit.fill_depth_m
    by_rule = repair(result, rates, channel_width_m=width_m, fill_depth_m=fill_m)
    chosen = repair(
        result,
        rates,
        channel_width_m=width_m,
        fill_depth_m=fill_m,
        fix=visit.form_fix,
        span_m=visit.form_span_m,
    )
    return {
        "row": visit.row,
        "pscis_id": visit.pscis_id,
        "reference": visit.reference,
        "stream_name": visit.stream_name,
        "score": scoring.score(visit),
        "result": result,
        "fix": chosen.fix if chosen else None,
        "span_m": chosen.span_m if chosen else None,
        "rule_fix": by_rule.fix if by_rule else None,
        "rule_span_m": by_rule.span_m if by_rule else None,
        "disagreements": scoring.disagreements(visit),
    }


def _is_resized(row: dict[str, Any]) -> bool:
    return bool(row["rule_fix"]) and (row["fix"], row["span_m"]) != (row["rule_fix"], row["rule_span_m"])


def _cells(row: dict[str, Any]) -> list[object]:
    site = str(row["pscis_id"] or row["reference"] or "")
    by_rule = f"{row['rule_fix']} {row['rule_span_m']:g}" if _is_resized(row) else ""
    return [
        row["row"],
        site,
        row["stream_name"],
        row["score"],
        row["result"],
        row["fix"],
        row["span_m"],
        by_rule,
    ]
