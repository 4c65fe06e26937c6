"""Cases on single groups, and on how time and memory grow."""

import csv
import json
from pathlib import Path
from statistics import median

import numpy as np

from fishway.bench.dataset import Dataset
from fishway.bench.measurements import Figure, Report
from fishway.bench.process import Run

TYPICAL_FEATURES = 22_192
_SAVED_SCHEMA, _EXACT_SCHEMA = "saved", "exact"
_BARRIERS = 2000


def modelled_group(data: Dataset) -> tuple[str, Report]:
    """The largest group, modelled from a clean start, and a report that holds its floor."""
    data.load()
    wsg = list(data.sizes)[-1]
    data.dispatch(wsg)
    return wsg, Report(data.describe([wsg]), data.floor([wsg]))


def one_group(data: Dataset, *, seconds: float | None = None, floors: float | None = None) -> Report:
    """A forced run has `seconds`, or `floors` times the floor; the other jobs have fixed targets."""
    wsg, report = modelled_group(data)
    report.has_targets = seconds is not None or data.sizes[wsg] >= TYPICAL_FEATURES
    report.size("stored", data.stored_bytes())
    forced = data.forced(wsg)
    report.runs("forced run", forced, floors * report.floor.seconds if floors else seconds)
    report.phases(forced)
    report.memory(forced)

    repeats = range(data.rig.runs)
    reference = _reference(data, wsg)
    compared = [data.run("wsg_compare.py", f"--wsg={wsg}", f"--reference={reference}") for _ in repeats]
    report.runs(f"comparison with {reference}", compared, 2)
    disagreement = 100 - _agreement_pct(data, wsg, reference)
    report.add(Figure("length that disagrees, at worst", disagreement, "%", at_most=0.1))
    report.runs("nothing to do", [data.dispatch(wsg, reference=reference) for _ in repeats], 1)
    if culverts := data.culverts(wsg):
        fixed = [data.run("scenario_run.py", f"--fix={crossing}") for crossing, *_ in culverts]
        report.runs("scenario: a culvert fixed", fixed, 2)
        added = [data.run("scenario_run.py", f"--add={place}") for *_, place in culverts]
        report.runs("scenario: a barrier added", added, 2)
    return report


def _agreement_pct(data: Dataset, wsg: str, reference: str) -> float:
    """The default bundle corrects bcfishpass on purpose, so agreement with that is judged by the exact bundle."""
    schema = data.rig.cfg.schema
    if reference == "bcfishpass":
        schema = _EXACT_SCHEMA
        data.dispatch(wsg, "--config=bcfishpass", f"--schema={schema}", reference=reference)
    saved = data.logs / "compare" / schema / reference / f"{wsg}.csv"
    rows = csv.DictReader(saved.read_text(encoding="utf-8").splitlines())
    return min(float(row["agreement_pct"]) for row in rows if row["agreement_pct"])


def _reference(data: Dataset, wsg: str) -> str:
    """bcfishpass's own results where the dataset has them beside it, or else an earlier run."""
    expected = data.folder.parent / "expected"
    if expected.is_dir():
        data.run("reference_load.py", expected)
        return "bcfishpass"
    data.dispatch(wsg, f"--schema={_SAVED_SCHEMA}")
    return f"schema:{_SAVED_SCHEMA}"


def scaling(base: Dataset, more_groups: Dataset, larger_group: Dataset) -> Report:
    """With one job each, so that a second core cannot hide anything."""
    wsg, report = modelled_group(base)
    report.has_targets = base.sizes[wsg] >= TYPICAL_FEATURES
    runs = base.forced(wsg, "--jobs=1")
    seconds, memory = report.runs("one group", runs), _peak(runs)
    report.size("- peak memory", memory)
    for name, data in [("ten times the groups", more_groups), ("ten times as large", larger_group)]:
        data.load_unless_loaded()
        data.drop_schema(data.rig.cfg.schema)
        data.dispatch("all")
        runs = data.forced("all", "--jobs=1")
        report.ratio("- time, against one group", report.runs(name, runs) / seconds, 12)
        report.size("- peak memory", _peak(runs))
        report.ratio("- memory, against one group", _peak(runs) / memory, 10)
    return report


def _peak(runs: list[Run]) -> float:
    return median(max(run.own_bytes, run.worker_bytes) for run in runs)


def optimize(data: Dataset) -> Report:
    """A different problem in each run. There is no database in it; the floor is one group's."""
    _, report = modelled_group(data)
    report.subject = f"{_BARRIERS:,} generated barriers, with the floor of {report.subject}"
    # A deep tree, whose barriers lie in long series, is the harder kind.
    for shape, reach, share in [("bushy", _BARRIERS, 0.1), ("deep", 5, 0.4)]:
        runs = []
        for seed in range(data.rig.runs):
            table = data.logs / "barriers.csv"
            budget = share * _write_barriers(table, reach, np.random.default_rng(seed))
            runs.append(data.run("barriers_optimize.py", f"--table={table}", f"--budget={budget}", "--json"))
        report.runs(f"a {shape} tree, with {share:.0%} of the total cost to spend", runs, 30)
        report.size("- peak memory", _peak(runs))
        gap = max(json.loads(run.output)["gap_pct"] for run in runs)
        report.add(Figure("- optimality gap, at worst", gap, "%", at_most=0.1))
    return report


def _write_barriers(path: Path, reach: int, rng: np.random.Generator) -> float:
    """Each barrier lies above one of the `reach` before it. Returns their total cost."""
    ids = np.arange(1, _BARRIERS + 1)
    below = [None, *rng.integers(np.maximum(1, ids[1:] - reach), ids[1:])]
    cost = rng.lognormal(12, 0.8, _BARRIERS).round()
    habitat, passability = rng.lognormal(0, 1.2, _BARRIERS), rng.choice([0, 0, 0.25, 0.5, 0.75], _BARRIERS)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "downstream_id", "cost", "habitat", "passability"])
        writer.writerows(zip(ids, below, cost, habitat.round(3), passability, strict=True))
    return float(cost.sum())
