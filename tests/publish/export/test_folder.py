import json

import pytest

from fishway.errors import FishwayError, UsageError
from fishway.publish.documents import file_digest
from fishway.publish.export.folder import replacing


def write(out, replace=False, **files):
    with replacing(out, replace=replace) as draft:
        fill(draft.folder, files)


def fill(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    artifacts = {name: {"sha256": file_digest(folder / name)} for name in files}
    (folder / "manifest.json").write_text(json.dumps({"bundle": {}, "artifacts": artifacts}))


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


@pytest.mark.parametrize("name", ["summary.csv", "map_crossings_1.json"])
def test_an_edited_file_is_neither_replaced_nor_removed_unless_that_is_asked(tmp_path, name):
    write(tmp_path, **{"summary.csv": "first", "map_crossings_1.json": "first"})
    (tmp_path / name).write_text("notes")
    with pytest.raises(UsageError, match=f"edited since it was exported: {name}.*REPLACE=all"):
        write(tmp_path, **{"summary.csv": "second"})
    assert contents(tmp_path)[name] == "notes"
    write(tmp_path, replace=True, **{"summary.csv": "second"})
    assert contents(tmp_path) == {"summary.csv": "second"}


def test_a_file_saved_while_the_export_runs_is_kept(tmp_path):
    write(tmp_path, **{"summary.csv": "first"})
    with pytest.raises(FishwayError, match="changed during the export"), replacing(tmp_path) as draft:
        fill(draft.folder, {"summary.csv": "second"})
        (tmp_path / "summary.csv").write_text("my notes")
    assert contents(tmp_path) == {"summary.csv": "my notes"}


def test_files_that_a_killed_export_had_moved_in_are_not_taken_for_edits(tmp_path):
    write(tmp_path, **{"summary.csv": "first"})
    (staging := tmp_path / ".fishway-unfinished").mkdir()
    fill(staging, {"summary.csv": "second"})
    (staging / "summary.csv").replace(tmp_path / "summary.csv")
    write(tmp_path, **{"summary.csv": "third"})
    assert contents(tmp_path) == {"summary.csv": "third"}


def test_a_failure_leaves_the_earlier_export_whole(tmp_path):
    write(tmp_path, **{"summary.csv": "first"})
    with pytest.raises(FishwayError, match="as it was: No space"), replacing(tmp_path) as draft:
        (draft.folder / "summary.csv").write_text("half")
        raise OSError(28, "No space left on device")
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
