"""From an environment's database to the release that it serves."""

import tempfile
from pathlib import Path

from fishway import cli, data_env, db
from fishway.config import Config
from fishway.publish import releases
from fishway.publish.bucket import Writer
from fishway.publish.export import export
from fishway.sources.fetch.versions import recorded_versions


def publish(writer: Writer, cfg: Config, wsgs: list[str] | None = None, *, allow_stale: bool = False) -> str:
    """Export the writer's own environment's model, and serve it there. Returns the release's id."""
    url = data_env.database_url(writer.environment)
    # Before the snapshot is taken, so that a slow run cannot replace a later model with an earlier one.
    before = releases.served(writer)
    with tempfile.TemporaryDirectory(prefix="fishway-publish-") as scratch:
        folder = Path(scratch, "release")
        with db.connect(url) as conn:
            upstream = [row | {"url": cli.without_passwords(row["url"])} for row in recorded_versions(conn)]
            export(conn, cfg, folder, wsgs, allow_stale=allow_stale)
        return releases.publish_folder(writer, folder, before, upstream)
