#!/usr/bin/env python3
"""Before modelling, check that a publish to DATA_ENV would have room on disk and drop no served group."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.bucket import commands
from fishway.publish.bucket.safeguards import Consent


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument("--wsgs", type=cli.comma_list, help="the groups, as A,B (default: every run group)")
    commands.add_drop(parser)
    parser.add_argument(
        "--before-fetch", action="store_true", help="read no database, and take all to mean the province"
    )
    args = parser.parse_args()
    from fishway.config import load_config
    from fishway.publish.bucket.publishing import check_ahead
    from fishway.store.bundle_choice import chosen_config

    cfg = (load_config if args.before_fetch else chosen_config)(args.config, args.schema)
    check_ahead(cfg, args.wsgs, Consent(args.drop, accept=args.accept), before_fetch=args.before_fetch)
    return 0


if __name__ == "__main__":
    cli.run(main)
