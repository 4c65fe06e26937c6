import json

import pytest

from fishway.errors import FishwayError, UsageError
from fishway.publish.export.folder import replacing


def write(out, **files):
    with replacing(out) as staging:
        for name, text in files.items():
            (staging / name).write_text(text)
        (staging / "manifest.json").write_text(json.dumps({"bundle": {}, "artifacts": dict.fromkeys(files)}))


def contents(out):
    return {path.name: path.read_text() for path in out.iterdir() if path.name != "manifest.json"}


def test_an_export_replaces_the_earlier_one_and_leaves_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, **{"summary.csv": "first", "map_crossings_1.json": "first"})
    write(tmp_path, **{"summary.csv": "second"})
    assert contents(tmp_path) == {"notes.txt": "mine", "summary.csv": "second"}


@pytest.mark.parametrize("name", ["summary.csv", "manifest.json", "Streams.fgb"])
def test_a_users_own_file_under_an_exports_name_is_a_refusal(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(UsageError, match=f"already holds {name}"):
        write(tmp_path, **{"summary.csv": "new"})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, '{"mine": 1}')]


def test_a_file_that_a_user_added_to_the_manifest_is_not_deleted(tmp_path):
    write(tmp_path, **{"notes.txt": "mine"})
    write(tmp_path, **{"summary.csv": "new"})
    assert contents(tmp_path)["notes.txt"] == "mine"


def test_a_failure_leaves_the_earlier_export_whole(tmp_path):
    write(tmp_path, **{"summary.csv": "first"})
    with pytest.raises(OSError, match="full"), replacing(tmp_path) as staging:
        (staging / "summary.csv").write_text("half")
        raise OSError("full")
    assert contents(tmp_path) == {"summary.csv": "first"}


def test_what_a_killed_export_left_is_cleared(tmp_path):
    (tmp_path / ".fishway-unfinished").mkdir()
    (tmp_path / ".fishway-unfinished" / "streams.fgb").write_text("half")
    write(tmp_path, **{"summary.csv": "new"})
    assert contents(tmp_path) == {"summary.csv": "new"}


def test_two_exports_cannot_write_one_folder_at_once(tmp_path):
    with replacing(tmp_path), pytest.raises(FishwayError, match="Another export"):
        write(tmp_path)


def test_a_geopackage_that_is_being_edited_is_not_replaced(tmp_path):
    write(tmp_path, **{"fishway.gpkg": "first"})
    (tmp_path / "fishway.gpkg-wal").touch()
    with pytest.raises(UsageError, match="open in another program"):
        write(tmp_path, **{"fishway.gpkg": "second"})
