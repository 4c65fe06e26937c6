import json
import os
from datetime import timedelta
from unittest import mock

import pytest
from botocore.exceptions import ClientError

from buckets import Store, client, publish, write_export, write_photo, writer
from fishway.publish import documents
from fishway.publish.bucket import photos, policies, releases, s3
from fishway.publish.bucket.retention import Retention, prune
from fishway.publish.bucket.safeguards import Consent
from script_outcomes import run_in_process


def credentials_of(environment):
    """Has the server issue credentials that are bound by the policy that the script prints."""
    printed = run_in_process("bucket_policy.py", DATA_ENV=environment).stdout
    issued = client("sts").assume_role(
        RoleArn="arn:minio:iam:::role/unused",
        RoleSessionName=environment,
        Policy=json.dumps(json.loads(printed), separators=(",", ":")),
    )["Credentials"]
    return mock.patch.dict(
        os.environ,
        AWS_ACCESS_KEY_ID=issued["AccessKeyId"],
        AWS_SECRET_ACCESS_KEY=issued["SecretAccessKey"],
        AWS_SESSION_TOKEN=issued["SessionToken"],
    )


def test_the_server_refuses_uas_credentials_every_key_of_the_others(store, export_of, tmp_path):
    write_photo(tmp_path / "photos/101.jpg")
    for environment in ("production", "dev"):
        release = publish(writer(environment), export_of("a"))
        photos.publish_photos(writer(environment), tmp_path / "photos", {"101"})
        writer(environment).put("conditions/crossings.json", b"{}")
    releases.pin(writer("production"), release)
    before = store.snapshot()
    with credentials_of("ua"):
        as_ua = Store()
        as_ua.put("environments/ua/latest.json", b"{}")
        as_ua.delete("environments/ua/latest.json")
        for key in before:
            with pytest.raises(ClientError, match="AccessDenied"):
                as_ua.delete(key)
            if not key.startswith("releases/"):
                with pytest.raises(ClientError, match="AccessDenied"):
                    as_ua.put(key, b"{}")
    assert store.snapshot() == before


@pytest.mark.parametrize("environment", ["production", "ua"])
def test_an_environments_policy_is_enough_for_all_its_work(
    store, export_of, tmp_path, monkeypatch, environment
):
    monkeypatch.setattr(s3, "PART_BYTES", 5 * 2**20)
    original = write_photo(tmp_path / "photos/101.jpg")
    in_dev = publish(writer("dev"), export_of("a"))
    with credentials_of(environment):
        limited = writer(environment)
        large = publish(limited, write_export(tmp_path / "large", {"streams.fgb": b"x" * 6 * 2**20}))
        assert releases.promote(limited, "dev", Consent(accept=in_dev)) == in_dev
        photos.publish_photos(limited, original.parent, {"101"})
        photos.withdraw(limited, [str(original)])
        prune(limited, Retention(newest=0), documents.now() + timedelta(100))
    assert (large in store.releases()) == (environment == "ua")


def test_on_aws_the_policy_also_denies_overwriting_a_release():
    (denial,) = [s for s in policies.writer_policy("b", "ua", aws=True)["Statement"] if s["Effect"] == "Deny"]
    assert denial["Resource"] == ["arn:aws:s3:::b/releases/*"]
    assert denial["Condition"]["Null"] == {"s3:if-none-match": "true"}
