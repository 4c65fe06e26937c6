#!/usr/bin/env python3
"""Write a synthetic river basin as a folder of source tables, ready for `make load`.

The same options always give the same basin. For a province: --features 4900000 --groups 246
"""

import _fishway_venv  # noqa: F401

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder")
    parser.add_argument("--features", type=int, default=2000, help="stream features (default: 2000)")
    parser.add_argument("--groups", type=int, default=4, help="watershed groups (default: 4)")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives another basin (default: 1)")
    args = parser.parse_args()
    from fishway.synthetic import write_basin

    basin = write_basin(args.folder, features=args.features, groups=args.groups, seed=args.seed)
    print(f"Wrote a synthetic basin of {args.features:,} stream features to {basin.folder}")
    print(f"Groups, from the mouth: {','.join(basin.groups)}")
    return 0


if __name__ == "__main__":
    cli.run(main)
