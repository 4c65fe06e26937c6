#!/usr/bin/env python3
"""Generate a synthetic basin, load it, and model it with both bundles.

Prints kilometres by group and species and a comparison of the bundles, and saves $LOG_DIR/demo/map.png.
It uses the database "demo" on the embedded server, which it empties first, and never any other.
"""

import _fishway_venv  # noqa: F401

import os

from fishway import cli, paths, settings


def main() -> int:
    if cli.parser(__doc__, writes=True).parse_args().dry_run:
        print(f'Would make the embedded database "demo" again, and write {settings.log_dir() / "demo"}')
        return 0
    from fishway.config import load_config
    from fishway.demo import picture, run

    # Synthetic logs and comparisons stay apart from real ones.
    folder = settings.log_dir() / "demo"
    os.environ["LOG_DIR"] = str(folder)
    cfg, wider = load_config(), load_config("default")
    with run.modelled_basin([cfg, wider]) as conn:
        kilometres, comparison = run.kilometres(conn, cfg), run.comparison(conn, wider, cfg)
        picture.save_map(conn, cfg, cfg.habitat_species[0], folder / "map.png")
    print(f"\nA synthetic basin, modelled with the {cfg.name} bundle\n\n{kilometres}")
    print(f"\nThe {wider.name} bundle (model) compared with {cfg.name} (reference)\n\n{comparison}")
    print(f"\nMap saved as {folder / 'map.png'}")
    print("To explore it in a browser:", "make map DEMO=1" if paths.CHECKOUT else "map_build.py --demo")
    return 0


if __name__ == "__main__":
    cli.run(main)
