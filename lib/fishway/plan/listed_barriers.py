"""The barriers that came with an imported network, in a user's list of points."""

import numpy as np

from fishway import db
from fishway.frame import Frame
from fishway.table import Table, objects
from fishway.table_io import read_table


def read_listed_barriers(conn: db.Connection, frame: Frame) -> Table:
    """Each one's id, kind, passability (0 to 1), cost, and whether it `is_natural`. The Atlas has none."""
    if not frame.is_atlas and db.table_exists(conn, "fishway", "imported_barriers"):
        return read_table(conn, db.query("plan/listed_barriers"))
    none = np.zeros(0)
    return Table(id=objects([]), kind=objects([]), passability=none, cost=none, is_natural=none.astype(bool))
