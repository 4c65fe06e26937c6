"""An export of ten groups, against modelling them."""

import shutil

from fishway.bench.dataset import Dataset
from fishway.bench.group_cases import TYPICAL_FEATURES
from fishway.bench.measurements import Report


def export_against_model(data: Dataset) -> Report:
    """Both have two cores. The files are written afresh each time, and then removed."""
    data.load_unless_loaded()
    data.dispatch("all")
    wsgs = list(data.sizes)
    report = Report(data.describe(wsgs), data.floor(wsgs))
    report.has_targets = sum(data.sizes.values()) >= 10 * TYPICAL_FEATURES
    model_seconds = report.runs("forced run, JOBS=2", data.forced("all", "--jobs=2"))
    out, exports = data.logs / "export", []
    for _ in range(data.rig.runs):
        shutil.rmtree(out, ignore_errors=True)
        exports.append(data.run("data_export.py", f"--out={out}"))
    report.ratio("- against the model", report.runs("export", exports) / model_seconds, 1)
    report.size("- peak memory", max(run.own_bytes for run in exports))
    report.size("- peak memory of a helper", max(run.worker_bytes for run in exports))
    report.size("- files", sum(path.stat().st_size for path in out.iterdir()))
    shutil.rmtree(out)
    return report
