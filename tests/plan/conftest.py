import pytest

from drawn import Drawing
from fishway import db
from fishway.config import load_config
from in_process import script  # noqa: F401
from support import scratch_database


@pytest.fixture(scope="session")
def cfg():
    return load_config()


@pytest.fixture
def model(modelled_url):
    """A connection to the modelled basin that cannot write."""
    with db.connect(modelled_url) as connection:
        connection.execute("SET default_transaction_read_only = on")
        yield connection


@pytest.fixture(scope="session")
def dam(modelled_url):
    """The barrier on the main stem, which has most of the basin above it."""
    with db.connect(modelled_url) as connection:
        return db.value(
            connection,
            "SELECT aggregated_crossings_id FROM fresh.crossings_vw WHERE barrier_status = 'BARRIER'"
            " ORDER BY total_network_km DESC NULLS LAST LIMIT 1",
        )


@pytest.fixture(scope="session")
def _board():
    with scratch_database() as url, db.connect(url) as conn:
        Drawing.create_tables(conn)
        yield conn


@pytest.fixture
def drawing(_board):
    return Drawing(_board)
