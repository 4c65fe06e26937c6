#!/usr/bin/env python3
"""Say whether groups are current in the database, and if not, why.

Exit status: 0 all are current; 1 some need a run; 2 bad usage, settings or input.
"""

import _fishway_venv  # noqa: F401

import json
import logging
import shlex
import sys
from dataclasses import asdict

from fishway import cli, db, settings
from fishway.pipeline.state import WsgState, wsg_states
from fishway.sources.ledger.origins import changed_conversions, changed_files
from fishway.store.bundle_choice import chosen_config

log = logging.getLogger("fishway")


def main() -> int:
    parser = cli.parser(__doc__, bundle=True)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--wsg", help="a group's code")
    which.add_argument("--all", action="store_true", help="list every run group")
    parser.add_argument("--json", action="store_true", help="print JSON, with the version of every source")
    parser.add_argument("--species", help="species present in groups that have no presence row, as bt,co")
    args = parser.parse_args()
    cfg = chosen_config(args.config, args.schema)
    wsgs = ["all"] if args.all else cli.comma_list(args.wsg) or [""]
    species = cli.comma_list(args.species or settings.get("SPECIES") or "")
    with db.connect() as conn:
        states = list(wsg_states(conn, cfg, wsgs, species=species).values())
        changed, converted = changed_files(conn), changed_conversions(conn)
    if args.json:
        print(json.dumps([asdict(state) for state in states], indent=1, default=str))
    elif args.all:
        print(cli.table([row(state) for state in states]))
    else:
        print("\n".join(f"{state.wsg}: {state.state}: {state.reason}" for state in states))
    sys.stdout.flush()
    for path in changed:
        log.warning("%s has changed since it was loaded. Run: make load SRC=%s", path, shlex.quote(path))
    for path, target in converted:
        log.warning("%s has changed since `make %s` read it. Run that again.", path, target)
    return 0 if all(state.is_current for state in states) else 1


def row(state: WsgState) -> dict[str, str]:
    built = f"{state.built_at:%Y-%m-%d %H:%M %Z}" if state.built_at else ""
    return {
        "wsg": state.wsg,
        "state": state.state,
        "reason": state.reason,
        "built": built,
        "from": state.built_from,
    }


if __name__ == "__main__":
    cli.run(main)
