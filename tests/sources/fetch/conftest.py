import pytest

from fishway.sources.fetch import remote
from public_hosts import PublicHosts


@pytest.fixture
def waits(monkeypatch):
    """The pauses between tries, which are noted instead of being sat through."""
    asked = []
    monkeypatch.setattr(remote, "sleep", asked.append)
    return asked


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "downloads"


@pytest.fixture(autouse=True)
def hosts(monkeypatch, folder, waits):
    """Every test here has a mirror on loopback, empty until the test fills it."""
    with PublicHosts({}) as server:
        monkeypatch.setenv("SOURCES_MIRROR", server.url)
        monkeypatch.setenv("DOWNLOAD_DIR", str(folder))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
