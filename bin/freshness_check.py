#!/usr/bin/env python3
"""Check whether the public sources have moved on from the versions in the published build_state.json."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.checks import freshness, verdicts


def main() -> int:
    return verdicts.report(verdicts.parser(__doc__).parse_args(), freshness.check_freshness)


if __name__ == "__main__":
    cli.run(main)
