#!/usr/bin/env python3
"""Generate a synthetic basin, load it, and model it with the standard bundle.

Prints kilometres by species, and saves $LOG_DIR/demo/map.png.
It uses the database "demo" on the embedded server, which it empties first, and never any other.
"""

import _fishway_venv  # noqa: F401

import os

from fishway import cli, paths, settings


def main() -> int:
    args = cli.parser(__doc__, writes=True).parse_args()
    # Synthetic logs stay apart from real ones.
    folder = settings.log_dir() / "demo"
    if args.dry_run:
        print(f'Would make the embedded database "demo" again, and write {folder}')
        return 0
    from fishway.config import load_config
    from fishway.demo import picture, practice

    os.environ["LOG_DIR"] = str(folder)
    cfg = load_config("standard")
    with practice.modelled_basin(cfg) as conn:
        kilometres = practice.kilometres(conn, cfg)
        picture.save_map(conn, cfg, cfg.habitat_species[0], folder / "map.png")
    print(f"\nWhere fish can swim, spawn and rear in a synthetic basin (not a real place)\n\n{kilometres}")
    print(f"\nA picture of it: {folder / 'map.png'}")
    print("Next, explore it in a browser:", "make map DEMO=1" if paths.CHECKOUT else "map_build.py --demo")
    return 0


if __name__ == "__main__":
    cli.run(main)
