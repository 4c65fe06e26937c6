#!/usr/bin/env python3
"""Check the public URL's pointer, cache headers, CORS and range requests, with no credentials."""

import _fishway_venv  # noqa: F401

from fishway import cli
from fishway.publish.checks import deployment, verdicts


def main() -> int:
    parser = verdicts.parser(__doc__)
    parser.add_argument(
        "--origin", default=deployment.ORIGIN, help="the map's origin, if CORS allows only some"
    )
    args = parser.parse_args()
    return verdicts.report(args, lambda site: deployment.check_deployment(site, args.origin))


if __name__ == "__main__":
    cli.run(main)
