"""The README's route to a real watershed, from files in the publishers' formats and with no options."""

from fishway import db
from publishers import published_files
from support import reference_data, run_script

KM = "SELECT round(sum(length_metre)::numeric / 1000, 2)::float8 FROM fresh.streams_vw WHERE {} > 0"


def test_a_fetch_and_a_dispatch_give_the_known_kilometres(hosts, database_url, conn):
    hosts.files = published_files(reference_data("bulkley", "inputs"))
    for script in ("sources_fetch.py", "wsgs_run_host.py"):
        result = run_script(script, "--wsgs=BULK", DATABASE_URL=database_url)
        assert result.returncode == 0, result.stderr
        assert "site-packages" not in result.stderr, "a library's warning"
    expected = {"access_co": 475.97, "spawning_co": 122.76, "rearing_co": 166.47, "access_ct_dv_rb": 827.30}
    assert {column: db.value(conn, KM.format(column)) for column in expected} == expected
