"""A case's figures, each beside its multiple of the floor and its target."""

import csv
import os
import platform
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil
from tabulate import tabulate

from fishway.bench.floor import Floor
from fishway.bench.process import Run

MB = 1e6


class Figure(NamedTuple):
    figure: str
    value: float
    unit: str
    times_floor: float | None = None
    at_most: float | None = None
    spread: str = ""

    @property
    def verdict(self) -> str:
        return "" if self.at_most is None else "met" if self.value <= self.at_most else "MISSED"


@dataclass
class Report:
    subject: str
    floor: Floor
    has_targets: bool = True  # a target says nothing of a smaller size than it was set for
    figures: list[Figure] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.times("floor", [self.floor.seconds])
        self.size("floor, bytes copied", self.floor.bytes)

    def add(self, figure: Figure) -> None:
        self.figures.append(figure if self.has_targets else figure._replace(at_most=None))

    def times(self, name: str, seconds: list[float], at_most: float | None = None) -> float:
        middle = median(seconds)
        spread = f"{min(seconds):.3f} to {max(seconds):.3f} in {len(seconds)}" if len(seconds) > 1 else ""
        self.add(Figure(name, middle, "s", middle / self.floor.seconds, at_most, spread))
        return middle

    def runs(self, name: str, runs: list[Run], at_most: float | None = None) -> float:
        return self.times(name, [run.seconds for run in runs], at_most)

    def size(self, name: str, size: float, at_most_mb: float | None = None) -> None:
        self.add(Figure(name, size / MB, "MB", size / self.floor.bytes, at_most_mb))

    def ratio(self, name: str, value: float, at_most: float) -> None:
        self.add(Figure(name, value, "times", at_most=at_most))

    def phases(self, runs: list[Run]) -> None:
        """Summed over groups, so with several workers they come to more than the whole."""
        for phase in runs[0].phases:
            self.times(f"- {phase}", [median(run.phases.get(phase, 0) for run in runs)])

    def memory(self, runs: list[Run], worker_mb: float | None = None) -> None:
        self.size("peak memory, dispatcher", max(run.own_bytes for run in runs))
        if worker := max(run.worker_bytes for run in runs):
            self.size("peak memory, largest worker", worker, worker_mb)

    def table(self) -> str:
        rows = [(*figure, figure.verdict) for figure in self.figures]
        return tabulate(rows, [*Figure._fields, ""], floatfmt=("", ",.3f", "", ",.2f", ",.5g"))

    def append_to(self, path: Path, case: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8", newline="") as file:
            header = [] if file.tell() else [("case", "subject", *Figure._fields, "verdict")]
            rows = [(case, self.subject, *figure, figure.verdict) for figure in self.figures]
            csv.writer(file, lineterminator="\n").writerows(header + rows)


def machine() -> str:
    memory = psutil.virtual_memory().total / 1e9
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GB, "
        f"Python {platform.python_version()}, load average {psutil.getloadavg()[0]:.1f}"
    )
