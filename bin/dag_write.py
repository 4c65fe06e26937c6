#!/usr/bin/env python3
"""Print the pipeline as a Mermaid diagram, or write it between the marks in a Markdown page."""

import _fishway_venv  # noqa: F401

from pathlib import Path

from fishway import cli
from fishway.pipeline.diagram import mermaid, with_diagram


def main() -> int:
    parser = cli.parser(__doc__, writes=True)
    parser.add_argument("page", nargs="?", type=Path)
    args = parser.parse_args()
    page = None if args.dry_run else args.page
    if page:
        page.write_text(with_diagram(page.read_text(encoding="utf-8")), encoding="utf-8")
    print(page or mermaid())
    return 0


if __name__ == "__main__":
    cli.run(main)
