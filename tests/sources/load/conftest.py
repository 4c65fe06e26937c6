import pytest

from fishway import db
from fishway.sources.load import load_sources
from fishway.synthetic import write_basin
from sources.load.kit import SOURCE_SCHEMAS
from support import scratch_database


@pytest.fixture(scope="session")
def small_basin(tmp_path_factory):
    """SYAB and SYAC drain into SYAA."""
    return write_basin(tmp_path_factory.mktemp("small_basin"), features=600, groups=3).folder


@pytest.fixture(scope="session")
def small_basin_url(small_basin):
    with scratch_database() as url:
        with db.connect(url) as conn:
            load_sources(conn, [small_basin])
        yield url


@pytest.fixture(scope="session")
def _shared_connection(small_basin_url):
    with db.connect(small_basin_url) as conn:
        yield conn


@pytest.fixture
def loaded(_shared_connection):
    """A connection to the loaded basin. Whatever the test does is rolled back."""
    with _shared_connection.transaction(force_rollback=True):
        yield _shared_connection


@pytest.fixture
def empty(loaded):
    loaded.execute(f"DROP SCHEMA {SOURCE_SCHEMAS} CASCADE")
    return loaded
