#!/usr/bin/env python3
"""Invent a crew's PSCIS workbook for sites of the synthetic basin, to practise a field season with."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.errors import UsageError


def main() -> int:
    parser = cli.parser(__doc__)
    parser.add_argument("sites", type=cli.path, metavar="SITES.csv", help="a list from `make sites`")
    parser.add_argument("workbook", type=cli.path, metavar="WORKBOOK.xlsx", help="the file to write")
    parser.add_argument("--visits", type=int, default=12, help="sites that the crew gets to (default: 12)")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other findings (default: 1)")
    cli.add_replace(parser, "a workbook that Fishway did not write, or that was edited")
    args = parser.parse_args()
    if args.workbook.suffix.lower() != ".xlsx":
        raise UsageError(f"The workbook's name must end in .xlsx, and {args.workbook.name} does not.")

    from fishway.files.drafts import check_replaceable
    from fishway.synthetic.crew_workbook import TAB, write_crew_workbook

    check_replaceable(args.workbook, TAB, [args.sites], args.replace)
    count = write_crew_workbook(args.sites, args.workbook, visits=args.visits, seed=args.seed)
    print(f"Wrote {count} invented visits to {args.workbook}")
    return 0


if __name__ == "__main__":
    cli.run(main)
