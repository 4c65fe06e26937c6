"""A drawn valley. Its river runs west, and creeks come from the north across a highway, a road and a railway."""

from pyproj import Transformer

from drawn import Drawing, reach
from fishway.source_tables import MODELLED_IDS_FROM

MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1> Rivière"
HIGHWAY_M, ROAD_M, RAILWAY_M, FALLS_M = 300, 1500, 2400, 3000  # up each creek
_TO_DEGREES = Transformer.from_crs(3005, 4326, always_xy=True)


def degrees(stream, measure, offset=0):
    return list(_TO_DEGREES.transform(*map(float, stream.xy(measure, offset).split())))


class Valley:
    def __init__(self, conn):
        Drawing.create_tables(conn)
        conn.execute("ALTER TABLE whse_basemapping.fwa_lakes_poly ADD gnis_name_1 text")
        self.conn, self.drawing = conn, Drawing(conn)
        draw = self.drawing
        draw.presence["LOWR"] = ["bt", "co"]
        main = {"name": "Long River", "order": 5}
        lake, wetland = reach(1500, 0, lake_ha=15, **main), reach(800, 0, wetland_ha=8, **main)
        self.river = draw.river(reach(9000, **main), lake, reach(500, **main), wetland, reach(2000, **main))
        self._add_roads()

        self.alder = draw.tributary(self.river, 1000, reach(4500, name="Alder Creek"))
        self.on_highway = self._culvert(self.alder, HIGHWAY_M, transport_line_id=1)
        self.on_road = self._culvert(self.alder, ROAD_M, transport_line_id=2, ften_road_section_lines_id=1)
        draw.falls(self.alder, FALLS_M, fall_name_en="Alder Falls")
        self.visited = self._visit(self.alder, HIGHWAY_M)

        self.marked_up = draw.tributary(self.river, 2000, reach(2000, name=MARKUP))
        self.potential = str(draw.assessment(self.marked_up, 700, "POTENTIAL"))
        self.twin = self._culvert(self.marked_up, 1200)  # opens nothing, since the next is 3 m above it
        self._culvert(self.marked_up, 1203)
        self.trickle = draw.tributary(self.river, 2800, reach(900, width=0.5, order=1))

        creeks = [draw.tributary(self.river, 3500 + 600 * n, reach(2600 + 170 * n)) for n in range(7)]
        for creek in creeks:
            self._culvert(creek, HIGHWAY_M, transport_line_id=1)
            self.leaking = self._culvert(creek, ROAD_M, transport_line_id=2)
            self._culvert(creek, RAILWAY_M, railway_track_id=1)
        self.dam = draw.dam(self.river, 12_500, dam_name_en="Old Mill Dam")

        # A creek that enters through a side channel, so that its barrier has a start point.
        channel = draw.side_channel(self.river, 8000, reach(400))
        self.on_side_channel = self._culvert(channel, 100)
        start = {"aggregated_crossings_id": self.on_side_channel}
        draw.add("crossings_sidechannel_upstream_startpoints", creeks[-1], 0, **start)
        draw.run()
        conn.execute("UPDATE whse_basemapping.fwa_lakes_poly SET gnis_name_1 = 'Lac François'")
        draw.rerun()

    def _add_roads(self):
        def line(offset):
            return f"SRID=3005;LINESTRING({self.river.xy(0, offset)}, {self.river.xy(8500, offset)})"

        add = self.drawing.add
        roads = [("Valley Highway", "Road highway major", "paved"), ("Bench Road", "Road local", "loose")]
        for number, (offset, (name, kind, surface)) in enumerate(
            zip((HIGHWAY_M, ROAD_M), roads, strict=True), 1
        ):
            codes = {"transport_line_type_code": kind, "transport_line_surface_code": surface}
            add(
                "transport_line", transport_line_id=number, structured_name_1=name, geom=line(offset), **codes
            )
            for table, code in codes.items():
                add(table, **{table: code}, description=code)
        tenure = {"forest_file_id": "R1", "client_name": "Valley Timber", "life_cycle_status_code": "ACTIVE"}
        add("ften_road_section_lines_svw", objectid=1, geom=line(-2000), **tenure)
        owner = {"track_name": "North Line", "owner_name": "Northern Rail"}
        add("gba_railway_tracks_sp", railway_track_id=1, geom=line(RAILWAY_M), **owner)

    def _culvert(self, stream, measure, **road):
        number = self.drawing.culvert(stream, measure)
        self.drawing.rows["modelled_stream_crossings"][-1] |= road
        return str(MODELLED_IDS_FROM + number)

    def _visit(self, stream, measure):
        self.drawing.add(
            "user_assessments",
            stream,
            measure,
            visit_id=1,
            site_number=1_300_000_001,
            assessment_date="2024-08-01",
            stream_crossing_id=197_000,
            crew_reference="K-17",
            crew_members="Crew Blue",
            assessment_comment="Gate code 4321",
            crossing_type_code="CBS",
            crossing_subtype_code="ROUND",
            channel_width_m=3.9,
            fill_depth_m=4,
            habitat_value="HIGH",
            score=31,
            result="BARRIER",
        )
        return "197000"
