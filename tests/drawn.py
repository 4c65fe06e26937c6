"""River networks small enough to draw, put straight into source tables and run through the real pipeline."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import count, pairwise

import numpy as np
from psycopg.rows import namedtuple_row

from fishway.config import load_config
from fishway.pipeline import stages
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.preparation import prepared
from fishway.pipeline.state import read_fingerprints
from fishway.source_tables import PRESENCE_SPECIES, SOURCE_TABLES


def reach(length, slope=0.01, **traits):
    """Traits: width, discharge, edge_type, group, order, lake_ha, wetland_ha, intermittent, localcode."""
    return {"length": length, "slope": slope, **traits}


@dataclass
class Stream:
    key: int
    wscode: str
    origin: complex
    heading: complex
    reaches: tuple
    group: str
    main_flow: "Stream | None" = None
    localcode: str | None = None
    junctions: dict = field(default_factory=dict)

    @property
    def bounds(self):
        return np.cumsum([0, *(each["length"] for each in self.reaches)]).tolist()

    def reach_at(self, measure):
        return self.reaches[min(np.searchsorted(self.bounds, measure, side="right"), len(self.reaches)) - 1]

    def group_at(self, measure):
        return self.reach_at(measure).get("group", self.group)

    def localcode_at(self, measure):
        passed = [code for at, code in sorted(self.junctions.items()) if at <= measure]
        return self.reach_at(measure).get("localcode", self.localcode or (passed or [self.wscode])[-1])

    def xy(self, measure, offset=0):
        point = self.origin + self.heading * (measure + 1j * offset)
        return f"{point.real} {point.imag}"

    def point(self, measure, offset=0):
        return f"SRID=3005;POINT({self.xy(measure, offset)})"

    def line(self, start, end):
        heights = np.cumsum([500, *(each["length"] * each["slope"] for each in self.reaches)])
        measures = [*range(start, end, 50), end]
        vertices = (f"{self.xy(m)} {np.interp(m, self.bounds, heights)} {m}" for m in measures)
        return f"SRID=3005;LINESTRING ZM({', '.join(vertices)})"


def _config(bundle):
    """A schema belongs to one bundle, and `fresh` is the standard one's here."""
    return _shipped(bundle) if isinstance(bundle, str) else load_config(bundle)


@cache
def _shipped(name):
    return load_config(name, f"fresh_{name}" if name in ("bcfishpass", "generic") else None)


class Drawing:
    def __init__(self, conn):
        self.conn, self.streams, self.rows = conn, [], defaultdict(list)
        self.presence, self.methods, self._ids = {}, {}, count(1)

    @staticmethod
    def create_tables(conn):
        for table in SOURCE_TABLES.values():
            columns = ", ".join(f"{name} {kind}" for name, kind in table.columns.items())
            conn.execute(
                f"CREATE SCHEMA IF NOT EXISTS {table.schema}; CREATE TABLE {table.qualified} ({columns})"
            )

    def river(self, *reaches, group="LOWR", wscode="400"):
        origin = complex(1_000_000, 1_000_000 + 50_000 * len(self.streams))
        return self._add(Stream(360_000_000 + next(self._ids), wscode, origin, 1, reaches, group))

    def tributary(self, parent, at, *reaches, group=None):
        wscode = parent.junctions[at] = f"{parent.wscode}.{at * 10:06}"
        origin, key = parent.origin + parent.heading * at, 360_000_000 + next(self._ids)
        return self._add(
            Stream(key, wscode, origin, parent.heading * 1j, reaches, group or parent.group_at(at))
        )

    def side_channel(self, parent, at, *reaches):
        origin, key = parent.origin + parent.heading * (at - 300j), 360_000_000 + next(self._ids)
        channel = Stream(key, parent.wscode, origin, parent.heading, reaches, parent.group_at(at), parent)
        channel.localcode = parent.localcode_at(at)
        return self._add(channel)

    def add(self, table, stream=None, measure=None, **values):
        """A source row, placed on a stream in whichever ways its table has columns for."""
        if stream:
            place = {
                "blue_line_key": stream.key,
                "downstream_route_measure": measure,
                "wscode": stream.wscode,
                "localcode": stream.localcode_at(measure),
                "watershed_group_code": stream.group_at(measure),
                "geom": stream.point(measure, values.pop("offset", 0)),
                "linear_feature_id": lambda: self._feature_id(stream, measure),
            }
            values = {
                name: value for name, value in place.items() if name in SOURCE_TABLES[table].columns
            } | values
        self.rows[table].append(values)

    def falls(self, stream, measure, passability=1, **values):
        name = f"falls-{next(self._ids)}"
        self.add("waterfalls", stream, measure, cabd_id=name, passability_status_code=passability, **values)
        return name

    def dam(self, stream, measure, passability=1, **values):
        name = f"dam-{next(self._ids)}"
        self.add("dams", stream, measure, cabd_id=name, passability_status_code=passability, **values)
        return name

    def culvert(self, stream, measure, kind="CBS"):
        number = next(self._ids)
        self.add(
            "modelled_stream_crossings",
            stream,
            measure,
            modelled_crossing_id=number,
            modelled_crossing_type=kind,
        )
        return number

    def assessment(self, stream, measure, result="BARRIER", status="ASSESSED", **values):
        number = next(self._ids)
        values |= {"current_barrier_result_code": result, "current_pscis_status": status}
        self.add("pscis_assessment_svw", stream, measure, stream_crossing_id=number, **values)
        return number

    def observe(self, species, stream, measure, times=1, date="2020-08-01"):
        keys = [f"fish-{next(self._ids)}" for _ in range(times)]
        for key in keys:
            self.add(
                "observations",
                stream,
                measure,
                observation_key=key,
                species_code=species,
                observation_date=date,
            )
        return keys

    def known(self, species, stream, start, end, **codes):
        self.add(
            "user_habitat_classification",
            stream,
            start,
            upstream_route_measure=end,
            species_code=species,
            **codes,
        )

    def run(self, *wsgs, bundle="standard"):
        """Model these groups, or all, in a schema that holds nothing else."""
        self._write(_config(bundle).schema)
        return self.rerun(*wsgs, bundle=bundle)

    def rerun(self, *wsgs, bundle="standard"):
        run = prepared(self.conn, read_run(self.conn, _config(bundle)))
        wsgs = run.chosen(list(wsgs) or ["all"])
        involved, stored = run.with_groups_below(wsgs), read_fingerprints(self.conn, run)
        modelled = [wsg for wsg in involved if wsg in wsgs or ("model", wsg) in stored]
        below = {lower for wsg in wsgs for lower in run.below[wsg]}
        for wsg in sorted(below):
            stages.run_stage(self.conn, run, "barriers", wsg)
        for wsg in wsgs:
            stages.run_stages(self.conn, run, ["model"] if wsg in below else ["barriers", "model"], wsg)
        for wsg in modelled:
            stages.run_stage(self.conn, run, "totals", wsg)
        return Results(self.conn, run.cfg.schema)

    def _add(self, stream):
        self.streams.append(stream)
        return stream

    def _feature_id(self, stream, measure):
        return stream.key * 100_000 + max(
            at for at in (*stream.bounds[:-1], *stream.junctions) if at <= measure
        )

    def _features(self):
        rows = defaultdict(list)
        for stream in self.streams:
            for start, end in pairwise(sorted({*stream.bounds, *stream.junctions})):
                traits, key = stream.reach_at(start), self._feature_id(stream, start)
                waterbody = self._waterbody(rows, stream, start, end)
                rows["fwa_stream_networks_sp"].append(
                    {
                        "linear_feature_id": key,
                        "edge_type": traits.get("edge_type", 1200 if "lake_ha" in traits else 1000),
                        "blue_line_key": stream.key,
                        "watershed_key": (stream.main_flow or stream).key,
                        "downstream_route_measure": start,
                        "upstream_route_measure": end,
                        "length_metre": end - start,
                        "watershed_group_code": stream.group_at(start),
                        "stream_order": traits.get("order", 3),
                        "gnis_name": traits.get("name"),
                        "waterbody_key": waterbody,
                        "feature_code": "GA24850150" if traits.get("intermittent") else "GA24850000",
                        "wscode_ltree": stream.wscode,
                        "localcode_ltree": stream.localcode_at(start),
                        "geom": stream.line(start, end),
                    }
                )
                width, discharge = traits.get("width", 5), traits.get("discharge", 1)
                rows["fwa_stream_networks_channel_width"].append(
                    {"linear_feature_id": key, "channel_width": width}
                )
                rows["fwa_stream_networks_discharge"].append({"linear_feature_id": key, "mad_m3s": discharge})
        for wsg in {row["watershed_group_code"] for row in rows["fwa_stream_networks_sp"]}:
            flags = dict.fromkeys(self.presence.get(wsg, PRESENCE_SPECIES), True)
            rows["wsg_species_presence"].append({"watershed_group_code": wsg, **flags})
            if method := self.methods.get(wsg, "cw"):
                rows["parameters_habitat_method"].append({"watershed_group_code": wsg, "model": method})
        return rows

    def _waterbody(self, rows, stream, start, end):
        traits = stream.reach_at(start)
        for trait, table, letter in (
            ("lake_ha", "fwa_lakes_poly", "L"),
            ("wetland_ha", "fwa_wetlands_poly", "W"),
        ):
            if trait in traits:
                key = traits.get("waterbody_key") or next(self._ids)
                corners = [
                    stream.xy(*at) for at in ((start, -50), (end, -50), (end, 50), (start, 50), (start, -50))
                ]
                polygon = f"SRID=3005;POLYGON(({', '.join(corners)}))"
                rows[table].append({"waterbody_key": key, "area_ha": traits[trait], "geom": polygon})
                rows["fwa_waterbodies"].append({"waterbody_key": key, "waterbody_type": letter})
                return key
        return None

    def _write(self, schema):
        stored = self.conn.execute(
            "SELECT schemaname || '.' || tablename FROM pg_tables"
            " WHERE schemaname = %s AND tablename <> 'schema_version'",
            [schema],
        )
        emptied = [*(table.qualified for table in SOURCE_TABLES.values()), *(name for (name,) in stored)]
        self.conn.execute("; ".join(f"DELETE FROM {name}" for name in emptied))
        for table, rows in [*self._features().items(), *self.rows.items()]:
            for row in rows:
                values = [value() if callable(value) else value for value in row.values()]
                marks = ", ".join(["%s"] * len(row))
                self.conn.execute(
                    f"INSERT INTO {SOURCE_TABLES[table].qualified} ({', '.join(row)}) VALUES ({marks})",
                    values,
                )


@dataclass
class Results:
    conn: object
    schema: str

    def rows(self, statement, *params):
        with self.conn.cursor(row_factory=namedtuple_row) as cursor:
            return cursor.execute(statement.format(self.schema), params).fetchall()

    def segments(self, stream):
        return self.rows(
            "SELECT * FROM {}.streams_vw WHERE blue_line_key = %s ORDER BY downstream_route_measure",
            stream.key,
        )

    def along(self, stream, column):
        """The value of a column going upstream, as {measure where it begins: value}."""
        values = [
            (round(row.downstream_route_measure), getattr(row, column)) for row in self.segments(stream)
        ]
        return dict(pair for index, pair in enumerate(values) if not index or pair[1] != values[index - 1][1])

    def barriers(self, source):
        return self.rows(
            "SELECT * FROM {}.barriers WHERE barrier_source = %s ORDER BY blue_line_key, downstream_route_measure",
            source,
        )

    def crossings(self):
        return self.rows("SELECT * FROM {}.crossings_vw ORDER BY blue_line_key, downstream_route_measure")
