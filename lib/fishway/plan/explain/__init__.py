"""Why the model says what it does of one segment, in plain words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fishway import db
from fishway.config import Config
from fishway.errors import UsageError
from fishway.files.terminal import printable
from fishway.model.connectivity import Connections
from fishway.pipeline.declarations import PHASES
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.preparation import surveyed
from fishway.plan import area as areas
from fishway.plan.explain.access_reasons import AccessReasons, structures_below
from fishway.plan.explain.crossing import habitat_above
from fishway.plan.explain.habitat_reasons import HabitatReasons
from fishway.plan.explain.wording import measured, metres
from fishway.plan.places import as_stored, describe_crossings, locate
from fishway.plan.remodel import remodel
from fishway.plan.start_points import BARRIERS_BELOW, read_start_points
from fishway.plan.targets import chosen_species
from fishway.table import Table


def explain(conn: db.Connection, cfg: Config, place: str, species: Sequence[str] | None = None) -> str:
    """Return, as lines of text, why fish can or cannot reach a place, and why it is or is not habitat.

    Raises UsageError if the place cannot be found, or if its group's model is not current.

    Args:
        place: A segment id; a longitude and latitude in degrees; or a crossing id, for the segment just above
            it and the kilometres that a repair would open.
        species: Codes or names; by default those present in the place's group.
    """
    area = areas.empty_area(conn, cfg, None)
    codes = chosen_species(cfg, species, list(cfg.species))
    found = locate(conn, cfg, place)
    wsg = found.watershed_group_code[0]
    if not species:
        codes = list(filter(area.run.group(wsg).has_species, codes)) or codes
    area = areas.including(conn, area, named=area.run.chosen([wsg]))
    # The rules are run again, so they explain the stored model only while that is current.
    if area.faults:
        raise UsageError(f"{areas.cure(area)} first.")
    if found.segmented_stream_id[0] is None:
        raise UsageError(f"{place} is on a line that the model leaves out, such as one with no local code.")
    with db.snapshot(conn):
        text = GroupReasons(conn, cfg, wsg).text(found.segmented_stream_id[0], codes)
    crossing = describe_crossings(conn, cfg, as_stored(conn, cfg, [place.strip()]))
    with_habitat = [code for code in codes if code in cfg.habitat_species]
    if not (len(crossing) and with_habitat):
        return text
    figures = habitat_above(conn, replace(area, species=with_habitat), crossing)
    return "\n".join([text, "", *map(printable, figures)])


class GroupReasons:
    def __init__(self, conn: db.Connection, cfg: Config, wsg: str) -> None:
        self.conn, self.cfg, self.run = conn, cfg, surveyed(conn, read_run(conn, cfg))
        self.start_points = read_start_points(conn, self.run)
        self.tables = remodel(conn, self.run, wsg)
        self.network = Connections(
            self.run.group(wsg), *(self.tables[name] for name in PHASES["connect"].reads)
        )

    def text(self, segment: str, species: list[str]) -> str:
        """The reasons for the segment with this id, for each of the species codes."""
        cfg, tables = self.cfg, self.tables
        row = tables["streams"].segmented_stream_id.tolist().index(segment)
        lines = _segment(tables["streams"], row)
        for code in species:
            lines += ["", f"{cfg.species[code].name} ({code})"]
            lines += AccessReasons(self.conn, self.run, tables, row, code).lines()
            if code in cfg.habitat_species:
                lines += HabitatReasons(self.network, tables["streams_habitat"], row, code).lines()
            else:
                lines.append("Habitat: the bundle has no habitat rules for this species.")
        place = tables["streams"].assign(**tables["streams_access"].select(BARRIERS_BELOW).columns)
        listed = self.start_points.listed(self.conn, self.run, place.take(np.array([row])))[BARRIERS_BELOW][0]
        below = structures_below(self.conn, cfg, listed)
        return "\n".join(map(printable, [*lines, "", *below]))


def _segment(streams: Table, row: int) -> list[str]:
    segment = next(streams.take(np.array([row])).rows())
    return [
        f"Segment {segment.segmented_stream_id} of {segment.gnis_name or 'an unnamed stream'}, "
        f"in {segment.watershed_group_code}",
        f"From {metres(segment.downstream_route_measure)} to {metres(segment.upstream_route_measure)} up "
        f"blue line {segment.blue_line_key}; order {segment.stream_order:g}, "
        f"gradient {measured(segment.gradient, '%')}, channel width {measured(segment.channel_width, 'm')}.",
    ]
