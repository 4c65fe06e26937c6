"""What the web map reads besides tiles, cut into files small enough for a phone at provincial size."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from psycopg import sql

from fishway.plan.ranking import rank_barriers
from fishway.publish.export import symbology
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles import write_tiles

CROSSINGS_IN_A_FILE = 2_000
RANKED_ROWS = 1_000
_STAGES = ("spawning", "rearing", "spawningrearing")


def _write(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": 1} | content, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    path.write_text(text, encoding="utf-8")


def _degrees(values: list[float]) -> list[float]:
    return [round(value, 5) for value in values]


def _habitat_columns(snapshot: Snapshot, species: list[str]) -> Iterator[sql.Composed]:
    """For each species, an array: access, then km of each stage up to the next barriers, and in all."""
    present = snapshot.column_types("crossings_vw")
    for x in species:
        names = [f"access_{x}"]
        names += [f"{x}_{stage}{part}_km" for part in ("_belowupstrbarriers", "") for stage in _STAGES]
        columns = (sql.Identifier("c", name) if name in present else sql.NULL for name in names)
        yield sql.SQL("ARRAY[{}]::float8[]").format(sql.SQL(", ").join(columns))


def _crossing(row: tuple[Any, ...], species: list[str]) -> dict[str, Any]:
    _, point, opened_bounds, record, *habitat = row
    record["point"] = _degrees(point)
    if opened_bounds:
        record["opens_bounds"] = _degrees(opened_bounds)
    record["closed_to"] = [x for x, (access, *_) in zip(species, habitat, strict=True) if access == 0]
    record["km"] = {
        x: [None if km is None else round(km, 2) for km in lengths]
        for x, (_, *lengths) in zip(species, habitat, strict=True)
        if any(lengths)
    }
    return record


def _write_crossings(
    snapshot: Snapshot, species: list[str], folder: Path
) -> tuple[dict[str, int], list[str]]:
    """Files of crossings in order of id. Returns each file's rows, and the id that each begins with."""
    statement = snapshot.query(
        "map_crossings",
        codes=sql.SQL(", ").join(sql.Identifier(f"mapping_code_{x}") for x in species),
        habitat=sql.SQL(", ").join(_habitat_columns(snapshot, species)),
    )
    files, first_ids = {}, []
    for number, rows in enumerate(snapshot.batches(statement, CROSSINGS_IN_A_FILE)):
        name = f"map_crossings_{number}.json"
        _write(folder / name, {"crossings": {row[0]: _crossing(row, species) for row in rows}})
        files[name] = len(rows)
        first_ids.append(rows[0][0])
    return files, first_ids


def _write_ranking(snapshot: Snapshot, species: list[str], path: Path) -> int:
    ranking = rank_barriers(snapshot.conn, snapshot.cfg, snapshot.groups, species)
    best = ranking.head(RANKED_ROWS).to_dict("records")
    ids = [barrier["aggregated_crossings_id"] for barrier in best]
    facts = {row[0]: row for row in snapshot.conn.execute(snapshot.query("map_ranked"), [ids])}
    barriers = [
        dict(zip(("id", "stream", "source", "status", "below"), facts[id_], strict=True))
        | {"rank": barrier["rank_combined"], "tier": barrier["tier"], "gain_km": round(barrier["gain_km"], 2)}
        for id_, barrier in zip(ids, best, strict=True)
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
    """Write the tiles and the map's JSON files. Returns the rows of each."""
    species, bounds = snapshot.mapped_species, _degrees(snapshot.bounds)
    rows, first_ids = _write_crossings(snapshot, species, folder)
    rows["fishway.pmtiles"] = write_tiles(snapshot, credits, folder / "fishway.pmtiles")

    streams = snapshot.conn.execute(snapshot.query("map_streams")).fetchall()
    _write(
        folder / "map_streams.json", {"streams": [[name, wsg, _degrees(box)] for name, wsg, box in streams]}
    )
    rows["map_streams.json"] = len(streams)

    described = [_described(snapshot, code) for code in species]
    for x in described:
        name = f"map_ranking_{x['code']}.json"
        rows[name] = _write_ranking(snapshot, x["members"], folder / name)

    legend = {
        "habitats": [habitat._asdict() for habitat in symbology.HABITATS],
        "below": [below._asdict() for below in symbology.BELOW],
        "closed": symbology.CLOSED._asdict() | {"width_px": symbology.CLOSED_WIDTH_PX},
    }
    index = {"species": described, "bounds": bounds, "legend": legend, "first_crossing_ids": first_ids}
    _write(folder / "map.json", index)
    return rows | {"map.json": 1}
