"""What the web map reads besides tiles, cut into files small enough for a phone at provincial size."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from psycopg import sql

from fishway.publish.export import symbology
from fishway.publish.export.crossing_habitat import CrossingHabitat
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.archive import write_tiles

CROSSINGS_IN_A_FILE = 2_000
RANKED_ROWS = 1_000


def _write(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": 1} | content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    path.write_text(text, encoding="utf-8")


def _degrees(values: list[float]) -> list[float]:
    return [round(value, 5) for value in values]


def _crossing(row: tuple[Any, ...], species: list[str], habitat: CrossingHabitat) -> dict[str, Any]:
    id_, point, opened_bounds, record, access = row
    record["point"] = _degrees(point)
    if opened_bounds:
        record["opens_bounds"] = _degrees(opened_bounds)
    if id_ in habitat.behind_side_channels:
        record["below"] = habitat.behind_side_channels[id_]
    record["closed_to"] = [x for x, code in zip(species, access, strict=True) if code == 0]
    record["km"] = {
        x: [None if np.isnan(km) else round(km, 2) for km in lengths]
        for x, lengths in habitat.km_by_subject(id_).items()
    }
    return record


def _write_crossings(
    snapshot: Snapshot, species: list[str], habitat: CrossingHabitat, folder: Path
) -> tuple[dict[str, int], list[str]]:
    """Files of crossings in order of id. Returns each file's rows, and the id that each begins with."""
    statement = snapshot.query(
        "map_crossings",
        codes=sql.SQL(", ").join(sql.Identifier(f"mapping_code_{x}") for x in species),
        access=sql.SQL(", ").join(sql.Identifier("c", f"access_{x}") for x in species),
        also=sql.Literal(sorted(set().union(*habitat.behind_side_channels.values()))),
    )
    files, first_ids = {}, []
    for number, rows in enumerate(snapshot.batches(statement, CROSSINGS_IN_A_FILE)):
        name = f"map_crossings_{number}.json"
        _write(folder / name, {"crossings": {row[0]: _crossing(row, species, habitat) for row in rows}})
        files[name] = len(rows)
        first_ids.append(rows[0][0])
    return files, first_ids


def _write_ranking(habitat: CrossingHabitat, subject: str, path: Path) -> int:
    ranking = habitat.ranking(subject)
    barriers = [
        {
            "id": barrier.id,
            "stream": barrier.stream_name,
            "source": barrier.crossing_source,
            "status": barrier.barrier_status,
            "below": barrier.barriers_below,
            "rank": barrier.rank_combined,
            "tier": barrier.tier,
            "gain_km": round(barrier.gain_km, 2),
        }
        for barrier in ranking.take(np.arange(min(len(ranking), RANKED_ROWS))).rows()
    ]
    _write(path, {"candidates": len(ranking), "barriers": barriers})
    return len(barriers)


def _described(snapshot: Snapshot, code: str) -> dict[str, Any]:
    """A mapped species, or a group of species that share an access model, with its members."""
    cfg = snapshot.cfg
    members = cfg.mapping_subjects[code][1]
    is_word = code not in cfg.species and code.isalpha()
    name = code.capitalize() if is_word else ", ".join(cfg.species[member].name for member in members)
    return {"code": code, "name": name, "members": members}


def write_map_data(snapshot: Snapshot, credits: list[str], folder: Path) -> dict[str, int]:
    """Write the tiles, the map's JSON files and the table of its barriers' habitat. Returns the rows of each."""
    species, bounds = snapshot.mapped_species, _degrees(snapshot.bounds)
    habitat = CrossingHabitat(snapshot)
    rows, first_ids = _write_crossings(snapshot, species, habitat, folder)
    rows["crossing_gains.csv"] = habitat.write_table(folder / "crossing_gains.csv")
    rows["fishway.pmtiles"] = write_tiles(snapshot, credits, folder / "fishway.pmtiles")

    streams = snapshot.conn.execute(snapshot.query("map_streams")).fetchall()
    _write(
        folder / "map_streams.json", {"streams": [[name, wsg, _degrees(box)] for name, wsg, box in streams]}
    )
    rows["map_streams.json"] = len(streams)

    described = [_described(snapshot, code) for code in species]
    for x in described:
        name = f"map_ranking_{x['code']}.json"
        rows[name] = _write_ranking(habitat, x["code"], folder / name)

    legend = {
        "habitats": [habitat._asdict() for habitat in symbology.HABITATS],
        "below": [below._asdict() for below in symbology.BELOW],
        "closed": symbology.CLOSED._asdict() | {"width_px": symbology.CLOSED_WIDTH_PX},
    }
    index = {"species": described, "bounds": bounds, "legend": legend, "first_crossing_ids": first_ids}
    _write(folder / "map.json", index)
    return rows | {"map.json": 1}
