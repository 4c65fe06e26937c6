import pytest

from fishway import db
from fishway.config import load_config
from fishway.errors import FishwayError
from fishway.publish.bucket.conditions import present_conditions
from fishway.publish.export import check_export
from released import released_url


def test_a_database_of_the_last_release_gives_conditions_and_asks_for_a_dispatch_before_an_export(
    new_database, tmp_path
):
    with db.connect(new_database(released_url())) as conn:
        assert present_conditions(conn, load_config())
        with pytest.raises(FishwayError, match="make dispatch"):
            check_export(conn, load_config(), tmp_path, None, allow_stale=False, replace=False)
