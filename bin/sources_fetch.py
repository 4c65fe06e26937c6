#!/usr/bin/env python3
"""Download and load everything that some watershed groups need from the public sources.

The groups that they drain through come too, and their neighbours. Files that are unchanged upstream are not
fetched again, and your own rows are kept. data-raw/sources.yaml lists the datasets, with their licences.
"""

import _fishway_venv  # noqa: F401

from functools import partial

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("--wsgs", type=cli.comma_list, required=True, help="group codes, as A,B, or all")
    parser.add_argument(
        "--skip", type=cli.comma_list, default=[], help="datasets to leave out, as roads,cabd"
    )
    parser.add_argument(
        "--reference",
        nargs="?",
        const="bcfishpass",
        type=lambda word: {"1": "bcfishpass", "0": "none"}.get(word, word.lower()),
        choices=["bcfishpass", "none"],
        help="also load bcfishpass's published results, to compare with (1.6 GB)",
    )
    parser.add_argument("--force", action="store_true", help="load files that are unchanged or have shrunk")
    parser.add_argument(
        "--replace",
        type=cli.comma_list,
        help="groups, as A,B, or all, in which published rows replace your own sources (never your fixes)",
    )
    args = parser.parse_args()

    from fishway import db
    from fishway.compare.snapshot import load_reference, loaded_groups
    from fishway.sources.fetch import account
    from fishway.sources.fetch.fetching import fetch_reference, fetch_sources, reference_due

    with db.connect() as conn:
        fetched = fetch_sources(
            conn, args.wsgs, skip=args.skip, force=args.force, replace=args.replace, dry_run=args.dry_run
        )
        groups, with_reference = fetched.groups.modelled, args.reference == "bcfishpass"
        afresh = with_reference and (args.force or not loaded_groups(conn))
        print(account.of_groups(fetched.groups))
        if args.dry_run:
            reference = reference_due(conn, groups, afresh=afresh) if with_reference else []
            print(account.of_dry_run(fetched.due + reference, len(fetched.unchanged)))
            return 0
        print(account.of_files(fetched), flush=True)
        if with_reference:
            updates = fetch_reference(conn, groups, partial(load_reference, conn), afresh=afresh)
            print(f"Reference: {'loaded' if updates else 'unchanged'}")
    return 0


if __name__ == "__main__":
    cli.run(main)
