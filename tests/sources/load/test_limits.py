import zipfile

import pytest

from fishway.errors import UsageError
from fishway.files import limits
from fishway.sources.load import SourceFile, load_sources
from sources.load import kit


def refusal(conn, path):
    with pytest.raises(UsageError) as error:
        load_sources(conn, [path])
    return str(error.value)


@pytest.mark.parametrize(("name", "limit"), [("a.gpkg", limits.FILE_BYTES), ("a.csv", limits.SHEET_BYTES)])
def test_a_file_past_the_size_limit_is_refused_unread(loaded, tmp_path, name, limit):
    with (tmp_path / name).open("wb") as sparse:
        sparse.truncate(limit.most + 1)
    assert f"{limit.most:,} {limit.unit}" in refusal(loaded, tmp_path / name)


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [
        ("a.zip", limits.UNZIPPED_BYTES.most + 1, limits.UNZIPPED_BYTES),
        ("a.zip", 10**9, limits.COMPRESSION),
        ("a.xlsx", 10**9, limits.SHEET_UNZIPPED_BYTES),
    ],
)
def test_a_zip_that_would_unpack_too_far_is_refused_unpacked(loaded, tmp_path, name, size, limit):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("a.csv", "x")
        archive.getinfo("a.csv").file_size = size
    assert limit.unit in refusal(loaded, tmp_path / name)


def test_zips_and_folders_may_nest_only_so_deep(loaded, small_basin, tmp_path):
    path = small_basin / "parameters_habitat_method.csv"
    for level in range(3):
        assert load_sources(loaded, [path])
        path = kit.zipped(tmp_path / f"{level}.zip", [path], path.parent)
    assert limits.ZIP_DEPTH.unit in refusal(loaded, path)
    (tmp_path / "loop").mkdir()
    (tmp_path / "loop" / "again").symlink_to(tmp_path / "loop")
    assert limits.FOLDER_DEPTH.unit in refusal(loaded, tmp_path / "loop")


@pytest.mark.parametrize(
    ("name", "file"), [("ROWS", "cabd.dams.parquet"), ("SHEET_ROWS", "parameters_habitat_method.csv")]
)
def test_too_many_rows_are_refused(loaded, small_basin, monkeypatch, name, file):
    monkeypatch.setattr(limits, name, limits.Limit(2, "rows"))
    assert "past the limit of 2 rows" in refusal(loaded, small_basin / file)


def test_a_file_with_fewer_rows_than_its_provider_states_is_refused(loaded, small_basin):
    file = SourceFile(small_basin / "cabd.dams.parquet", rows=1000, version="new")
    assert "should hold 1,000 rows" in refusal(loaded, file)


def test_a_path_with_nothing_to_load_says_so(loaded, tmp_path):
    assert "There is no file or folder" in refusal(loaded, tmp_path / "missing")
    assert "holds nothing that can be loaded" in refusal(loaded, tmp_path)
    assert "Cannot tell" in refusal(loaded, kit.write(tmp_path / "costs.csv", "cabd_id,cost", "a,1"))
    assert "Save it as xlsx or CSV" in refusal(loaded, kit.write(tmp_path / "old.ods", "x"))
