"""Files as users have them, made from a small synthetic basin, and ways to look at what was loaded."""

import zipfile

import geopandas
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from fishway import db
from fishway.sources.kinds import KINDS, STREAMS
from fishway.sources.read.unpacking import SourceFile

SOURCE_SCHEMAS = ", ".join({"fishway", *(kind.schema for kind in KINDS.values())})


def table(folder, name):
    return pq.read_table(folder / f"{KINDS[name].qualified}.parquet")


def save(rows, folder, name):
    folder.mkdir(exist_ok=True)
    path = folder / f"{KINDS[name].qualified}.parquet"
    pq.write_table(rows, path)
    return path


def published(path, **known):
    """The file as a fetch gives it to the loader."""
    return SourceFile(path, origin=f"https://publisher.example/{path.name}", is_published=True, **known)


def in_groups(rows, *groups):
    return rows.filter(pc.is_in(rows["watershed_group_code"], pa.array(groups)))


def with_column(rows, name, values):
    return rows.set_column(rows.column_names.index(name), name, pa.array(values))


def write(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def zipped(path, files, root):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, file.relative_to(root))
    return path


def catalogue_streams(folder):
    """The basin's streams as the BC Data Catalogue has them: upper case, multi-part, no M, long codes."""
    frame = table(folder, STREAMS.name).to_pandas()
    lines = [
        shapely.MultiLineString([shapely.get_coordinates(line, include_z=True)])
        for line in shapely.from_wkb(frame["geom"])
    ]
    frame = frame.assign(
        watershed_group_id=62, watershed_key_50k=475, gradient=9.0, upstream_route_measure=1.0
    )
    order = """linear_feature_id watershed_group_id edge_type blue_line_key watershed_key fwa_watershed_code
        local_watershed_code watershed_group_code downstream_route_measure length_metre gnis_name stream_order
        stream_magnitude waterbody_key watershed_key_50k gradient feature_code upstream_route_measure"""
    return geopandas.GeoDataFrame(frame[order.split()].rename(columns=str.upper), geometry=lines, crs=3005)


def rows(conn, name, columns="t::text", where="true"):
    statement = f"SELECT {columns} FROM {KINDS[name].qualified} t WHERE {where}"
    return sorted(conn.execute(statement).fetchall(), key=str)


def count(conn, name, where="true"):
    return db.value(conn, f"SELECT count(*) FROM {KINDS[name].qualified} WHERE {where}")


def versions(conn):
    return dict(conn.execute("SELECT table_name, version FROM fishway.source_tables").fetchall())


def written_since(conn, before):
    return {name.partition(".")[2] for name, version in versions(conn).items() if before.get(name) != version}
