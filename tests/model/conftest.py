import pytest

from drawn import Drawing
from fishway import db
from support import scratch_database


@pytest.fixture(scope="session")
def _drawing_board():
    with scratch_database() as url, db.connect(url) as conn:
        Drawing.create_tables(conn)
        yield conn


@pytest.fixture
def drawing(_drawing_board):
    return Drawing(_drawing_board)
