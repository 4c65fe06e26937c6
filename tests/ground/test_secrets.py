import os
import random

import pytest

from fishway import cli, settings, urls
from fishway.errors import UsageError
from support import run_script


def passwords(count):
    """Words that are found nowhere else, between the signs that mean something in a URL."""
    rng = random.Random(7)
    for _ in range(count):
        words = [rng.choice([f"Zq{rng.randrange(999)}", f"{rng.randrange(40000, 50000)}"]) for _ in range(4)]
        yield (
            "".join(word + "".join(rng.choices("/@:?#%&= []'\"\\é", k=rng.randrange(3))) for word in words),
            words,
        )


def test_no_piece_of_any_password_is_in_a_label_or_a_masked_message():
    for password, words in passwords(2000):
        url = f"https://crew:{password}@files.example.org/fixes.csv"
        with pytest.raises(UsageError, match="is a URL") as refusal:
            cli.path(url)
        said = [
            urls.label(url),
            str(refusal.value),
            urls.without_passwords(f"Cannot open {url}: no such file"),
        ]
        said.append(urls.without_passwords(url.replace("//", "/", 1)))
        assert not [text for text in said for word in words if word.lower() in text.lower()], password


def test_a_sound_url_is_named_without_its_login_or_query():
    assert (
        urls.label("https://crew:pw@Example.org:8443/a/b.csv?token=x") == "https://example.org:8443/a/b.csv"
    )
    assert urls.without_passwords("see https://example.org:8443/a") == "see https://example.org:8443/a"


def test_an_argument_that_a_script_does_not_know_is_not_echoed_with_its_password():
    result = run_script("db_control.py", "url", "postgresql://me:hun/ter@2@host/db")
    assert result.returncode == 2 and "unrecognized" in result.stderr and "hun" not in result.stderr


@pytest.fixture
def read_settings(tmp_path, monkeypatch):
    def read(content, **environment):
        (tmp_path / "env").write_bytes(content)
        monkeypatch.setattr(os, "environ", {"FISHWAY_ENV_FILE": str(tmp_path / "env"), **environment})
        settings.load_env_file.__wrapped__()
        return os.environ

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_settings_file_reads_the_same_however_it_was_saved(read_settings, encoding):
    found = read_settings("LOG_DIR=Rivière $HOME\r\nSPECIES=co\r\n".encode(encoding), SPECIES="bt")
    assert (found["LOG_DIR"], found["SPECIES"]) == ("Rivière $HOME", "bt")


@pytest.mark.parametrize("name", ["DATABASE_URL", "DATA_ENV"])
def test_an_empty_value_may_hide_the_chosen_database_only_beside_a_named_server(read_settings, name):
    with pytest.raises(UsageError, match=f"{name} is set but empty"):
        read_settings(f"{name}=chosen".encode(), **{name: ""})
    assert read_settings(f"{name}=chosen".encode(), **{name: "", "FISHWAY_SERVER": "practice"})[name] == ""
    assert read_settings(f"{name}=".encode(), **{name: ""})[name] == ""


def test_a_named_settings_file_must_exist(read_settings, tmp_path):
    with pytest.raises(UsageError, match="no such file"):
        read_settings(b"", FISHWAY_ENV_FILE=str(tmp_path / "mistyped"))


def test_a_login_with_no_scheme_is_masked_and_advice_on_logins_is_not():
    assert (
        urls.without_passwords("No file ann:Se/kr@et@db.example:5432/x.") == "No file ***@db.example:5432/x."
    )
    for text in (
        "It should look like postgresql://user:password@host:5432/database, with any / @ % written as %2F.",
        "Write to mailto:ann@example.org about PSCIS:197640.",
    ):
        assert urls.without_passwords(text) == text
