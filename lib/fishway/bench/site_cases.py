"""The case for a list of sites and a plan."""

from fishway.bench.dataset import Dataset
from fishway.bench.group_cases import TYPICAL_FEATURES, modelled_group
from fishway.bench.measurements import Report

_SECONDS = 10


def sites(data: Dataset) -> Report:
    """The largest group's sites for every species, in each format that a crew takes; and a costed plan."""
    wsg, report = modelled_group(data)
    report.has_targets = data.sizes[wsg] >= TYPICAL_FEATURES
    area, repeats = f"--wsgs={wsg}", range(data.rig.runs)
    files = [f"--out={data.logs}/sites.{suffix}" for suffix in ("xlsx", "gpkg", "gpx", "kml")]
    listed = [data.run("sites_list.py", area, "--allow-stale", "--replace=all", *files) for _ in repeats]
    report.runs("sites, in four formats", listed, _SECONDS)
    planned = [data.run("barriers_optimize.py", area, "--budget=2e6") for _ in repeats]
    report.runs("a plan for 2 million, with its plot", planned)
    return report
