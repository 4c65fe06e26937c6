#!/usr/bin/env python3
"""Model one watershed group, with no comparison: all at once, or phase by phase in working_<wsg>."""

import _fishway_venv  # noqa: F401

from fishway import cli, db, settings
from fishway.errors import UsageError
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.dispatch import dispatch, exit_status, plan
from fishway.pipeline.inputs.run import read_run
from fishway.sources.corrections import report_fates
from fishway.store.bundle_choice import chosen_config


def main() -> int:
    parser = cli.parser(__doc__, bundle=True, writes=True)
    parser.add_argument("--wsg", required=True, help="the group's code")
    parser.add_argument("--force", action="store_true", help="run the group even if it is current")
    parser.add_argument("--species", help="species present if the group has no presence row, as bt,co")
    cli.add_replace(parser, "another bundle's results in the schema")
    stepwise = parser.add_mutually_exclusive_group()
    stepwise.add_argument(
        "--phase", choices=PHASES, metavar="NAME", help=f"run one phase: {', '.join(PHASES)}"
    )
    stepwise.add_argument("--until", choices=PHASES, metavar="NAME", help="run every phase up to this one")
    parser.add_argument(
        "--barriers-from", metavar="SCHEMA", help="run access from bcfishpass-shaped tables there"
    )
    args = parser.parse_args()
    cfg = chosen_config(args.config, args.schema)
    names = list(PHASES)[: list(PHASES).index(args.until) + 1] if args.until else [args.phase]
    if args.barriers_from and "access" not in names:
        raise UsageError("--barriers-from goes with --phase access, or with --until access or a later phase.")

    species = cli.comma_list(args.species or settings.get("SPECIES") or "")
    options = {"force": args.force, "species": species, "replace": args.replace}

    if not args.phase and not args.until:
        if args.dry_run:
            with db.connect() as conn:
                results = plan(conn, cfg, [args.wsg], **options)
        else:
            results = dispatch(db.database_url(), cfg, [args.wsg], jobs=1, **options)
        print("\n".join(f"{result.wsg}: {result.model}: {result.reason}" for result in results), flush=True)
        if not args.dry_run:
            with db.connect() as conn:
                report_fates(conn, cfg, [result.wsg for result in results])
        return exit_status(results)

    from fishway.pipeline.phases import BY_NAME

    by_phase = {"setup": options, "access": {"barriers_from": args.barriers_from}}
    with db.connect() as conn:
        if args.dry_run:
            wsg = read_run(conn, cfg, species, replace=args.replace).only(args.wsg)
            print(
                f"Would run {', '.join(names)} in working_{wsg.lower()}, and drop what later phases made there."
            )
            return 0
        for name in names:
            BY_NAME[name](conn, args.wsg, cfg, cfg.schema, **by_phase.get(name, {}))
            print(f"{name}: {', '.join(PHASES[name].writes) or 'done'}")
    return 0


if __name__ == "__main__":
    cli.run(main)
