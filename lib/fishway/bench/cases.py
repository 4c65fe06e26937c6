"""The cases, and which data each runs on."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from fishway import paths, settings
from fishway.bench import (
    changes_case,
    export_case,
    group_cases,
    import_case,
    report_case,
    rerun_cases,
    site_cases,
)
from fishway.bench.dataset import Dataset, Rig
from fishway.bench.measurements import Report
from fishway.bench.province import PROVINCE_FEATURES, PROVINCE_GROUPS, Province
from fishway.errors import UsageError, did_you_mean

_SMALL_FEATURES = 2167
_GROUPS_MIN = 10


class Bench:
    def __init__(self, rig: Rig, size: int, jobs: int, source: Path | None, chosen: list[str]) -> None:
        self.rig, self.size, self.jobs, self.source = rig, size, jobs, source
        known: dict[str, Callable[[], Report]] = {
            "small": lambda: group_cases.one_group(
                self._real("small", "bulkley", _SMALL_FEATURES), seconds=3
            ),
            "typical": lambda: group_cases.one_group(self._typical, floors=3),
            "scaling": self._scaling,
            "optimize": lambda: group_cases.optimize(self._typical),
            "sites": lambda: site_cases.sites(self._typical),
            "report": lambda: report_case.watershed_report(self._typical),
            "changes": lambda: changes_case.change_report(self._typical),
            "import": lambda: import_case.import_lines(self.rig, self.size),
            "export": self._export,
            "groups": self._few_and_many,
            # The floor needs a model, so the load is reported after the run that follows it.
            "province": lambda: self._province.province(),
            "load": lambda: self._province.load(),
            "idle": lambda: self._province.idle(),
            "window": lambda: self._province.window(),
            "fix": lambda: self._province.fix(),
            "edits": lambda: self._province.edits(),
            "among": lambda: self._province.among(),
            "growth": lambda: self._province.growth(),
        }
        if unknown := sorted(set(chosen) - {*known, "all"}):
            name = unknown[0]
            raise UsageError(
                f'"{name}" is not one of the cases: {", ".join(known)}.{did_you_mean(name, known)}'
            )
        if source and not source.is_dir():
            raise UsageError(f"{source} is not a folder of source tables.")
        self.cases = {name: case for name, case in known.items() if {name, "all"} & set(chosen)}

    @cached_property
    def _province(self) -> Province:
        count = max(_GROUPS_MIN, round(self.size * PROVINCE_GROUPS / PROVINCE_FEATURES))
        data = self._generated(f"basin_{self.size}", self.size, count)
        return Province(data, self.jobs, reload="load" in self.cases)

    @property
    def _group_features(self) -> int:
        return min(group_cases.TYPICAL_FEATURES, self.size // 10)

    @property
    def _typical(self) -> Dataset:
        if self.source:
            return Dataset(self.rig, "typical", self.source.absolute(), is_synthetic=False)
        return self._real("typical", "scale1", self._group_features)

    def _scaling(self) -> Report:
        features = self._group_features
        return group_cases.scaling(
            self._generated("one_group", features, 1),
            self._generated("ten_groups", 10 * features, 10),
            self._generated("large_group", 10 * features, 1),
        )

    def _export(self) -> Report:
        return export_case.export_against_model(self._generated("ten_groups", 10 * self._group_features, 10))

    def _few_and_many(self) -> Report:
        features = min(rerun_cases.GROUP_FEATURES, self.size // _GROUPS_MIN)
        few, many = rerun_cases.FEW_GROUPS, min(rerun_cases.MANY_GROUPS, self.size // features)
        return rerun_cases.few_and_many(
            self._generated("few_groups", few * features, few),
            self._generated("many_groups", many * features, many),
            self.jobs,
        )

    def _generated(self, name: str, features: int, count: int) -> Dataset:
        return Dataset(self.rig, name, self.rig.generated(features, count), is_synthetic=True)

    def _real(self, name: str, reference_dataset: str, features: int) -> Dataset:
        """The reference dataset where there is one, or else a generated group of its size."""
        datasets = settings.get("FISHWAY_TEST_DATA") or paths.project_dir().parent / "shared" / "data"
        folder = Path(datasets, reference_dataset, "inputs").absolute()
        if folder.is_dir():
            return Dataset(self.rig, name, folder, is_synthetic=False)
        return self._generated(name, features, 1)
