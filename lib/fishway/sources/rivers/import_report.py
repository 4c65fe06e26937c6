"""What an import found and did, for people to read."""

from pathlib import Path

from tabulate import tabulate

from fishway.sources.rivers import Imported
from fishway.sources.rivers.repairs import MEANINGS


def import_text(result: Imported, repairs_file: Path | None, *, dry_run: bool = False) -> str:
    """The facts, the repairs and what to do next."""
    rivers = f"{result.rivers:,}"
    if result.rivers > 1:
        rivers += f", of which the longest has {result.longest_river_km:,.1f} km with its tributaries"
    groups = result.groups
    facts = {
        "Lines": f"{result.lines:,}, with {result.length_km:,.1f} km of stream",
        "Rivers": rivers,
        **result.facts,
        "Barriers": f"{result.barriers:,} on streams" if result.barriers else "none (give BARRIERS=FILE)",
        "Groups": groups[0] if len(groups) == 1 else f"{len(groups)}, {groups[0]} to {groups[-1]}",
        "Projection": result.frame.crs,
    }
    if result.removed:
        facts["Removed"] = "; ".join(result.removed)
    parts = [f"{result.frame.name}\n{tabulate(facts.items(), tablefmt='plain', disable_numparse=True)}"]
    if result.repairs:
        rows = [(count, repair, MEANINGS[repair]) for repair, count in result.repairs.items()]
        where = f", with their places in {repairs_file}" if repairs_file and not dry_run else ""
        parts.append(f"Repairs{where}:\n{tabulate(rows, tablefmt='plain', intfmt=',')}")
    else:
        parts.append("Nothing needed repair.")
    parts.append("This was a dry run: nothing was changed." if dry_run else "Next: make dispatch")
    return "\n\n".join(parts)
