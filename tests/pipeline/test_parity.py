"""Every column of the results against what bcfishpass computed from the same inputs."""

import numpy as np
import pandas as pd
import pytest

from fishway import db
from fishway.config import load_config
from fishway.pipeline.adapter import project_barriers
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from support import reference_data, scratch_database

SEGMENT, CROSSING = "segmented_stream_id", "aggregated_crossings_id"
LOADED_FOR_OTHER_TESTS = ("bulkley", "cascade")
CODES = {"wscode_ltree": "wscode", "localcode_ltree": "localcode"}


class Dataset:
    def __init__(self, name, conn):
        self.name, self.conn, self.read = name, conn, {}
        unstable = reference_data(name, "expected") / "unstable.csv"
        self.unstable = pd.read_csv(unstable, dtype=str) if unstable.exists() else None

    def has(self, table):
        return (reference_data(self.name, "expected") / f"bcfishpass.{table}.parquet").exists()

    def expected(self, table):
        if not self.has(table):
            pytest.skip(f"{self.name} has no {table}")
        return pd.read_parquet(reference_data(self.name, "expected", f"bcfishpass.{table}.parquet"))

    def ours(self, table):
        if table not in self.read:
            cursor = self.conn.execute(f"SELECT * FROM fresh.{table}")
            self.read[table] = pd.DataFrame(cursor.fetchall(), columns=[f.name for f in cursor.description])
        return self.read[table]

    def differences(self, table, expected, ours, key, tolerance=1e-6):
        """For each column that differs anywhere, how often, and the first key with both values."""
        expected, ours = expected.set_index(key), ours.set_index(key)
        if set(expected.index) != set(ours.index):
            return {"missing": sorted(set(expected.index) - set(ours.index))[:5],
                    "extra": sorted(set(ours.index) - set(expected.index))[:5]}  # fmt: skip
        found, ours = {}, ours.reindex(expected.index)
        for column in expected.columns:
            theirs, mine = plain(expected[column]), plain(ours[column])
            same = (theirs == mine) | (theirs.isna() & mine.isna())
            if pd.api.types.is_float_dtype(expected[column]):
                same |= (theirs.astype(float) - mine.astype(float)).abs() <= tolerance
            if self.unstable is not None:
                varies = (self.unstable.table == f"bcfishpass.{table}") & (self.unstable.column == column)
                same |= same.index.isin(self.unstable.key[varies])
            if not same.all():
                first = same.idxmin()
                found[column] = (int((~same).sum()), first, theirs[first], mine[first])
        return found


def plain(column):
    if column.dtype != object:
        return column
    return column.map(lambda value: ";".join(value) if isinstance(value, (list, np.ndarray)) else value)


@pytest.fixture(scope="module", params=["bulkley", "cascade", "thompson", "scale1", "generated"])
def dataset(request, reference_url):
    cfg = load_config("bcfishpass")
    loaded = reference_url(request.param) if request.param in LOADED_FOR_OTHER_TESTS else None
    with scratch_database(loaded) as url, db.connect(url) as conn:
        if not loaded:
            load_sources(conn, [reference_data(request.param, "inputs")])
        assert {result.model for result in dispatch(url, cfg, ["all"], jobs=1, replace=True)} == {"ran"}
        project_barriers(conn, cfg)
        yield Dataset(request.param, conn)


@pytest.mark.parametrize("table", ["streams", "streams_access", "streams_mapping_code"])
def test_every_segment_has_bcfishpass_id_and_values(dataset, table):
    assert dataset.differences(table, dataset.expected(table), dataset.ours(table), SEGMENT) == {}


def test_every_segment_has_bcfishpass_habitat_codes(dataset):
    table = "streams_habitat_linear"
    expected = dataset.expected(table)
    ours = expected[[SEGMENT]]
    for code in load_config().habitat_species:
        habitat = dataset.ours(f"streams_habitat_{code}")[[SEGMENT, "spawning", "rearing"]]
        ours = ours.merge(habitat.rename(columns={s: f"{s}_{code}" for s in ("spawning", "rearing")}))
    assert dataset.differences(table, expected, ours, SEGMENT) == {}


@pytest.mark.parametrize(
    "name",
    [
        *load_config().access_models,
        *("gradient", "falls", "subsurfaceflow", "user_definite"),
        *("anthropogenic", "pscis", "dams", "dams_hydro", "remediations"),
    ],
)
def test_the_projected_barrier_tables_are_bcfishpass_own(dataset, name):
    table = f"barriers_{name}"
    expected = dataset.expected(table).drop(columns="total_network_km", errors="ignore")
    if name == "gradient":
        expected = expected[expected.barrier_type >= "GRADIENT_15"]
    assert dataset.differences(table, expected, dataset.ours(table), f"{table}_id", tolerance=1e-3) == {}


def test_the_crossings_are_bcfishpass_own(dataset):
    expected = dataset.expected("crossings").rename(columns=CODES)
    differences = dataset.differences("crossings", expected, dataset.ours("crossings_vw"), CROSSING, 1e-3)
    # One assessment is exactly as near to two features, and bcfishpass takes whichever its sort leaves first.
    tied = (
        ["linear_feature_id", "downstream_route_measure", "utm_easting"] if dataset.name == "cascade" else []
    )
    assert {column: found[:2] for column, found in differences.items()} == dict.fromkeys(tied, (1, "500453"))


@pytest.mark.parametrize(
    ("table", "column"),
    [
        ("crossings_upstream_access", None),
        ("crossings_upstream_habitat", None),
        ("crossings_dnstr_crossings", "crossings_dnstr"),
        ("crossings_dnstr_barriers_anthropogenic", "barriers_anthropogenic_dnstr"),
        ("crossings_upstr_barriers_anthropogenic", "barriers_anthropogenic_upstr"),
        ("crossings_dnstr_observations", "observedspp_dnstr"),
        ("crossings_upstr_observations", "observedspp_upstr"),
    ],
)
def test_the_totals_and_lists_of_each_crossing_are_bcfishpass_own(dataset, table, column):
    ours = dataset.ours("crossings_vw")
    # bcfishpass takes the gradient from either segment at a crossing, and leaves out rows with nothing in them.
    expected = dataset.expected(table).drop(columns=["gradient", "watershed_group_code"], errors="ignore")
    expected = expected.rename(columns={"features_dnstr": column, "features_upstr": column})
    assert set(expected[CROSSING]) <= set(ours[CROSSING])
    expected = ours[[CROSSING]].astype(str).merge(expected, how="left")
    if (dataset.name, table) == ("scale1", "crossings_upstream_habitat"):
        # This reach is 5 m long, so the last digit of two sums, and so their order, decides how it rounds.
        below = [name for name in expected.columns if "belowupstrbarriers" in name]
        theirs, mine = (
            rows.loc[rows[CROSSING] == "1090000659", below].astype(float) for rows in (expected, ours)
        )
        assert np.allclose(theirs, mine, atol=0.0101)
        expected.loc[theirs.index, below] = mine.to_numpy()
    assert dataset.differences(table, expected, ours, CROSSING) == {}


def test_coho_on_the_bulkley_come_to_the_published_kilometres(dataset):
    if dataset.name != "bulkley":
        pytest.skip("a figure of the Bulkley alone")
    sums = ", ".join(
        f"round((sum(length_metre) FILTER (WHERE {column}_co > 0) / 1000)::numeric, 2)::float"
        for column in ("access", "spawning", "rearing")
    )
    assert dataset.conn.execute(f"SELECT {sums} FROM fresh.streams_vw").fetchone() == (475.97, 122.76, 166.47)


def test_every_total_is_complete_once_every_group_is_modelled(dataset):
    assert dataset.ours("crossings_vw").totals_complete.all()
