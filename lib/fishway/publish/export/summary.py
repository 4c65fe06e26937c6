"""Kilometres of stream and habitat, by group and species."""

import csv
from pathlib import Path

from psycopg import sql

from fishway.publish.export.selection import Snapshot

COLUMNS = (
    "watershed_group_code",
    "species_code",
    "network_km",
    "accessible_km",
    "spawning_km",
    "rearing_km",
    "spawningrearing_km",
    "spawningrearing_above_barriers_km",
)


def write_summary(snapshot: Snapshot, path: Path) -> int:
    """Write the CSV file `path`, and return its count of rows. A species has rows only where it is modelled."""
    columns = snapshot.column_types("streams_vw")

    def code(name: str) -> sql.Composable:
        return sql.Identifier(name) if name in columns else sql.SQL("0")

    species = sql.SQL(", ").join(
        sql.SQL("({}, {}, {}, {})").format(
            x, code(f"access_{x}"), code(f"spawning_{x}"), code(f"rearing_{x}")
        )
        for x in snapshot.cfg.habitat_species
    )
    names = [name for name in columns if name.startswith(("access_", "spawning_", "rearing_"))]
    codes = sql.SQL(", ").join(map(sql.Identifier, names))
    rows = snapshot.conn.execute(snapshot.query("summary", species=species, codes=codes)).fetchall()
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])
    return len(rows)
