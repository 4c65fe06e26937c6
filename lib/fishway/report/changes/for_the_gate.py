"""The causes that the gate shows, from the two releases' own files."""

from contextlib import ExitStack
from pathlib import Path

from fishway.publish.bucket.gate import Explanation
from fishway.publish.bucket.gate_findings import Findings

MOST_GROUPS = 10  # each takes a few seconds to read from a bucket
CAUSES_SHOWN = 5


def explain(findings: Findings, url: str | None = None, schema: str = "") -> Explanation:
    """The largest causes in the groups that changed most. With a database, the user's rows too."""
    # Imported here, so that a rollback does not wait for them.
    from fishway import db
    from fishway.compare.changes.editions import folder_edition, release_edition
    from fishway.compare.changes.finding import changes_between
    from fishway.compare.changes.own_rows import OwnRows
    from fishway.report.changes import as_text

    assert findings.served
    before, after = (
        folder_edition(files, release)
        if isinstance(files, Path)
        else release_edition(files, release, release)
        for release, _, files in (findings.served, findings.candidate)
    )
    groups = sorted(findings.changed_groups[:MOST_GROUPS])
    with ExitStack() as stack:
        own_rows = OwnRows(stack.enter_context(db.connect(url)), schema) if url else None
        changes = changes_between(before, after, groups, own_rows)
    if len(findings.changed_groups) > MOST_GROUPS:
        count = len(findings.changed_groups)
        changes.notes.append(
            f"These are the {MOST_GROUPS} groups that changed most, of {count}. `make changes` has all."
        )
    text = "\n".join([*as_text.cause_lines(changes, CAUSES_SHOWN), *changes.notes])
    return Explanation(text, as_text.markdown(changes, level=3))
