import hashlib
import io
import json
import os
from datetime import timedelta
from pathlib import Path

import pytest
import requests
from PIL import ExifTags, Image, PngImagePlugin

from buckets import on_request, write_photo, writer
from fishway import db
from fishway.errors import UsageError
from fishway.publish import documents
from fishway.publish.bucket import originals, photo_files, photos
from fishway.publish.bucket.photo_ids import as_photo_ids
from fishway.publish.bucket.retention import Retention, prune

DAM = "6f1c2a9e-0b7d-4c55-9a10-3e2f8d7c6b5a"
TAKEN = "2026:06:12 10:31:07"
CROSSINGS = {"101", "102", DAM}


def index(store, prefix=""):
    return store.json(f"{prefix}photos/index.json")["crossings"]


def test_a_public_photo_is_small_upright_and_bare_and_its_original_is_private(store, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "secret"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (54.0, 24.0, 0.0)}
    original = write_photo(
        tmp_path / "101" / "IMG_0042.JPG", size=(2000, 500), exif=exif, comment="secret", xmp=b"secret"
    )
    photos.publish_photos(writer("production"), tmp_path, CROSSINGS)
    (key,) = index(store)["101"]
    body = requests.get(f"{store.url}/{key}").content
    assert key == f"photos/{hashlib.sha256(body).hexdigest()}.jpg"
    image = Image.open(io.BytesIO(body))
    assert (image.size, dict(image.getexif()), b"secret" in body) == ((400, 1600), {}, False)
    (kept,) = store.listing("originals/")
    assert store.read(kept) == original.read_bytes()
    assert requests.get(f"{store.url}/{kept}").status_code == 403


def write_located_photos(folder):
    """A phone's JPEG and PNG, with the crew's place everywhere that one can hide."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = 6, "Smithers"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (54.0, 24.0, 0.0)}
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.MakerNote: b"Smithers", ExifTags.Base.DateTimeOriginal: TAKEN}
    jpeg = write_photo(folder / "101.jpg", size=(2000, 50), exif=exif, comment="Smithers", xmp=b"Smithers")
    body, iptc = jpeg.read_bytes(), b"\xff\xed\x00\x18Photoshop 3.0\x00Smithers"
    jpeg.write_bytes(body[:2] + iptc + body[2:] + b"ftypmp42 a motion photo, taken at Smithers")
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "Smithers")
    text.add_text("Location", "Smithers")
    png = write_photo(folder / "102.png", "blue", size=(2000, 50), exif=exif, pnginfo=text)
    frames = {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (9, 9))]}
    several = write_photo(folder / "101_depth.jpg", "red", size=(2000, 50), exif=exif, **frames)
    return {path.read_bytes() for path in (jpeg, png, several)}


def assert_no_location(store):
    bodies = [store.read(key) for key in store.listing("originals/")]
    assert len(bodies) == 3
    for body in bodies:
        image = Image.open(io.BytesIO(body))
        exif = image.getexif()
        assert (b"Smithers" in body, ExifTags.IFD.GPSInfo in exif) == (False, False)
        assert (image.size, exif[ExifTags.Base.Orientation]) == ((2000, 50), 6)
        assert exif.get_ifd(ExifTags.IFD.Exif) == {ExifTags.Base.DateTimeOriginal: TAKEN}


def open_throughout(store):
    statement = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    statement["Resource"] = f"arn:aws:s3:::{store.name}/*"
    policy = {"Version": "2012-10-17", "Statement": [statement]}
    store.s3.put_bucket_policy(Bucket=store.name, Policy=json.dumps(policy))


@pytest.mark.parametrize(
    "bucket", ["open throughout", "with no public URL", "at a wrong public URL", "on R2"]
)
def test_no_location_is_stored_unless_the_bucket_is_shown_to_be_private(store, tmp_path, bucket, monkeypatch):
    write_located_photos(tmp_path)
    if bucket == "open throughout":
        open_throughout(store)
    elif bucket == "on R2":  # only the name is read; every request still goes to the test's server
        monkeypatch.setattr(originals, "endpoint_url", lambda: "https://account.r2.cloudflarestorage.com")
    else:
        os.environ["DATA_BASE_URL"] = f"{store.url}/elsewhere" if "wrong" in bucket else ""
    photos.publish_photos(writer("production"), tmp_path, CROSSINGS)
    assert_no_location(store)
    again = writer("production")
    photos.publish_photos(again, tmp_path, CROSSINGS)
    assert again.changes == []
    photos.withdraw(again, [str(tmp_path / "102.png")])
    assert len(store.listing("originals/")) == 2


@pytest.mark.parametrize("by_hand", [False, True])
def test_originals_stored_whole_lose_their_location_in_an_open_bucket_and_are_saved_first(
    store, script, tmp_path, by_hand, caplog
):
    taken, logs = write_located_photos(tmp_path / "field"), tmp_path / "logs"
    os.environ["LOG_DIR"] = str(logs)
    photos.publish_photos(writer("production"), tmp_path / "field", CROSSINGS)
    before = store.snapshot()
    if by_hand:
        del os.environ["DATA_BASE_URL"]
    else:
        open_throughout(store)
    photos.publish_photos(writer("production", dry_run=True), tmp_path / "field", CROSSINGS)
    assert (store.snapshot(), logs.exists()) == (before, False)
    photos.publish_photos(writer("production"), tmp_path / "field", CROSSINGS)
    if by_hand:
        assert (store.snapshot(), "STRIP_ORIGINALS=1" in caplog.text) == (before, True)
        script("photo_publish.py", "--strip-originals", DATA_ENV="production")
    assert_no_location(store)
    assert set(map(Path.read_bytes, logs.glob("originals/production/*"))) == taken


def test_photos_are_placed_by_the_names_that_crews_give_them(tmp_path, caplog):
    names = {
        "101_inlet.jpg": "101",
        "2026 season/102 Toboggan Creek/20260612_101010.jpeg": "102",
        f"{DAM.upper()}.png": DAM,
    }
    for name in [*names, "._101_inlet.jpg"]:
        write_photo(tmp_path / name)
    (tmp_path / "101.heic").touch()
    found = photo_files.find_photos(tmp_path, as_photo_ids(CROSSINGS))
    assert {str(file.path.relative_to(tmp_path)): file.crossing for file in found} == names
    assert "101.heic" in caplog.text


def test_a_date_is_not_taken_for_the_id_of_a_crossing(tmp_path):
    for name in ("2026-06-12/101_inlet.jpg", "101/2026-06-12 10.31.07.jpg", "12.06.2026/101.jpg"):
        write_photo(tmp_path / name)
    crossings = CROSSINGS | {"2026", "12"}
    assert [file.crossing for file in photo_files.find_photos(tmp_path, as_photo_ids(crossings))] == [
        "101"
    ] * 3
    write_photo(tmp_path / "2026-06-12/IMG_0042.JPG")
    with pytest.raises(UsageError, match=r"IMG_0042\.JPG: no crossing is named"):
        photo_files.find_photos(tmp_path, as_photo_ids(crossings))


@pytest.mark.parametrize("name", ["1599 Toboggan Creek/101.jpg", "1963/1599_inlet.jpg"])
def test_a_counter_or_a_year_does_not_stand_in_for_an_unknown_crossing(tmp_path, name):
    write_photo(tmp_path / name)
    with pytest.raises(UsageError, match="no crossing 1599"):
        photo_files.find_photos(tmp_path, as_photo_ids(CROSSINGS | {"1963"}))


@pytest.mark.parametrize("name", ["101 Toboggan Creek/481.jpg", "2025/101.jpg", "3 Bulkley/101_inlet.jpg"])
def test_a_counter_or_a_year_beside_a_known_crossing_is_passed_over(tmp_path, name):
    write_photo(tmp_path / name)
    assert [file.crossing for file in photo_files.find_photos(tmp_path, as_photo_ids(CROSSINGS))] == ["101"]


def test_the_script_takes_a_home_folder_that_the_shell_left_unexpanded(store, script, modelled_url, tmp_path):
    with db.connect(modelled_url) as conn:
        crossing = db.value(conn, "SELECT min(aggregated_crossings_id) FROM fresh.crossings")
    write_photo(tmp_path / f"field/{crossing}.jpg")
    settings = {"HOME": str(tmp_path), "DATA_ENV": "ua", "UA_DATABASE_URL": modelled_url}
    script("photo_publish.py", "~/field", **settings)
    assert index(store, "environments/ua/").keys() == {crossing}
    script("photo_publish.py", f"--withdraw=~/field/{crossing}.jpg", **settings)
    assert index(store, "environments/ua/") == {}


def test_every_bad_photo_is_named_and_nothing_is_uploaded(store, tmp_path, monkeypatch):
    for name in ("a/101.jpg", "a/IMG_1.jpg", "a/999.jpg", "a/101/102.jpg", "b/101.jpg"):
        write_photo(tmp_path / name)
    whole = write_photo(tmp_path / "b/102_large.jpg", size=(200, 200)).read_bytes()
    (tmp_path / "b/102_cut.jpg").write_bytes(whole[:300])
    monkeypatch.setattr(photo_files, "MAX_PIXELS", 10_000)
    for folder, complaints in [
        ("a", ["IMG_1.jpg: no crossing is named", "no crossing 999", "crossings 101 and 102"]),
        ("b", ["102_cut.jpg: it cannot be read", "102_large.jpg: it has more than 10,000 pixels"]),
        ("c", ["is not a folder"]),
    ]:
        with pytest.raises(UsageError) as refusal:
            photos.publish_photos(writer("ua"), tmp_path / folder, CROSSINGS)
        assert [complaint for complaint in complaints if complaint not in str(refusal.value)] == []
    assert store.listing() == {}


def test_each_environment_uploads_only_what_it_lacks(store, tmp_path):
    def uploads(environment):
        run = writer(environment)
        photos.publish_photos(run, tmp_path, CROSSINGS)
        return len(run.changes)

    write_photo(tmp_path / "101.jpg")
    assert [uploads("production"), uploads("production"), uploads("ua")] == [3, 0, 3]
    write_photo(tmp_path / "102.png", "blue")
    assert uploads("ua") == 3
    assert index(store, "environments/ua/").keys() == {"101", "102"}
    assert index(store).keys() == {"101"}


def test_a_withdrawal_in_ua_lasts_and_leaves_productions_copy(store, tmp_path):
    original = write_photo(tmp_path / "101.jpg")
    write_photo(tmp_path / "102.jpg", "blue")
    photos.publish_photos(writer("production"), tmp_path, CROSSINGS)
    before, ua = store.snapshot(), writer("ua")
    with pytest.raises(UsageError, match="is not a photo in ua"):
        photos.withdraw(ua, [str(original)])
    for name in (str(original), f"{store.url}/{index(store)['101'][0]}"):
        photos.publish_photos(ua, tmp_path, CROSSINGS, restore=True)
        assert index(store, "environments/ua/") == index(store)
        photos.withdraw(ua, [name])
        photos.publish_photos(ua, tmp_path, CROSSINGS)
        assert index(store, "environments/ua/").keys() == {"102"}
        assert len(store.listing("environments/ua/originals/")) == 1
        assert f"environments/ua/{index(store)['101'][0]}" not in store.listing()
    assert before.items() <= store.snapshot().items()


def test_two_crews_uploading_at_once_are_both_in_the_index(store, tmp_path):
    write_photo(tmp_path / "first/101.jpg")
    write_photo(tmp_path / "second/102.jpg", "blue")
    first = writer("production")

    def second_crew_gets_in(request):
        if request.method == "PUT" and request.url.endswith("index.json"):
            photos.publish_photos(writer("production"), tmp_path / "second", CROSSINGS)

    on_request(first, second_crew_gets_in)
    photos.publish_photos(first, tmp_path / "first", CROSSINGS)
    assert index(store).keys() == {"101", "102"}


def test_old_photos_are_pruned_from_ua_and_never_from_production(store, tmp_path):
    write_photo(tmp_path / "101.jpg")
    for environment in ("production", "ua"):
        photos.publish_photos(writer(environment), tmp_path, CROSSINGS)
        prune(writer(environment), Retention(), documents.now() + timedelta(365))
    assert list(store.listing("environments/")) == ["environments/ua/photos/index.json"]
    assert index(store, "environments/ua/") == {}
    assert len(store.listing()) == 4
