"""Random edits of every kind to a loaded and modelled database, as a user might load or type them."""

import uuid

from fishway.config import load_config
from fishway.pipeline.inputs.run import read_run
from fishway.sources.load import load_sources

STREAMS = "whse_basemapping.fwa_stream_networks_sp"
SPECIES = ["bt", "ch", "co", "sk", "st"]


class Edits:
    """Each method whose name is in KINDS makes one edit."""

    KINDS = (
        *("definite_barrier", "barrier_withdrawn", "own_barrier", "waterfall", "control", "dam"),
        *("assessment", "assessment_moved", "bridge", "crews_crossing", "fish_seen", "fish_withdrawn"),
        *("known_habitat", "presence", "method", "threshold", "width", "discharge"),
        *("stream_deleted", "stream_buried", "lake"),
    )

    def __init__(self, conn, random, folder):
        self.conn, self.random, self.folder = conn, random, folder

    def one_of(self, query):
        rows = self.conn.execute(f"{query} ORDER BY 1, 2").fetchall()
        return self.random.choice(rows) if rows else (None, None)

    def place(self):
        """A feature, and a line and measure on it, on stream that is some species' habitat."""
        feature, line, low, high = self.one_of(
            "SELECT segmented_stream_id, linear_feature_id, blue_line_key, downstream_route_measure,"
            " upstream_route_measure FROM fresh.streams_vw WHERE greatest(rearing_bt, rearing_co, spawning_sk) > 0"
        )[1:]
        return feature, line, round(self.random.uniform(low, high))

    def point(self):
        feature, _, _ = self.place()
        point = f"ST_Force2D(ST_LineInterpolatePoint(geom, {self.random.random()}))"
        return f"(SELECT {point} FROM {STREAMS} WHERE linear_feature_id = {feature})"

    def insert(self, table, **values):
        marks = ", ".join(["%s"] * len(values))
        self.conn.execute(
            f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks})", list(values.values())
        )

    def load(self, table, **values):
        path = self.folder / f"{self.random.getrandbits(32):x}" / f"{table}.csv"
        path.parent.mkdir()
        cells = ("" if value is None else str(value) for value in values.values())
        path.write_text(f"{','.join(values)}\n{','.join(cells)}\n")
        load_sources(self.conn, [path])

    def insert_on_a_stream(self, table, **values):
        feature, line, measure = self.place()
        wsg, _ = self.one_of(
            f"SELECT watershed_group_code, 1 FROM {STREAMS} WHERE linear_feature_id = {feature}"
        )
        self.insert(
            table, blue_line_key=line, downstream_route_measure=measure, watershed_group_code=wsg, **values
        )

    def definite_barrier(self):
        self.insert_on_a_stream("bcfishpass.user_barriers_definite", barrier_type="MISC")

    def barrier_withdrawn(self):
        line, _ = self.one_of("SELECT blue_line_key, 1 FROM bcfishpass.user_barriers_definite")
        self.conn.execute("DELETE FROM bcfishpass.user_barriers_definite WHERE blue_line_key = %s", [line])

    def own_barrier(self):
        _, line, measure = self.place()
        species, effect = self.random.choice([("co", "closes"), ("bt;ch", "closes"), ("", "labels")])
        place = {"blue_line_key": line, "downstream_route_measure": measure}
        self.load(
            "user_barrier_points", barrier_source="warmth", blocks_species=species, effect=effect, **place
        )

    def cabd(self, table):
        new = uuid.UUID(int=self.random.getrandbits(128))
        old, _ = self.one_of(f"SELECT cabd_id, 1 FROM cabd.{table}")
        statements = [
            f"INSERT INTO cabd.{table} (cabd_id, passability_status_code, geom) VALUES ('{new}', 1, {self.point()})",
            f"UPDATE cabd.{table} SET geom = {self.point()} WHERE cabd_id::text = '{old}'",
            f"DELETE FROM cabd.{table} WHERE cabd_id::text = '{old}'",
        ]
        self.conn.execute(self.random.choice(statements))

    def waterfall(self):
        self.cabd("waterfalls")

    def dam(self):
        self.cabd("dams")

    def control(self):
        line, measure = self.one_of(
            "SELECT blue_line_key, downstream_route_measure FROM fresh.barriers"
            " WHERE barrier_source IN ('FALLS', 'SUBSURFACE_FLOW', 'GRADIENT') AND attributes ? 'lifted'"
            " OR barrier_source = 'FALLS'"
        )
        table, is_barrier = "bcfishpass.user_barriers_definite_control", self.random.random() < 0.5
        self.insert(table, blue_line_key=line, downstream_route_measure=measure, barrier_ind=is_barrier)

    def assessment(self):
        number, status = self.one_of(
            "SELECT stream_crossing_id, barrier_status FROM fresh.crossings_vw"
            " WHERE stream_crossing_id IS NOT NULL AND access_bt > 0"
        )
        table = "bcfishpass.user_pscis_barrier_status"
        self.conn.execute(f"DELETE FROM {table} WHERE stream_crossing_id = %s", [number])
        self.insert(
            table,
            stream_crossing_id=number,
            user_barrier_status="BARRIER" if status == "PASSABLE" else "PASSABLE",
        )

    def assessment_moved(self):
        number, _ = self.one_of("SELECT stream_crossing_id, 1 FROM whse_fish.pscis_assessment_svw")
        self.conn.execute(
            f"UPDATE whse_fish.pscis_assessment_svw SET geom = {self.point()} WHERE stream_crossing_id = {number}"
        )

    def bridge(self):
        number, _ = self.one_of(
            "SELECT modelled_crossing_id, 1 FROM fresh.crossings_vw"
            " WHERE stream_crossing_id IS NULL AND modelled_crossing_id IS NOT NULL AND access_bt > 0"
        )
        table = "bcfishpass.user_modelled_crossing_fixes"
        self.conn.execute(f"DELETE FROM {table} WHERE modelled_crossing_id = %s", [number])
        self.insert(table, modelled_crossing_id=number, structure=self.random.choice(["OBS", "NONE"]))

    def crews_crossing(self):
        self.insert_on_a_stream(
            "bcfishpass.user_crossings_misc",
            user_crossing_misc_id=self.random.randrange(10**4, 10**6),
            barrier_status=self.random.choice(["BARRIER", "PASSABLE"]),
        )

    def fish_seen(self):
        feature, _ = self.one_of("SELECT linear_feature_id, 1 FROM fresh.streams_vw WHERE access_co = 0")
        self.conn.execute(
            "INSERT INTO bcfishobs.observations (observation_key, species_code, observation_date, blue_line_key,"
            " downstream_route_measure, wscode, localcode, watershed_group_code)"
            " SELECT %s::text || n, %s, '2021-07-01', blue_line_key, downstream_route_measure + length_metre / 2,"
            f" wscode_ltree, localcode_ltree, watershed_group_code FROM {STREAMS}, generate_series(1, 6) n"
            " WHERE linear_feature_id = %s",
            [f"{self.random.getrandbits(32):x}", self.random.choice(SPECIES).upper(), feature],
        )

    def fish_withdrawn(self):
        self.conn.execute(
            "DELETE FROM bcfishobs.observations WHERE watershed_group_code = %s AND species_code = %s",
            self.one_of("SELECT watershed_group_code, species_code FROM bcfishobs.observations"),
        )

    def known_habitat(self):
        _, line, measure = self.place()
        self.insert(
            "bcfishpass.user_habitat_classification",
            blue_line_key=line,
            downstream_route_measure=measure,
            upstream_route_measure=measure + self.random.choice([80, 900, 9000]),
            species_code=self.random.choice(SPECIES).upper(),
            spawning=self.random.choice([1, -1]),
            rearing=self.random.choice([1, -1, None]),
        )

    def group(self):
        return self.one_of("SELECT watershed_group_code, 1 FROM bcfishpass.parameters_habitat_method")[0]

    def presence(self):
        code = self.random.choice(SPECIES)
        self.conn.execute(
            f"UPDATE bcfishpass.wsg_species_presence SET {code} = {code} IS NOT TRUE WHERE watershed_group_code = %s",
            [self.group()],
        )

    def method(self):
        self.conn.execute(
            "UPDATE bcfishpass.parameters_habitat_method SET model = CASE model WHEN 'cw' THEN 'mad' ELSE 'cw' END"
            " WHERE watershed_group_code = %s",
            [self.group()],
        )

    def threshold(self):
        code = self.random.choice(["bt", "co", "st"])
        values = read_run(self.conn, load_config()).thresholds[code].model_dump()
        values[self.random.choice(["spawn_gradient_max", "rear_gradient_max"])] = self.random.uniform(
            0.01, 0.1
        )
        self.load("parameters_habitat_thresholds", species_code=code.upper(), **values)

    def scale(self, table, column):
        self.conn.execute(
            f"UPDATE whse_basemapping.fwa_stream_networks_{table} SET {column} = {column} * %s"
            f" WHERE linear_feature_id IN (SELECT linear_feature_id FROM {STREAMS} WHERE blue_line_key = %s)",
            [self.random.choice([0.1, 4]), self.place()[1]],
        )

    def width(self):
        self.scale("channel_width", "channel_width")

    def discharge(self):
        self.scale("discharge", "mad_m3s")

    def stream_deleted(self):
        self.conn.execute(f"DELETE FROM {STREAMS} WHERE linear_feature_id = %s", self.place()[:1])

    def stream_buried(self):
        self.conn.execute(
            f"UPDATE {STREAMS} SET edge_type = 1425 WHERE linear_feature_id = %s", self.place()[:1]
        )

    def lake(self):
        key, _ = self.one_of(
            "SELECT waterbody_key, 1 FROM whse_basemapping.fwa_lakes_poly WHERE area_ha > 100"
        )
        self.conn.execute(
            "UPDATE whse_basemapping.fwa_lakes_poly SET area_ha = 20 WHERE waterbody_key = %s", [key]
        )
