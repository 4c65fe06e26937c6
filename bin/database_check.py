#!/usr/bin/env python3
"""List everything that the database lacks, or has that is implausible, with the cure. Nothing is written.

Exits 1 if there is an error, which would stop a run or void its results; 0 if there are only warnings.
"""

import _fishway_venv  # noqa: F401

import json
from dataclasses import asdict

from fishway import cli


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    parser.add_argument("--json", action="store_true", help="print one list, with an object for each finding")
    args = parser.parse_args()

    from fishway import db
    from fishway.sources.audit.database import check_database
    from fishway.sources.findings import Finding
    from fishway.store.bundle_choice import chosen_config

    try:
        with db.connect() as conn:
            findings = check_database(conn, chosen_config(args.config, args.schema, conn))
    except db.PoolerError as error:
        findings = [Finding.of_refusal("the connection", error)]
    errors = sum(finding.stops_a_run for finding in findings)
    if args.json:
        print(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        for finding in findings:
            level = "Error" if finding.stops_a_run else "Warning"
            print(f"{level}: {finding.place}: {finding.problem}\n    {finding.cure}")
        verdict = "The model cannot run yet." if errors else "The model can run."
        print(f"Errors: {errors}. Warnings: {len(findings) - errors}. {verdict}")
    return 1 if errors else 0


if __name__ == "__main__":
    cli.run(main)
