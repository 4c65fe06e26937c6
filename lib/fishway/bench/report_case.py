"""The time to write a watershed's report."""

from fishway.bench.dataset import Dataset
from fishway.bench.group_cases import TYPICAL_FEATURES, modelled_group
from fishway.bench.measurements import Report

_TARGET_SECONDS = 10


def watershed_report(data: Dataset) -> Report:
    """With no option but the group: every species, and the default budget."""
    wsg, report = modelled_group(data)
    report.has_targets = data.sizes[wsg] >= TYPICAL_FEATURES
    runs = [data.run("report_build.py", f"--wsgs={wsg}") for _ in range(data.rig.runs)]
    report.runs("a report, with its plan", runs, _TARGET_SECONDS)
    report.memory(runs)
    report.size("- its file", (data.logs / "report.html").stat().st_size)
    return report
