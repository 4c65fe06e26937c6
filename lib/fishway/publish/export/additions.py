"""An exported GeoPackage that the user has saved to: their layers and styles are carried into the next one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fishway.publish.export import layers
from fishway.publish.export.gdal_copies import convert, gdal_writing

GEOPACKAGE = "fishway.gpkg"

_STYLE_COLUMNS = (
    "f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, styleQML, styleSLD, "
    "description, owner, ui"
)
_ADD_MISSING_STYLES = f"""
    INSERT INTO layer_styles ({_STYLE_COLUMNS}, useAsDefault)
    SELECT {_STYLE_COLUMNS}, useAsDefault AND f_table_name NOT IN (SELECT f_table_name FROM main.layer_styles)
    FROM exported.layer_styles
    WHERE (f_table_name, styleName) NOT IN (SELECT f_table_name, styleName FROM main.layer_styles)"""


def edited_layers(folder: Path) -> list[str]:
    """The export's layers in the folder's GeoPackage whose rows are not those of the GeoParquet beside it."""
    import pyogrio

    present = {name.lower() for name, _ in pyogrio.list_layers(folder / GEOPACKAGE)}
    return [layer.name for layer in layers.LAYERS if layer.name in present and not _same_rows(folder, layer)]


def carry_over(theirs: Path, staging: Path) -> None:
    """Make the GeoPackage in `staging` a copy of `theirs`, with the export's layers written anew."""
    import pyogrio

    exported = staging / GEOPACKAGE
    merged = shutil.copyfile(theirs, staging / f"merged_{GEOPACKAGE}")
    for layer in layers.LAYERS:
        convert(staging / f"{layer.name}.parquet", merged)
    if "layer_styles" in pyogrio.list_layers(merged)[:, 0]:
        with closing(sqlite3.connect(merged)) as geopackage, geopackage:
            geopackage.execute("ATTACH ? AS exported", [str(exported)])
            geopackage.execute(_ADD_MISSING_STYLES)
    else:
        _, styles = pyogrio.read_arrow(exported, layer="layer_styles")
        with gdal_writing(merged):
            pyogrio.write_arrow(styles, merged, layer="layer_styles", layer_options={"FID": "id"})
    merged.replace(exported)


def _same_rows(folder: Path, layer: layers.Layer) -> bool:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    try:
        with (
            pq.ParquetFile(folder / f"{layer.name}.parquet") as written,
            pyogrio.open_arrow(
                folder / GEOPACKAGE, layer=layer.name, batch_size=layers.BATCH_ROWS, use_pyarrow=True
            ) as (_, found),
        ):
            schema = written.schema_arrow
            if sorted(found.schema.names) != sorted(schema.names):
                return False
            expected = written.iter_batches(layers.BATCH_ROWS, use_threads=False)
            pending = schema.empty_table()
            for batch in found:
                while len(pending) < len(batch) and (more := next(expected, None)) is not None:
                    pending = pa.concat_tables([pending, pa.Table.from_batches([more], schema)])
                rows = pa.Table.from_batches([batch]).select(schema.names).cast(schema)
                if not rows.equals(pending.slice(0, len(batch))):
                    return False
                pending = pending.slice(len(batch))
            return not len(pending) and next(expected, None) is None
    except (OSError, pa.ArrowException, DataLayerError, DataSourceError):
        return False
