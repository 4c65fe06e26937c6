#!/usr/bin/env python3
"""Write docs/source-tables.md from the declarations in data-raw/source_tables.yaml."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.sources.table_page import PAGE, source_tables_page


def main() -> int:
    args = cli.parser(__doc__, writes=True).parse_args()
    if args.dry_run:
        print(source_tables_page())
    else:
        PAGE.write_text(source_tables_page(), encoding="utf-8")
        print(PAGE)
    return 0


if __name__ == "__main__":
    cli.run(main)
