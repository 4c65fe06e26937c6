import gc
import os
from contextlib import ExitStack
from functools import cache

import pytest

# Tests never see an operator's settings, so they cannot reach an operator's database or bucket.
for name in list(os.environ):
    is_setting = name.endswith("DATABASE_URL") or name.startswith(
        ("S3_", "DATA_", "PG", "AWS_", "SPECIES", "CONFIG")
    )
    if is_setting and name != "AWS_CA_BUNDLE":
        del os.environ[name]
# A malformed mirror is refused before any request, so no test can reach the public sources.
os.environ["SOURCES_MIRROR"] = "unset-in-tests"
os.environ |= {
    "FISHWAY_ENV_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "OPENBLAS_NUM_THREADS": "1",
}

from fishway import cli, db  # noqa: E402
from fishway.config import load_config  # noqa: E402
from fishway.pipeline.dispatch import dispatch  # noqa: E402
from fishway.sources.load import load_sources  # noqa: E402
from fishway.synthetic import write_basin  # noqa: E402
from support import reference_data, scratch_database  # noqa: E402


def pytest_collection_finish():
    """Tests run as the scripts do, and the collector need not scan every library and test again and again."""
    cli.tune_process()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _logs_outside_the_checkout(tmp_path_factory):
    os.environ["LOG_DIR"] = str(tmp_path_factory.mktemp("logs"))


@pytest.fixture
def new_database():
    """Makes databases that last for one test: empty with PostGIS, or a copy of another's URL."""
    with ExitStack() as stack:
        yield lambda copy_of=None: stack.enter_context(scratch_database(copy_of))


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture
def conn(database_url):
    with db.connect(database_url) as connection:
        yield connection


@pytest.fixture(scope="session")
def basin(tmp_path_factory):
    return write_basin(tmp_path_factory.mktemp("basin"))


@pytest.fixture(scope="session")
def loaded_url(basin):
    """The synthetic basin, loaded. Read it or copy it; do not change it."""
    with scratch_database() as url:
        with db.connect(url) as connection:
            load_sources(connection, [basin.folder])
        yield url


@pytest.fixture(scope="session")
def modelled_url(loaded_url):
    """The same with every group modelled. Read it or copy it; do not change it."""
    with scratch_database(loaded_url) as url:
        results = dispatch(url, load_config(), ["all"], jobs=1)
        assert {result.model for result in results} == {"ran"}, results
        yield url


@pytest.fixture(scope="session")
def reference_url():
    """`reference_url("bulkley")` is that dataset, loaded and modelled once. Read it or copy it; do not change it."""
    with ExitStack() as stack:

        @cache
        def modelled(name):
            inputs = reference_data(name, "inputs")
            url = stack.enter_context(scratch_database())
            with db.connect(url) as connection:
                load_sources(connection, [inputs])
            results = dispatch(url, load_config(), ["all"], jobs=1)
            assert {result.model for result in results} == {"ran"}, results
            return url

        yield modelled


@pytest.fixture(scope="session")
def exported_basin(modelled_url, tmp_path_factory):
    """The modelled basin, exported. Read it or copy it; do not change it."""
    from fishway.publish.export import export

    folder = tmp_path_factory.mktemp("export")
    with db.connect(modelled_url) as connection:
        export(connection, load_config(), folder)
    return folder
