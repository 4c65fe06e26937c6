#!/usr/bin/env python3
"""Publish the present barrier status and remediations of crossings from DATA_ENV's database."""

import _fishway_venv  # noqa: F401

import logging

from fishway import cli, data_env, db, settings
from fishway.publish.bucket import commands, conditions
from fishway.publish.bucket.s3 import Writer
from fishway.store.bundle_choice import chosen_config


def main() -> int:
    parser = commands.parser(__doc__, bundle=True)
    parser.add_argument(
        "--if-configured", action="store_true", help="only warn if the environment has no database"
    )
    args = parser.parse_args()
    environment = data_env.required()
    setting = data_env.database_setting(environment)
    if args.if_configured and not settings.get(setting):
        message = f"Environment {environment}: {setting} is not set, so no conditions were published."
        logging.getLogger("fishway").warning(message)
        if settings.get("GITHUB_ACTIONS"):
            print(f"::warning::{message}")
        return 0
    writer = Writer(dry_run=args.dry_run)
    with db.connect() as conn:
        conditions.publish_conditions(writer, conn, chosen_config(args.config, args.schema, conn))
    return commands.report(writer)


if __name__ == "__main__":
    cli.run(main)
