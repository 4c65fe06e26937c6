"""The rollup over groups, as CSV for analysis and as Markdown for reading."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from fishway.compare import saved
from fishway.compare.agreement import (
    MAPPING_CODE,
    NOT_COMPARED,
    UNEXPLAINED,
    WITHIN_TOLERANCE,
    Row,
    in_order,
    measured_row,
)
from fishway.compare.step import ComparisonStep

SHOWN = ("wsg", "species", "habitat_type", "model_km", "reference_km", "diff_pct", "agreement_pct", "label")


def write_rollup(step: ComparisonStep, wsgs: Iterable[str]) -> Path:
    """Write `<reference>-rollup.csv` and `.md` beside the groups' folder, and return the second."""
    folder = saved.folder(step.schema, step.reference.name)
    outcomes = {wsg: step.outcomes.get(wsg, "its model failed") for wsg in sorted(wsgs)}
    rows = [row for outcome in outcomes.values() if isinstance(outcome, list) for row in outcome]
    failures = {wsg: outcome for wsg, outcome in outcomes.items() if isinstance(outcome, str)}
    blanks = [Row(wsg, "", "", None, None, None, None, None, None, NOT_COMPARED) for wsg in failures]
    saved.write_whole(Path(f"{folder}-rollup.csv"), saved.csv_text(Row._fields, [*rows, *blanks]))
    markdown = Path(f"{folder}-rollup.md")
    saved.write_whole(markdown, _markdown(step, rows, failures))
    return markdown


def totals(rows: Iterable[Row]) -> list[Row]:
    """Each species and habitat type over all groups, weighted by length."""
    alike: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        alike.setdefault((row.species, row.habitat_type), []).append(row)
    return in_order(
        measured_row(
            "all",
            *key,
            _sum(row.model_km for row in group),
            _sum(row.reference_km for row in group),
            _sum(row.agreeing_km for row in group) or 0,
            _sum(row.compared_km for row in group) or 0,
        )
        for key, group in alike.items()
    )


def _sum(lengths: Iterable[float | None]) -> float | None:
    known = [length for length in lengths if length is not None]
    return sum(known) if known else None


def format_rows(rows: Iterable[Row], columns: Sequence[str] = SHOWN, style: str = "simple") -> str:
    return _table([[getattr(row, column) for column in columns] for row in rows], columns, style)


def _table(cells: list[list], header: Sequence[str], style: str = "pipe") -> str:
    from tabulate import tabulate

    return tabulate(cells, header, tablefmt=style, floatfmt=".3f")


def _markdown(step: ComparisonStep, rows: list[Row], failures: dict[str, str]) -> str:
    by_group: dict[str, list[Row]] = {}
    for row in rows:
        by_group.setdefault(row.wsg, []).append(row)
    labels = {label for row in rows for label in f"{row.label};{row.corrections}".split(";")}
    parts = [
        f"# {step.schema} compared with {step.reference.name}",
        f"Groups compared: {len(by_group)} of {len(by_group) + len(failures)}. Bundle: {step.bundle}. "
        f"Tolerance: {step.taxonomy.tolerance_pct:g}%.",
    ]
    if failures:
        parts += ["## Not compared", _bullets(failures.items())]
    if rows:
        header = ["wsg", "lowest mapping-code agreement_pct", "lowest net_agreement_pct", "rows UNEXPLAINED"]
        parts += ["## Groups", _table([_group_line(group) for group in by_group.values()], header)]
        parts += ["## Totals", format_rows(totals(rows), SHOWN[1:-1], "pipe")]
    if differing := [row for row in rows if row.label not in (WITHIN_TOLERANCE, NOT_COMPARED)]:
        differing.sort(key=lambda row: row.label != UNEXPLAINED)
        parts += ["## Differences", format_rows(differing, (*SHOWN[:-1], "corrected_km", "label"), "pipe")]
    if corrections := [(name, about) for name, about in step.defects.items() if name in labels]:
        parts += ["## Defects of bcfishpass that the bundle corrects", _bullets(corrections)]
    if known := [(entry.label, entry.cause) for entry in step.taxonomy.differences if entry.label in labels]:
        parts += ["## Known differences", _bullets(known)]
    return "\n\n".join(parts) + "\n"


def _group_line(rows: list[Row]) -> list:
    codes = [row for row in rows if row.habitat_type == MAPPING_CODE and row.agreement_pct is not None]
    lowest = min(row.agreement_pct or 0 for row in codes), min(row.net_agreement_pct or 0 for row in codes)
    return [rows[0].wsg, *lowest, sum(row.label == UNEXPLAINED for row in rows)]


def _bullets(items: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- **{name}**: {' '.join(text.split())}" for name, text in items)
