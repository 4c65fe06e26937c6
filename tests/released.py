"""A database that release 8db07bb wrote, to test upgrades on.

`released_data/8db07bb.sql.xz` is its `pg_dump --no-owner --no-privileges --rows-per-insert=1000`. Only the
origins were edited: the mirror's address became `https://`, and the folder of files `/data`. It was made
with that release's scripts, from `write_basin(folder, **BASIN)`, in this order:

1. A fetch of every group, from a loopback mirror of the basin. The observations, dams, waterfalls,
   parameters and published fix files are from it.
2. A load of `/data/basin`: the basin's Parquet files, but for observations and CABD.
3. A load of `/data/team/user_modelled_crossing_fixes.csv`, which removed the published fixes of SYAA and
   SYAB and left SYAC's two. Then one of `/data/crew`. `USER_FILES` holds those files.
4. `TYPED_ROW`, in SQL.
5. A dispatch of SYAA, SYAB and SYAC with the `bcfishpass` bundle, into `fresh`.
6. Two rows of a barrier source of the user's own, `OWN_BARRIERS`, inserted into `fresh.barriers`.

The dump is a record: never edit it or make it again with later code.
"""

import atexit
import lzma
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import psycopg

from support import scratch_database

DUMP = Path(__file__).with_name("released_data") / "8db07bb.sql.xz"
BASIN = {"features": 240, "groups": 3, "seed": 1}
GROUPS = ["SYAA", "SYAB", "SYAC"]  # from the mouth
USER_FILES = {
    "team/user_modelled_crossing_fixes.csv": (
        "modelled_crossing_id,structure,notes\n"
        "76,OBS,A bridge\n"
        "85,FORD,Driven through\n"
        "237,NONE,Overrules the published row\n"
    ),
    "crew/user_observations.csv": (
        "blue_line_key,downstream_route_measure,species_code,observation_date\n"
        "400000041,900,CO,2024-08-01\n"
        "400000013,1500,BT,2024-08-02\n"
    ),
    "crew/user_crossings_misc.csv": (
        "user_crossing_misc_id,blue_line_key,downstream_route_measure,"
        "crossing_type,crossing_subtype,barrier_status\n"
        "1,400000041,650,OTHER,WEIR,BARRIER\n"
        "2,400000027,300,CBS,ROUND,POTENTIAL\n"
    ),
}
TYPED_ROW = (
    "INSERT INTO bcfishpass.user_pscis_barrier_status (stream_crossing_id, user_barrier_status)"
    " VALUES (187, 'PASSABLE')"
)
OWN_BARRIERS = {"TEMPERATURE:1": ["bt"], "TEMPERATURE:2": ["co", "ch"]}  # the species that each stops


@cache
def released_url():
    """The database, restored once for the process. Do not change it: `new_database(released_url())` copies it."""
    stack = ExitStack()
    atexit.register(stack.close)
    url = stack.enter_context(scratch_database())
    with psycopg.connect(url) as conn:
        conn.execute(lzma.decompress(DUMP.read_bytes()))
    return url
