#!/usr/bin/env python3
"""Check that each file of the served release opens from the public URL and has features."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.checks import smoke, verdicts


def main() -> int:
    return verdicts.report(verdicts.parser(__doc__).parse_args(), smoke.check_files_open)


if __name__ == "__main__":
    cli.run(main)
