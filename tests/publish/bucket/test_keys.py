import ast
import random
import re

import pytest

from fishway import data_env, keys
from fishway.data_env import ENVIRONMENTS
from fishway.errors import UsageError
from support import ROOT

RELEASE = "2026-05-01-0123456789ab"
GOOD_WORDS = ["streams", "crossings", "a1", "map_ranking_bt", "0" * 64, "renewal", "oldman", RELEASE]
BAD_WORDS = ["", ".", "..", "final", "tmp_streams", "streams_v2", "ADMS", "a b", "a__b", "é", "a\n", "a\\b"]
TOPS = [
    *(folder.rstrip("/") for folder in keys.TOP_FOLDERS),
    "environments",
    "environments/ua",
    "",
    "..",
    "x",
]


def random_keys(count=20_000):
    """Keys put together from parts known to be good or bad, each with whether it should be legal."""
    pick = random.Random(7)
    for _ in range(count):
        top = pick.choice(TOPS)
        words = [pick.choice(GOOD_WORDS * 6 + BAD_WORDS) for _ in range(pick.randint(1, 4))]
        extension = pick.choice([*keys.CONTENT_TYPES, "exe", "JSON", "fgb.zip", "json\n", ""])
        legal = (
            top in ("releases", "conditions", "photos", "originals", "_internal")
            and len(words) <= 3
            and set(words) <= set(GOOD_WORDS)
            and extension in keys.CONTENT_TYPES
            and (top != "releases" or (len(words) > 1 and words[0] == RELEASE))
        )
        yield f"{top}/{'/'.join(words)}.{extension}", legal


def test_a_key_is_legal_exactly_when_all_its_parts_are():
    cases = list(random_keys())
    assert 1000 < sum(legal for _, legal in cases) < len(cases) - 1000
    assert [key for key, legal in cases if (keys.fault(key) is None) != legal] == []


def test_no_two_environments_can_name_the_same_mutable_object():
    legal = [*keys.ROOT_FILES, *(key for key, legal in random_keys() if legal)]
    places = [{keys.located(name, key) for key in legal if not keys.is_shared(key)} for name in ENVIRONMENTS]
    assert len(set.union(*places)) == sum(map(len, places)) > 0
    for name in ("ua", "dev"):
        for key in legal:
            assert keys.located(name, key) == (key if keys.is_shared(key) else f"environments/{name}/{key}")
            assert keys.fault(f"environments/{name}/{key}"), "production must not be able to name it"


def test_every_illegal_key_is_named_at_once():
    with pytest.raises(UsageError) as refusal:
        keys.validate(["photos/final.jpg", "latest.json", "photos/../latest.json", "photos/" + "a" * 300])
    assert len(str(refusal.value).splitlines()) == 3


def test_production_is_the_root_and_the_set_of_environments_is_closed():
    assert [data_env.prefix(name) for name in ENVIRONMENTS] == ["", "environments/ua/", "environments/dev/"]
    for name in ("uat", "", "Production", "ua/..", "prod"):
        with pytest.raises(UsageError, match="is not one of"):
            data_env.prefix(name)


def test_an_environment_never_borrows_a_database_and_sharing_one_is_warned_of(monkeypatch, caplog):
    monkeypatch.setenv("DATABASE_URL", "postgresql:///anyones")
    monkeypatch.setenv("PRODUCTION_DATABASE_URL", "postgresql:///real")
    with pytest.raises(UsageError, match="UA_DATABASE_URL is not set"):
        data_env.database_url("ua")
    assert data_env.database_url("production") == "postgresql:///real"
    assert "same database" not in caplog.text
    monkeypatch.setenv("UA_DATABASE_URL", "postgresql:///real")
    assert data_env.database_url("ua") == "postgresql:///real"
    assert "UA_DATABASE_URL and PRODUCTION_DATABASE_URL name the same database" in caplog.text


def modules_where(matches, words):
    """Only a module that has one of the `words` is parsed."""
    return {
        str(path.relative_to(ROOT))
        for path in [*ROOT.glob("lib/**/*.py"), *ROOT.glob("bin/*.py")]
        if re.search(words, text := path.read_text()) and any(map(matches, ast.walk(ast.parse(text))))
    }


def test_one_module_alone_can_write_to_the_bucket():
    libraries = re.compile(r"(boto3|botocore|s3fs|s3transfer|minio)\b")
    calls = re.compile(
        r"_s3|S3FileSystem|(put|delete|copy)_objects?|upload_(file|part).*|.*_multipart_upload"
    )

    def reaches_s3(node):
        return (
            (isinstance(node, ast.Import) and any(libraries.match(alias.name) for alias in node.names))
            or (isinstance(node, ast.ImportFrom) and libraries.match(node.module or ""))
            or (isinstance(node, ast.Attribute) and calls.fullmatch(node.attr))
            or (isinstance(node, ast.Constant) and str(node.value).startswith("/vsis3"))
        )

    words = r"boto|[sS]3|minio|_object|upload"
    assert modules_where(reaches_s3, words) == {"lib/fishway/publish/bucket/s3.py"}
    for path in [*ROOT.glob("bin/*.sh"), *ROOT.glob("mk/*"), ROOT / "Makefile"]:
        assert not re.search(r"aws s3|rclone|s3cmd", path.read_text()), path


def test_one_module_alone_knows_the_prefix():
    def spells_the_prefix(node):
        return isinstance(node, ast.Constant) and str(node.value).startswith(
            ("environments/", "/environments")
        )

    assert modules_where(spells_the_prefix, "environments") == {"lib/fishway/data_env.py"}
