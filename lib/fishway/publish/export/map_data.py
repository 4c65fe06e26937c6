"""What the web map reads, cut into files small enough for a phone at provincial size."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from fishway.model.effects import BLOCKING
from fishway.plan.assumptions import AS_THE_DATA_SAYS
from fishway.plan.facts import Facts
from fishway.publish.export import layers, map_lists, symbology
from fishway.publish.export.crossing_habitat import CrossingHabitat
from fishway.publish.export.helper_process import Submit, at_once
from fishway.publish.export.map_crossings import crossing_records, in_brief
from fishway.publish.export.map_files import MapFiles, Record
from fishway.publish.export.map_search import SearchIndex
from fishway.publish.export.selection import Snapshot
from fishway.publish.export.tiles.archive import TILES, write_tiles
from fishway.publish.export.tiles.sheets import write_sheets
from fishway.publish.export.tiles.stream_layer import StreamColumns

CROSSINGS_IN_A_FILE = 1_000


def write_map_data(
    snapshot: Snapshot,
    credits: list[str],
    folder: Path,
    streams: Path | None = None,
    submit: Submit = at_once,
) -> dict[str, int]:
    """Write the tiles, the map's JSON files and the table of its barriers' habitat.

    Args:
        streams: The GeoParquet file of the snapshot's streams, if one has been written.
        submit: What is given the job of cutting the tiles.

    Returns:
        The rows of each file but the tiles, which may still be being cut.
    """
    scratch = folder / "sheets"
    scratch.mkdir()
    if not streams:
        streams = scratch / "streams.parquet"
        layers.write_parquet(snapshot, layers.STREAMS, streams, StreamColumns.of(snapshot).names)
    sheets = write_sheets(snapshot, streams, scratch / "sheets.pickle")
    submit(partial(write_tiles, sheets, credits, folder / TILES))
    submit(partial(shutil.rmtree, scratch))
    return _write_records(snapshot, folder)


def _write_records(snapshot: Snapshot, folder: Path) -> dict[str, int]:
    files, habitat, search = MapFiles(folder), CrossingHabitat(snapshot), SearchIndex(snapshot)
    facts = Facts(snapshot.conn, habitat.area, snapshot.season.assumptions or AS_THE_DATA_SAYS)
    briefs: dict[str, Record] = {}

    def noted(records: Iterator[tuple[str, Record]]) -> Iterator[tuple[str, Record]]:
        for id_, record in records:
            briefs[id_] = in_brief(id_, record)
            search.add_crossing(id_, record)
            yield id_, record

    records = noted(crossing_records(snapshot, habitat, facts))
    index = _index(snapshot, habitat, facts)
    index["first_crossing_ids"] = files.write_in_parts("crossings", records, CROSSINGS_IN_A_FILE)
    index |= map_lists.write_plan(files, snapshot, facts, briefs) | search.write(files, briefs)
    for subject in snapshot.mapped_species:
        map_lists.write_ranking(files, habitat, subject, briefs)
        map_lists.write_sites(files, habitat, subject, briefs)
    files.write("map", 1, **index)
    return files.rows | {"crossing_gains.csv": habitat.write_table(folder / "crossing_gains.csv")}


def _index(snapshot: Snapshot, habitat: CrossingHabitat, facts: Facts) -> Record:
    is_priced_by_rates = facts.rates and facts.assumptions.default_cost is None
    return {
        "name": snapshot.frame.name,
        "species": [_subject(snapshot, habitat, code) for code in snapshot.mapped_species],
        "bounds": snapshot.bounds,
        "legend": _legend(snapshot),
        "blocking": list(BLOCKING),
        "currency": facts.rates.currency if facts.rates and is_priced_by_rates else None,
        "has_sites": True,
    }


def _subject(snapshot: Snapshot, habitat: CrossingHabitat, code: str) -> Record:
    """A mapped species, or a group of species that share an access model, with its members."""
    cfg, run = snapshot.cfg, habitat.area.run
    model, members = cfg.mapping_subjects[code]
    is_word = code not in cfg.species and code.isalpha()
    return {
        "code": code,
        "name": code.capitalize() if is_word else ", ".join(cfg.species[member].name for member in members),
        "members": members,
        "access_model": model,
        "absent_from": [wsg for wsg in snapshot.groups if not any(map(run.group(wsg).has_species, members))],
        "is_all_grey": code in snapshot.reaching_nothing,
    }


def _legend(snapshot: Snapshot) -> Record:
    below = symbology.BELOW if snapshot.frame.is_atlas else symbology.BELOW_IF_IMPORTED
    return {
        "habitats": [habitat._asdict() for habitat in symbology.HABITATS],
        "below": [each._asdict() for each in below],
        "closed": symbology.CLOSED._asdict() | {"width_px": symbology.CLOSED_WIDTH_PX},
    }
