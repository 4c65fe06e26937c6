#!/usr/bin/env python3
"""Download and load everything that some watershed groups need from the public sources.

The groups that they drain through come too. Files that are unchanged upstream are not fetched again.
data-raw/sources.yaml lists the datasets, with their licences.
"""

import _fishway_venv  # noqa: F401

from collections import Counter
from functools import partial

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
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
    parser.add_argument(
        "--force",
        action="store_true",
        help="load files that are unchanged, have shrunk or replace your fixes",
    )
    args = parser.parse_args()

    from fishway import db
    from fishway.compare.snapshot import load_reference, loaded_groups
    from fishway.sources.fetch.run import fetch_reference, fetch_sources

    with db.connect() as conn:
        fetched = fetch_sources(conn, args.wsgs, skip=args.skip, force=args.force)
        groups = fetched.groups
        for label, codes in [("Groups", groups.asked), ("Below", groups.below), ("Just above", groups.above)]:
            if codes:
                print(f"{label}: {', '.join(codes)}")
        loaded = Counter(update.source.dataset for update in fetched.loaded)
        names = f" ({', '.join(loaded)})" if loaded else ""
        print(f"Files: {loaded.total()} loaded{names}, {len(fetched.unchanged)} unchanged", flush=True)
        if args.reference == "bcfishpass":
            afresh = args.force or not loaded_groups(conn)
            updates = fetch_reference(conn, groups.codes, partial(load_reference, conn), afresh=afresh)
            print(f"Reference: {'loaded' if updates else 'unchanged'}")
    return 0


if __name__ == "__main__":
    cli.run(main)
