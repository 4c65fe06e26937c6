"""What lies along a group's streams: fish observations, falls, dams, crossings, and fixes to them."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.random import Generator

from fishway.source_tables import PRESENCE_SPECIES, SOURCE_TABLES
from fishway.synthetic.basin_folder import Rows, measured_wkb
from fishway.synthetic.skeleton import landscape
from fishway.synthetic.stream_lines import Streams

Tables = Iterator[tuple[str, Rows]]

_PROVINCE_FEATURES = 4_900_000
_BRIDGED_MAGNITUDE = 60
_CABD_BARRIER, _CABD_PARTIAL, _CABD_PASSABLE, _CABD_UNKNOWN = 1, 2, 3, 4
_OWNER = "Synthetic Holdings"
# Each kind of road: its share of crossings, its id column, the crossing's column for that id, its labels.
_ROADS: dict[str, tuple[float, str, str, Rows]] = {
    "transport_line": (
        0.6,
        "transport_line_id",
        "transport_line_id",
        {
            "structured_name_1": "Synthetic Road",
            "transport_line_type_code": "RLO",
            "transport_line_surface_code": "L",
        },
    ),
    "ften_road_section_lines_svw": (
        0.32,
        "objectid",
        "ften_road_section_lines_id",
        {"forest_file_id": "SYNTHETIC", "client_name": _OWNER, "life_cycle_status_code": "ACTIVE"},
    ),
    "gba_railway_tracks_sp": (0.03, "railway_track_id", "railway_track_id", {"owner_name": _OWNER}),
    "og_road_segment_permit_sp": (
        0.03,
        "og_road_segment_permit_id",
        "og_road_segment_permit_id",
        {"proponent": _OWNER},
    ),
    "og_petrlm_dev_rds_pre06_pub_sp": (
        0.02,
        "og_petrlm_dev_rd_pre06_pub_id",
        "og_petrlm_dev_rd_pre06_pub_id",
        {"proponent": _OWNER},
    ),
}
ROAD_CODES: dict[str, Rows] = {
    "transport_line_type_code": {"transport_line_type_code": ["RLO"], "description": "Road local"},
    "transport_line_surface_code": {"transport_line_surface_code": ["L"], "description": "loose"},
}


@dataclass(frozen=True)
class Sites:
    """Places one group's points. `first` and `last` bound its share of the basin's features."""

    streams: Streams
    group: str
    first: int
    last: int
    rng: Generator

    def tables(self, main_dam: int | None) -> Tables:
        """`main_dam` is the row of the stream that carries the basin's large dam, if it is in this group."""
        yield from self._fish()
        yield from self._falls()
        yield from self._dams(main_dam)
        yield from self._crossings()

    def _count(self, in_province: int, at_least: int) -> int:
        share = in_province / _PROVINCE_FEATURES
        return max(at_least, round(self.last * share) - round(self.first * share))

    def _choose(self, count: int, weight: np.ndarray, *, repeat: bool = False) -> np.ndarray:
        weight = weight + 1e-9  # a very small group may have no suitable place
        return np.sort(self.rng.choice(len(weight), count, replace=repeat, p=weight / weight.sum()))

    def _points(self, rows: np.ndarray) -> np.ndarray:
        """XYZM in the middle half of each feature, clear of the confluences."""
        start, stop = self.streams.offsets[rows], self.streams.offsets[rows + 1] - 1
        steps, along = np.divmod((stop - start) * self.rng.uniform(0.25, 0.75, len(rows)), 1)
        vertex, xyzm = start + steps.astype(int), self.streams.xyzm
        return xyzm[vertex] + (xyzm[vertex + 1] - xyzm[vertex]) * along[:, None]

    def _located(self, rows: np.ndarray, xyzm: np.ndarray) -> Rows:
        return {
            "blue_line_key": self.streams.blue_line_key[rows],
            "downstream_route_measure": xyzm[:, 3],
            "watershed_group_code": self.group,
        }

    def _dates(self, count: int, first_year: int) -> np.ndarray:
        return np.datetime64(f"{first_year}-01-01") + self.rng.integers((2025 - first_year) * 365, size=count)

    def _cabd(self, rows: np.ndarray) -> Rows:
        return {
            "cabd_id": [str(uuid.UUID(bytes=self.rng.bytes(16), version=4)) for _ in rows],
            "geom": shapely.to_wkb(shapely.points(self._points(rows)[:, :2])),
        }

    def _fish(self) -> Tables:
        streams = self.streams
        # Every species is at the mouth; further up, each is missing from some groups.
        is_present = (self.rng.random(len(PRESENCE_SPECIES)) < 0.8) | (self.first == 0)
        is_present[0] = True
        flags = {code: bool(flag) or None for code, flag in zip(PRESENCE_SPECIES, is_present, strict=True)}
        yield "wsg_species_presence", {"watershed_group_code": [self.group], **flags}

        species = np.char.upper(PRESENCE_SPECIES)[is_present]
        surveyed = np.minimum(streams.magnitude, 40) * np.where(streams.is_above_steep, 0.01, 1)
        rows = self._choose(self._count(373_000, 5), surveyed, repeat=True)
        xyzm = self._points(rows)
        keys = [f"synthetic-{self.group.lower()}-{number}" for number in range(len(rows))]
        observations = {
            "observation_key": keys,
            "species_code": self.rng.choice(species, len(rows)),
            "observation_date": self._dates(len(rows), 1975),
            "wscode": streams.wscode[rows],
            "localcode": streams.localcode[rows],
        }
        yield "observations", observations | self._located(rows, xyzm)
        yield "observation_exclusions", {"observation_key": keys[-1:], "data_error": True}

        rows = self._choose(self._count(12_000, 1), surveyed * (streams.order > 1))
        known = {
            "upstream_route_measure": streams.top[rows, 3].round(),
            "species_code": self.rng.choice(species, len(rows)),
            "spawning": 1,
            "rearing": 1,
        }
        yield "user_habitat_classification", self._located(rows, streams.bottom[rows].round()) | known

    def _small_streams(self, magnitude_max: int) -> np.ndarray:
        streams = self.streams
        return (streams.order > 1) * (streams.magnitude <= magnitude_max) * (streams.waterbody_type == "")

    def _falls(self) -> Tables:
        rows = self._choose(self._count(12_000, 2), self._small_streams(25))
        falls = {
            "passability_status_code": np.resize([_CABD_BARRIER, _CABD_UNKNOWN], len(rows)),
            "fall_name_en": "Synthetic Falls",
            "fall_height_m": self.rng.uniform(2, 20, len(rows)).round(1),
        }
        yield "waterfalls", self._cabd(rows) | falls
        rows = self._choose(1, self._small_streams(5))
        definite = {"barrier_type": "MISC", "barrier_name": "Synthetic Canyon"}
        yield "user_barriers_definite", self._located(rows, self._points(rows).round()) | definite

    def _dams(self, main_dam: int | None) -> Tables:
        labels = {"owner": _OWNER, "operating_status": "Active"}
        if main_dam is not None:
            large = {"dam_name_en": "Synthetic River Dam", "height_m": 30, "dam_use": "Hydroelectricity"}
            status = {"passability_status_code": _CABD_BARRIER}
            yield "dams", self._cabd(np.array([main_dam])) | labels | large | status
        rows = self._choose(self._count(2600, 1), self._small_streams(40))
        statuses = [_CABD_BARRIER, _CABD_BARRIER, _CABD_PARTIAL, _CABD_PASSABLE, _CABD_UNKNOWN]
        small = {"dam_name_en": "Synthetic Weir", "height_m": 3, "dam_use": "Irrigation"}
        status_codes = {"passability_status_code": self.rng.choice(statuses, len(rows))}
        yield "dams", self._cabd(rows) | labels | small | status_codes

    def _crossings(self) -> Tables:
        streams = self.streams
        # Roads come in patches, keep out of lakes, and seldom cross a large river.
        roads = np.exp(landscape(streams.top[:, :2], 12_000, self.rng))
        roads *= np.isin(streams.waterbody_type, ["", "R"]) * (0.08 + 1 / (1 + streams.magnitude / 100))
        rows = self._choose(self._count(530_000, 4), roads)
        xyzm = self._points(rows)
        ids = 1 + streams.feature[rows]
        is_bridge = streams.magnitude[rows] > _BRIDGED_MAGNITUDE
        crossings = {
            "modelled_crossing_id": ids,
            "modelled_crossing_type": np.where(is_bridge, "OBS", "CBS"),
            "modelled_crossing_type_source": [["FWA_STREAM_ORDER"] if flag else None for flag in is_bridge],
            "linear_feature_id": streams.linear_feature_id[rows],
            "geom": measured_wkb(xyzm),
        }
        across = (streams.top - streams.bottom)[rows, 1::-1] * (-0.1, 0.1)
        lines = shapely.linestrings(np.stack([xyzm[:, :2] - across, xyzm[:, :2] + across], axis=1))
        kinds = self.rng.choice(list(_ROADS), len(rows), p=[road[0] for road in _ROADS.values()])
        for table, (_, id_column, crossing_column, labels) in _ROADS.items():
            chosen = kinds == table
            crossings[crossing_column] = np.ma.array(ids, mask=~chosen)
            geometry = (
                {"geom": shapely.to_wkb(lines[chosen])} if "geom" in SOURCE_TABLES[table].columns else {}
            )
            yield table, {id_column: ids[chosen]} | labels | geometry
        yield "modelled_stream_crossings", self._located(rows, xyzm) | crossings

        # Crews go to culverts on the streams that fish use.
        worth_a_visit = np.where(is_bridge, 0.2, np.minimum(streams.magnitude[rows], 10))
        visited = self._choose(min(self._count(20_000, 8), len(rows) - 2), worth_a_visit)
        yield from self._assessments(rows[visited], xyzm[visited, :2], is_bridge[visited])
        reviewed = self.rng.permutation(np.delete(ids, visited))[: self._count(20_000, 2)]
        fixes = {"structure": np.resize(["OBS", "NONE"], len(reviewed)), "watershed_group_code": self.group}
        yield "user_modelled_crossing_fixes", {"modelled_crossing_id": reviewed} | fixes

    def _assessments(self, rows: np.ndarray, xy: np.ndarray, is_bridge: np.ndarray) -> Tables:
        count = len(rows)
        stage = np.where(is_bridge, 0, np.resize([0, 0, 1, 0, 2, 0, 0, 3, *[0] * 24], count))
        is_open = is_bridge | (stage == 3)
        results = self.rng.choice(["BARRIER", "POTENTIAL", "PASSABLE"], count, p=[0.65, 0.15, 0.2])
        records = {
            "stream_crossing_id": 1 + self.streams.feature[rows],
            "current_pscis_status": np.array(["ASSESSED", "ASSESSED", "DESIGN", "REMEDIATED"])[stage],
            "current_crossing_type_code": np.where(is_open, "OBS", "CBS"),
            "current_crossing_subtype_code": np.where(is_open, "BRIDGE", "ROUND"),
            "current_barrier_result_code": np.select([is_open, stage > 0], ["PASSABLE", "BARRIER"], results),
            "geom": shapely.to_wkb(shapely.points(xy + self.rng.normal(0, 6, xy.shape))),  # GPS error
        }
        field_notes = {
            "stream_name": self.streams.name[rows],
            "road_name": "Synthetic Road",
            "downstream_channel_width": self.streams.channel_width[rows].round(1),
            "assessment_date": self._dates(count, 2008),
            "assessment_comment": "Synthetic record: nobody visited this site.",
        }
        yield "pscis_assessment_svw", records | field_notes
        for number, table in enumerate(["habitat_confirmation", "design_proposal", "remediation"], 1):
            yield f"pscis_{table}_svw", {name: values[stage == number] for name, values in records.items()}
        review = {"user_barrier_status": "PASSABLE", "watershed_group_code": self.group}
        yield "user_pscis_barrier_status", {"stream_crossing_id": records["stream_crossing_id"][:1]} | review
