import csv
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely

from fishway import db
from fishway.compare.agreement import compare_segments
from fishway.compare.references import find_reference
from fishway.compare.snapshot import load_reference, loaded_groups
from fishway.errors import UsageError
from script_outcomes import run_in_process
from support import reference_data, scratch_database

TABLES = {
    "streams": [
        "watershed_group_code",
        "blue_line_key",
        "downstream_route_measure",
        "upstream_route_measure",
    ],
    "streams_access": ["access_bt"],
    "streams_habitat_linear": ["spawning_bt"],
    "streams_mapping_code": ["mapping_code_bt"],
}


def streams(groups=("LOWR", "UPPR"), **changes):
    """Two hundred 100 m segments in each group; every other one is spawning habitat."""
    rows = [
        {
            "segmented_stream_id": f"{wsg}.{n}",
            "watershed_group_code": wsg,
            "blue_line_key": line,
            "downstream_route_measure": 100.0 * n,
            "upstream_route_measure": 100.0 * (n + 1),
            "access_bt": n % 2,
            "spawning_bt": n % 2,
            "mapping_code_bt": "SPAWN;NONE" if n % 2 else "",
        }
        for line, wsg in enumerate(groups)
        for n in range(200)
    ]
    rows[-1] |= changes
    return pa.Table.from_pylist(rows)


def as_folder(folder, table):
    for index, (name, columns) in enumerate(TABLES.items()):
        part = table.select(["segmented_stream_id", *columns])
        pq.write_table(part[::-1] if index % 2 else part, folder / f"bcfishpass.{name}.parquet")
    return folder


def as_published(folder, table, keep=1.0, **options):
    lines = [shapely.LineString([(n, 0), (n + 1, 0)]).wkb for n in range(len(table))]
    layer, path = folder / "bcfishpass.streams_vw.fgb", folder / "bcfishpass.streams_vw.fgb.zip"
    shape = {"geometry_name": "geom", "geometry_type": "LineString", "crs": "EPSG:3005"}
    pyogrio.write_arrow(table.append_column("geom", pa.array(lines)), layer, **shape, **options)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(layer.name, layer.read_bytes()[: int(keep * layer.stat().st_size)])
    layer.unlink()
    return path


@pytest.fixture(scope="module")
def url():
    with scratch_database() as url:
        yield url


@pytest.fixture
def conn(url):
    with db.connect(url) as conn:
        conn.execute("DROP SCHEMA IF EXISTS fishway_reference CASCADE")
        yield conn


def version(conn, wsg):
    return find_reference(conn, "bcfishpass").version(conn, wsg)


def test_a_folder_and_the_published_file_give_the_same_reference(conn, tmp_path):
    assert load_reference(conn, as_folder(tmp_path, streams())) == {"LOWR": 200, "UPPR": 200}
    from_folder = find_reference(conn, None).read(conn, "UPPR")
    assert (1, 100, 200, (1, "SPAWN;NONE", 1)) in from_folder.rows
    for path in (as_published(tmp_path, streams()), tmp_path):
        load_reference(conn, path)
        assert sorted(find_reference(conn, None).read(conn, "UPPR").rows) == sorted(from_folder.rows)
        assert version(conn, "UPPR") == from_folder.version


def test_only_a_changed_group_gets_a_new_version_whether_reloaded_or_edited(conn, tmp_path):
    load_reference(conn, as_folder(tmp_path, streams()))
    lower, upper = version(conn, "LOWR"), version(conn, "UPPR")
    load_reference(conn, as_folder(tmp_path, streams(mapping_code_bt="SPAWN;DAM")))
    assert (version(conn, "LOWR") == lower, version(conn, "UPPR") == upper) == (True, False)
    conn.execute("UPDATE fishway_reference.streams_vw SET access_bt = 2 WHERE blue_line_key = 0")
    assert version(conn, "LOWR") != lower


def test_loading_some_groups_keeps_the_others(conn, tmp_path, caplog):
    load_reference(conn, as_folder(tmp_path, streams(["TRIB"])))
    assert load_reference(conn, as_published(tmp_path, streams()), ["UPPR", "GONE"]) == {"UPPR": 200}
    assert loaded_groups(conn) == ["TRIB", "UPPR"]
    assert "no segments in GONE" in caplog.text


def short_table(folder):
    path = as_folder(folder, streams()) / "bcfishpass.streams_mapping_code.parquet"
    pq.write_table(pq.read_table(path)[:-1], path)
    return folder


def cut_file(path):
    path.write_bytes(path.read_bytes()[:-200])
    return path


def flipped_byte(folder):
    path = as_published(folder, streams())
    path.write_bytes(path.read_bytes().replace(b"SPAWN;NONE", b"SPAWN;DAMN", 1))
    return path


def garbled_page(path):
    """The footer is sound, so the file opens."""
    path.write_bytes(b"PAR1" + b"\xff" * 200 + path.read_bytes()[204:])
    return path


BAD_FILES = {
    "access.parquet is damaged": lambda f: (
        garbled_page(as_folder(f, streams()) / "bcfishpass.streams_access.parquet").parent
    ),
    "has 399 rows, but": short_table,
    "streams.parquet is damaged": lambda f: (
        cut_file(as_folder(f, streams()) / "bcfishpass.streams.parquet").parent
    ),
    "fgb.zip is damaged": lambda f: cut_file(as_published(f, streams())),
    "declares 400 rows|cut short": lambda f: as_published(f, streams(), keep=0.8),
    "fails its checksum": flipped_byte,
    "no column mapping_code": lambda f: as_published(f, streams().drop_columns("mapping_code_bt")),
    "same segment twice in UPPR": lambda f: as_published(f, pa.concat_tables([streams(), streams()[-1:]])),
    "blue_line_key": lambda f: as_folder(f, streams(blue_line_key=None)),
    "measures_rise_upstream": lambda f: as_folder(f, streams(upstream_route_measure=float("nan"))),
    "has no segments": lambda f: as_folder(f, streams()[:0]),
    "other species columns": lambda f: as_published(f, streams(["UPPR"]).drop_columns("spawning_bt")),
    "neither a streams_vw file nor": lambda f: f,
    "does not exist": lambda f: f / "absent",
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused_by_its_cause_and_the_old_snapshot_stays(conn, tmp_path_factory, message):
    load_reference(conn, as_folder(tmp_path_factory.mktemp("good"), streams(mapping_code_bt="OLD")))
    before = find_reference(conn, None).read(conn, "UPPR")
    with pytest.raises(UsageError, match=f"(?s)({message}).*Nothing was loaded"):
        load_reference(conn, BAD_FILES[message](tmp_path_factory.mktemp("bad")))
    assert find_reference(conn, None).read(conn, "UPPR") == before


def test_the_script_loads_a_path_with_spaces(conn, url, tmp_path):
    folder = tmp_path / "last week's {copy}"
    folder.mkdir()
    result = run_in_process(
        "reference_load.py", as_published(folder, streams()), "--wsgs=lowr", DATABASE_URL=url
    )
    assert (result.returncode, result.stdout) == (0, "LOWR: 200 reference segments\n"), result.stderr
    assert "UPPR" in run_in_process("reference_load.py", folder, "--wsgs=all", DATABASE_URL=url).stdout


def test_kilometres_of_bcfishpass_results_equal_those_recorded_with_them(conn):
    load_reference(conn, reference_data("bulkley", "expected"))
    segments = find_reference(conn, None).read(conn, "BULK")
    km = {
        (row.species, f"{row.habitat_type}_km"): row.reference_km
        for row in compare_segments("BULK", segments, segments)
    }
    with reference_data("bulkley", "coverage_km.csv").open() as file:
        for recorded in csv.DictReader(file):
            species = recorded.pop("species")
            for column, text in recorded.items():
                assert km.get((species, column)) == (pytest.approx(float(text), abs=0.051) if text else None)


def test_a_dry_run_counts_the_segments_and_makes_no_schema(conn, tmp_path):
    assert load_reference(conn, as_folder(tmp_path, streams()), dry_run=True) == {"LOWR": 200, "UPPR": 200}
    assert db.value(conn, "SELECT to_regnamespace('fishway_reference')") is None
