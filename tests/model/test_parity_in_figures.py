"""Parity without the reference datasets.

bcfishpass_km.csv holds the kilometres that bcfishpass (commit a7022299) gave for one of Fishway's own synthetic
basins, by group, column and code. If the generator changes, the figures must come from bcfishpass again.
"""

import csv
from pathlib import Path

import pytest

from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin

KILOMETRES = r"""
    SELECT key, value, watershed_group_code, sum(length_metre) / 1000
    FROM fresh.streams_vw s, jsonb_each_text(to_jsonb(s))
    WHERE key ~ '^(access|spawning|rearing|mapping_code)_' AND value ~ '^[1-9A-Z]'
    GROUP BY 1, 2, 3"""


def test_a_synthetic_basin_has_bcfishpass_kilometres_by_group_species_and_code(conn, database_url, tmp_path):
    basin = write_basin(tmp_path, features=800, groups=4, seed=11)
    load_sources(conn, [basin.folder])
    dispatch(database_url, load_config("bcfishpass"), ["all"], jobs=1)

    with Path(__file__).with_name("bcfishpass_km.csv").open() as file:
        rows = list(csv.DictReader(file))
    expected = {(row["column"], row["code"], wsg): float(row[wsg]) for row in rows for wsg in basin.groups}
    ours = {(column, code, wsg): km for column, code, wsg, km in conn.execute(KILOMETRES)}
    assert len(rows) > 100
    assert dict.fromkeys(expected, 0) | ours == pytest.approx(expected, abs=0.00051)
