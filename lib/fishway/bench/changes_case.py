"""The change report for a typical group, after a repair and a stray barrier."""

from fishway.bench.dataset import Dataset
from fishway.bench.group_cases import TYPICAL_FEATURES, modelled_group
from fishway.bench.measurements import Report

_SNAPSHOT = "bench_before"
_TARGET_SECONDS = 5


def change_report(data: Dataset) -> Report:
    """The edits are loaded as files, and withdrawn afterwards."""
    wsg, report = modelled_group(data)
    report.has_targets = data.sizes[wsg] >= TYPICAL_FEATURES
    if not (culverts := data.culverts(wsg)):
        return report
    report.runs("snapshot", [data.run("snapshot_take.py", f"--name={_SNAPSHOT}", "--replace=all")])
    line, measure = culverts[-1][2].split(":")
    edits = {
        "user_modelled_crossing_fixes.csv": f"modelled_crossing_id,structure\n{culverts[0][1]},OBS\n",
        "user_barriers_definite.csv": f"barrier_type,blue_line_key,downstream_route_measure\nMISC,{line},{measure}\n",
    }
    folder = data.logs / "edits"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in edits.items():
        (folder / name).write_text(text, encoding="utf-8")
        data.run("sources_load.py", folder / name)
    data.dispatch(wsg)

    command, repeats = (
        ["changes_report.py", f"--reference=schema:{_SNAPSHOT}", f"--wsgs={wsg}"],
        range(data.rig.runs),
    )
    report.runs("change report", [data.run(*command) for _ in repeats], _TARGET_SECONDS)
    page = f"--out={folder / 'changes.html'}"
    report.runs("- with a map", [data.run(*command, page, "--replace=all") for _ in repeats], _TARGET_SECONDS)
    for name in edits:
        data.run("sources_unload.py", folder / name)
    data.drop_schema(_SNAPSHOT)
    return report
