#!/usr/bin/env python3
"""Build the web map as a static site, and serve it on loopback until interrupted.

The site holds the stored model, or with --base-url reads a published one.
"""

import _fishway_venv  # noqa: F401

import argparse
import asyncio
import contextlib
from os.path import expanduser
from pathlib import Path

from fishway import cli, paths
from fishway.errors import UsageError
from fishway.plan import arguments
from fishway.publish import season


def parse_args() -> argparse.Namespace:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument(
        "--out", type=expanduser, metavar="DIR", help="the site's folder (default: .fishway/map)"
    )
    parser.add_argument("--wsgs", type=cli.comma_list, metavar="A,B", help="default: every modelled group")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--demo", action="store_true", help="show the basin that `make demo` modelled")
    source.add_argument("--base-url", metavar="URL", help="read what is published there, not the database")
    source.add_argument("--no-build", action="store_true", help="serve the site as it was last built")
    parser.add_argument("--releases-url", metavar="URL", help="default: where the base URL says releases are")
    parser.add_argument("--port", type=int, default=8765, help="default: 8765; 0 takes any free port")
    parser.add_argument("--no-serve", action="store_true", help="build, print the folder and exit")
    parser.add_argument(
        "--allow-stale", action="store_true", help="show stale groups as stored, under a notice"
    )
    cli.add_replace(parser, "files in --out that are your own, or that you edited")
    season.add_options(parser)
    args = arguments.parse(parser)
    if (args.base_url or args.no_build) and (args.budget or args.goal or args.field_notes):
        parser.error(
            "a plan and crews' notes are made from the database, so not with --base-url or --no-build"
        )
    if args.releases_url and not args.base_url:
        parser.error("--releases-url needs --base-url")
    if args.wsgs and (args.base_url or args.no_build):
        parser.error("--wsgs chooses groups from the database, so it cannot go with --base-url or --no-build")
    if not 0 <= args.port <= 65535:
        parser.error("--port is a number from 0 to 65535")
    return args


def main() -> int:
    args = parse_args()

    from fishway import db
    from fishway.embedded import postgres
    from fishway.publish.map import server, site
    from fishway.store.bundle_choice import chosen_config

    out = Path(args.out or paths.project_dir() / ".fishway" / "map").absolute()
    # Before the build, which can be long, so that a busy port is known at once.
    listener = None if args.no_serve or args.dry_run else server.listen(args.port)
    options = {"replace": args.replace or not args.out, "dry_run": args.dry_run}
    if args.base_url:
        site.build_published(out, args.base_url, args.releases_url, **options)
    elif not args.no_build:
        with db.connect(postgres.url("demo") if args.demo else None) as conn:
            cfg = chosen_config(args.config, args.schema, conn)
            chosen = season.from_options(args, cfg)
            site.build_local(
                conn, cfg, out, args.wsgs, allow_stale=args.allow_stale, season=chosen, **options
            )
    elif not (site.is_site(out) and (out / "index.html").exists()):
        raise UsageError(f"No map has been built in {out}. Run `make map`.")

    if args.dry_run:
        print(f"Would {'serve' if args.no_build else 'build'} the map in {out}. Nothing was written.")
        return 0
    if not listener:
        print(out)
        return 0
    with contextlib.suppress(KeyboardInterrupt):
        print(
            f"Open http://127.0.0.1:{listener.getsockname()[1]}/ in a browser. Ctrl-C stops it.", flush=True
        )
        asyncio.run(server.serve(out, listener))
    return 0


if __name__ == "__main__":
    cli.run(main)
