"""Cases on the loop that users live in: change a row, dispatch, look again."""

import json
import tempfile
from pathlib import Path
from statistics import median

from fishway import db
from fishway.bench.dataset import Dataset
from fishway.bench.measurements import Figure, Report
from fishway.bench.process import Run
from fishway.errors import UsageError

GROUP_FEATURES, FEW_GROUPS, MANY_GROUPS = 10_000, 4, 100


def few_and_many(few: Dataset, many: Dataset, jobs: int) -> Report:
    """Nothing to do, and one culvert fixed, in two databases whose groups are of one mean size.

    The two culverts are in groups of about the same size, so that the ratio is that of the databases alone.
    """
    idle, fixed, size = [], [], None
    for data in (few, many):
        data.load_unless_loaded()
        _dispatch(data, jobs)
    report = Report(
        f"{many.describe(list(many.sizes))}, with the floor of {len(few.sizes)}", few.floor(list(few.sizes))
    )
    report.has_targets = len(many.sizes) >= MANY_GROUPS
    for data in (few, many):
        groups = f"{len(data.sizes)} groups"
        idle.append(
            report.runs(f"nothing to do, {groups}", [_dispatch(data, jobs) for _ in range(data.rig.runs)])
        )
        wsg, depth = _headwater(data, size)
        size = data.sizes[wsg]
        _, dispatches = _fix_culverts(data, wsg, jobs)
        where = f"among {size:,} features, above {depth} of {groups}"
        fixed.append(report.runs(f"one culvert fixed {where}", dispatches))
    report.ratio("nothing to do, many against few", idle[1] / idle[0], 1.5)
    report.ratio("one culvert fixed, many against few", fixed[1] / fixed[0], 1.5)
    return report


def fix(data: Dataset, report: Report, jobs: int) -> Report:
    """Each run loads and dispatches a review that finds a bridge where a culvert was modelled."""
    wsg, depth = _headwater(data)
    loads, dispatches = _fix_culverts(data, wsg, jobs)
    in_all = [load.seconds + dispatch.seconds for load, dispatch in zip(loads, dispatches, strict=True)]
    report.times(f"one culvert fixed in {wsg}, above {depth} groups", in_all, 0.03 * report.floor.seconds)
    report.runs("- its load", loads)
    report.runs("- its dispatch", dispatches)
    report.phases(dispatches)
    report.add(Figure("groups modelled again", max(len(_modelled(run)) for run in dispatches), "", at_most=1))
    return report


def edits(data: Dataset, report: Report, jobs: int) -> Report:
    """One new observation, and one stream moved by a metre, against a forced run of the groups that change.

    A forced run also hashes the groups above and below. That is left out of it here, or any edit would look cheap.
    """
    wsg, depth = _headwater(data)
    idle = _dispatch(data, jobs).seconds
    features = data.rows(db.query("bench/features_to_edit"), {"wsg": wsg, "count": data.rig.runs})
    runs: dict[str, list[Run]] = {}
    for name, file in (("one new observation", "add_observation"), ("one edited stream", "move_stream")):
        for feature, species in features:
            data.rows(db.query(f"bench/{file}"), {"feature": feature, "species": species})
            runs.setdefault(name, []).append(_dispatch(data, jobs))
    changed = {code for its_runs in runs.values() for run in its_runs for code in _modelled(run)}
    forced = data.dispatch(",".join(sorted({wsg, *changed})), "--force", f"--jobs={jobs}")
    seconds = {group["wsg"]: group["seconds"] for group in json.loads(forced.output)}
    for name, its_runs in runs.items():
        report.runs(f"{name} in {wsg}, above {depth} groups", its_runs)
        report.phases(its_runs)
        baselines = [idle + sum(seconds[code] for code in {wsg, *_modelled(run)}) for run in its_runs]
        report.times("- a forced run of the groups that changed", baselines)
        ratios = [run.seconds / baseline for run, baseline in zip(its_runs, baselines, strict=True)]
        report.ratio("- against that", median(ratios), 2)
    return report


def _dispatch(data: Dataset, jobs: int) -> Run:
    return data.dispatch("all", f"--jobs={jobs}")


def _modelled(dispatch: Run) -> list[str]:
    return [group["wsg"] for group in json.loads(dispatch.output) if group["model"] == "ran"]


def _headwater(data: Dataset, features: int | None = None) -> tuple[str, int]:
    found = data.rows(db.query("bench/headwater", schema=data.rig.cfg.schema), [data.rig.runs, features])
    if not found:
        raise UsageError(
            f"No group of {data.name} has {data.rig.runs} culverts left to fix. Give a larger SIZE."
        )
    return found[0]


def _fix_culverts(data: Dataset, wsg: str, jobs: int) -> tuple[list[Run], list[Run]]:
    """The load and the dispatch of each run, which adds one row to a fix file."""
    loads, dispatches = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "user_modelled_crossing_fixes.csv")
        lines = ["modelled_crossing_id,structure,watershed_group_code"]
        for _, culvert, _ in data.culverts(wsg):
            lines.append(f"{culvert},OBS,{wsg}")
            file.write_text("\n".join(lines) + "\n", encoding="utf-8")
            loads.append(data.run("sources_load.py", file, "--replace=none"))
            dispatches.append(_dispatch(data, jobs))
    return loads, dispatches
