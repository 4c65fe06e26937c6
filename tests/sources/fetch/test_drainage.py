import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import shapely

from fishway.errors import FishwayError
from fishway.source_tables import STREAMS as STREAMS_TABLE
from fishway.sources.fetch import scope
from public_hosts import GROUP_LIST, STREAMS
from publishers import GROUP, atlas_file, parquet_bytes
from support import reference_case, reference_data

RIVER, NORTH, SOUTH = "100", "100-200000", "100-500000"


def feature(group, line, measure, wscode, localcode=None, main_flow=None):
    padded = lambda code: code + "-000000" * (20 - code.count("-"))  # noqa: E731
    return {
        "watershed_group_code": group,
        "blue_line_key": line,
        "watershed_key": main_flow or line,
        "downstream_route_measure": float(measure),
        "fwa_watershed_code": padded(wscode),
        "local_watershed_code": padded(localcode or wscode),
    }


# The river runs from the sea through LOWR, MIDL and UPPR. NRTH joins it in LOWR, and STH1 in MIDL.
# STH2 is the top of the same creek, below its first tributary, so only its measure tells it from STH1.
PROVINCE = [
    feature("LOWR", 1, 0, RIVER),
    feature("LOWR", 1, 2000, RIVER, NORTH),
    feature("MIDL", 1, 4000, RIVER, "100-400000"),
    feature("MIDL", 1, 5000, RIVER, SOUTH),
    feature("UPPR", 1, 7000, RIVER, "100-700000"),
    feature("NRTH", 2, 0, NORTH),
    feature("STH1", 3, 0, SOUTH),
    feature("STH2", 3, 900, SOUTH),
    feature("ISLE", 4, 0, "920-100000"),
    feature("LOWR", 5, 0, "999-999999"),
    feature("ISLE", 6, 0, "999-999999", "999-999999-999999"),
]


def stream_files(streams):
    groups = pc.unique(streams[GROUP])
    files = {STREAMS.format(code): streams.filter(pc.field(GROUP) == code) for code in groups.to_pylist()}
    return {
        path: parquet_bytes(table)
        for path, table in (files | {GROUP_LIST: pa.table({GROUP: groups})}).items()
    }


@pytest.fixture
def needed(hosts, folder):
    def groups_needed(*asked, streams=PROVINCE):
        table = pa.Table.from_pylist(streams) if isinstance(streams, list) else streams
        hosts.files = stream_files(table) | hosts.files
        groups, _ = scope.groups_needed(list(asked), folder)
        return " ".join(groups.below), " ".join(groups.above)

    return groups_needed


def test_a_group_needs_all_that_lie_below_it_and_those_that_flow_straight_into_any_of_them(needed):
    assert needed("STH2") == ("LOWR MIDL STH1", "NRTH UPPR")
    assert needed("MIDL") == ("LOWR", "NRTH STH1 UPPR")
    assert needed("LOWR") == ("", "MIDL NRTH")
    assert needed("NRTH", "STH1") == ("LOWR MIDL", "STH2 UPPR")


def test_lines_off_the_network_join_no_groups(needed):
    assert needed("ISLE") == ("", "")


def test_a_group_with_two_outlets_drains_through_both(needed):
    streams = [*PROVINCE, feature("NRTH", 7, 0, "920-100000-300000")]
    assert needed("NRTH", streams=streams) == ("ISLE LOWR", "MIDL")


def test_two_groups_that_cross_into_each_other_each_need_the_other(needed):
    streams = [*PROVINCE, feature("NRTH", 7, 0, "920-900000"), feature("LOWR", 7, 50, "920-900000")]
    assert needed("LOWR", streams=streams) == ("NRTH", "MIDL")
    assert needed("NRTH", streams=streams) == ("LOWR", "MIDL")


def test_a_miscoded_side_channel_does_not_hide_the_groups_below(needed):
    streams = [*PROVINCE, feature("UPPR", 8, 0, RIVER, RIVER, main_flow=1)]
    assert needed("UPPR", streams=streams)[0] == "LOWR MIDL"


def test_a_miscoded_side_channel_puts_no_group_above_its_own(needed, folder):
    needed("NRTH", streams=[*PROVINCE, feature("UPPR", 8, 0, RIVER, RIVER, main_flow=1)])
    _, drainage = scope.groups_needed(["all"], folder)
    assert {group: " ".join(sorted(below)) for group, below in drainage.through.items() if below} == {
        "MIDL": "LOWR",
        "NRTH": "LOWR",
        "UPPR": "LOWR MIDL",
        "STH1": "LOWR MIDL",
        "STH2": "LOWR MIDL STH1",
    }


@pytest.mark.parametrize(
    "mouth",
    [
        [(1000, "100-500900"), (2000, "100-500000-010000")],  # not under its own watershed code
        [(1000, "100-400000"), (2000, "100-500000-010000")],
        [(1000, "100-500000-900000"), (2000, "100-500000-010000")],  # sound, but out of order
        [(0, "100-500900"), (2000, "100-500000-600000")],  # the only feature below the tributary
    ],
)
def test_a_miscoded_mouth_does_not_hide_its_group(needed, mouth):
    river = [feature("MIDL", 2, measure, SOUTH, localcode) for measure, localcode in mouth]
    streams = [feature("LOWR", 1, 0, RIVER), *river, feature("TRIB", 3, 0, "100-500000-300000")]
    assert needed("TRIB", streams=streams)[0] == "LOWR MIDL"


def test_a_mouth_miscoded_as_the_pines_is_does_not_hide_its_group(needed):
    codes = dict.fromkeys(["fwa_watershed_code", "local_watershed_code"], pa.string())
    options = pyarrow.csv.ConvertOptions(column_types=codes)
    case = reference_case("malformed_mouth_hides_group", "streams.csv")
    streams = pyarrow.csv.read_csv(case, convert_options=options).rename_columns({"group": GROUP})
    assert needed("TRIB", streams=streams)[0] == "LOWR MIDL"


def test_a_group_over_the_ridge_from_one_that_is_modelled_comes_too(hosts, needed, folder):
    west_to_east = ["ISLE", "LOWR", "NRTH", "MIDL", "STH1", "UPPR", "STH2"]
    outlines = [shapely.box(10_000 * n, 0, 10_000 * (n + 1), 10_000) for n in range(len(west_to_east))]
    groups = pa.table({"watershed_group_id": range(7), GROUP: west_to_east, "geom": shapely.to_wkb(outlines)})
    hosts.files[GROUP_LIST] = atlas_file(groups, "watershed_group_id")
    assert needed("NRTH") == ("LOWR", "MIDL")
    assert scope.groups_needed(["NRTH"], folder)[0].beside == ["ISLE"]


def test_only_a_few_columns_are_read_and_only_once(hosts, needed):
    geometry = [
        bytes([n]) + pa.compute.random(50_000).buffers()[1].to_pybytes() for n in range(len(PROVINCE))
    ]
    streams = pa.Table.from_pylist(PROVINCE).append_column("geometry", pa.array(geometry))
    needed("UPPR", streams=streams)
    spans = [span.removeprefix("bytes=").split("-") for span in hosts.ranges_asked(STREAMS.format("LOWR"))]
    assert (
        0
        < sum(int(last) - int(first) for first, last in spans)
        < len(hosts.files[STREAMS.format("LOWR")]) / 10
    )
    hosts.requests.clear()
    assert needed("STH1", streams=streams) == ("LOWR MIDL", "NRTH STH2 UPPR")
    assert hosts.paths_got() == set()


def test_a_group_is_traced_again_when_its_file_changes(hosts, needed):
    assert needed("ISLE") == ("", "")
    hosts.files[STREAMS.format("ISLE")] = parquet_bytes(
        pa.Table.from_pylist([feature("ISLE", 4, 0, "100-100000")])
    )
    assert needed("ISLE") == ("LOWR", "MIDL NRTH")


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_tracing_outlasts_a_bad_line(hosts, needed, honours_ranges):
    hosts.honours_ranges = honours_ranges
    hosts.fail(STREAMS.format("MIDL"), "cut", 500, 429)
    assert needed("UPPR") == ("LOWR MIDL", "NRTH STH1")


def test_a_stream_file_that_lacks_a_column_is_named(hosts, needed):
    hosts.files[STREAMS.format("ISLE")] = parquet_bytes(pa.table({"blue_line_key": [4]}))
    with pytest.raises(FishwayError, match=r"Cannot read the columns .*ISLE\.parquet"):
        needed("UPPR")


@pytest.mark.parametrize(
    ("dataset", "asked", "expected"),
    [
        ("thompson", "GUIC", ("LNIC THOM", "NICL")),
        ("thompson", "LNIC", ("THOM", "GUIC NICL")),
        ("cascade", "HORS", ("LOWR MIDL UPPR", "TRIB")),
        ("cascade", "TRIB", ("LOWR", "COWN MIDL")),
    ],
)
def test_the_reference_datasets_drain_as_they_are_known_to(needed, dataset, asked, expected):
    streams = pq.read_table(reference_data(dataset, "inputs", f"{STREAMS_TABLE.qualified}.parquet"))
    assert needed(asked, streams=streams) == expected
