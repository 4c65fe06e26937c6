"""Imports into a database, and the commands that follow one."""

import os
import re
import shlex
import subprocess
from functools import partial

import geopandas
import openpyxl
import pytest

from fishway import db
from fishway.bench.import_case import write_grid_river
from fishway.config import load_config
from fishway.errors import UsageError
from fishway.frame import ATLAS, read_frame
from fishway.pipeline.dispatch import dispatch
from fishway.pipeline.inputs.run import read_run
from fishway.pipeline.inputs.touched import touched_since
from fishway.sources.audit.database import check_database
from fishway.sources.load import load_sources
from fishway.sources.rivers import ImportOptions, conversion, import_network
from river_sketch import ORIGIN, STEM, degrees, write_barriers, write_lines
from support import ROOT

DAMS = (",passability,cost", ("mill", 20, 500, 0, 9000), ("weir", -10, 2500, "50%", '"$1,200"'))


def modelled(url):
    return [result.model for result in dispatch(url, load_config("generic"), ["all"], jobs=1)]


def barriers(conn):
    rows = conn.execute("SELECT barrier_id, source_id, passability, cost FROM fishway.imported_barriers")
    return {name: rest for name, *rest in rows}


def test_the_page_leads_from_a_shapefile_and_a_csv_to_a_plan_and_a_map(database_url, conn, tmp_path):
    page = (ROOT / "docs" / "any-river.md").read_text()
    write_lines(tmp_path / "rivers.shp", STEM, 3577)
    (tmp_path / "dams.csv").write_text(re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    commands = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines()
    assert len(commands) == 3
    settings = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    for command in commands:
        words = [re.sub(r"=(\w+\.\w+)$", rf"={tmp_path}/\1", word) for word in shlex.split(command)]
        words += ["NO_SERVE=1", f"OUT={tmp_path}/map"] * (words[1] == "map")
        done = subprocess.run(
            words, cwd=ROOT, env=settings | {"DATABASE_URL": database_url}, capture_output=True, text=True
        )
        assert done.returncode == 0 and "Warning" not in done.stderr, done.stderr
    planned = {
        cell for row in openpyxl.load_workbook(tmp_path / "plan.xlsx").worksheets[0].values for cell in row
    }
    assert {"Mill Dam", "Town Weir"} <= planned and "Forest Road" not in planned
    assert (tmp_path / "map" / "index.html").exists()

    query = re.search(r"```sql\n(.*?)```", (ROOT / "docs" / "importing.md").read_text(), re.DOTALL)[1]
    connected = dict(conn.execute(query).fetchall())
    assert 0 < connected.pop("low") < 1000 and connected == dict.fromkeys(STEM.keys() - {"low"})
    assert check_database(conn, load_config("generic")) == []
    assert any(
        "needs gradients" in each.problem for each in check_database(conn, load_config(schema="other"))
    )
    with pytest.raises(UsageError, match="needs gradients"):
        dispatch(database_url, load_config(schema="other"), ["all"], jobs=1)


def test_importing_again_loses_nothing_unasked(database_url, conn, tmp_path):
    creek, dams = (
        write_lines(tmp_path / "creek.gpkg", STEM, wide=4),
        write_barriers(tmp_path / "dams.csv", *DAMS),
    )
    options = ImportOptions(barriers=dams, width="wide")
    import_network(conn, creek, options, dry_run=True, repairs_file=tmp_path / "repairs.gpkg")
    assert read_frame(conn) == ATLAS and not (tmp_path / "repairs.gpkg").exists()
    import_network(conn, creek, options)
    listed = barriers(conn)
    assert listed == {"mill": ["low", 0, 9000], "weir": ["top", 0.5, 1200]}
    fix = tmp_path / "user_barriers_definite.csv"
    fix.write_text("barrier_type,longitude,latitude\nFALLS,{},{}\n".format(*degrees(400, 1005)))
    load_sources(conn, [fix])
    assert modelled(database_url) == ["ran"]

    same = import_network(conn, creek, ImportOptions(width="wide"))
    assert barriers(conn) == listed and not any(table.added or table.removed for table in same.tables)
    assert modelled(database_url) != ["ran"]

    other_list = write_barriers(tmp_path / "others.csv", "", ("new", 0, 1500))
    with pytest.raises(UsageError, match=r"2 barriers of dams\.csv"):
        import_network(conn, creek, ImportOptions(barriers=other_list, width="wide"))
    with pytest.raises(UsageError, match="the widths that the last import gave"):
        import_network(conn, creek)
    write_lines(creek, {"longer": [(0, 0), (0, -700)]} | STEM, wide=4)
    with pytest.raises(
        UsageError, match=r"rows of user_barriers_definite.*REPLACE=all.*Nothing was imported"
    ):
        import_network(conn, creek, options)
    assert db.value(conn, "SELECT count(*) FROM fishway.imported_reaches") == 5

    assert import_network(conn, creek, options, replace=True).removed == [
        "the rows of user_barriers_definite"
    ]
    assert modelled(database_url) == ["ran"] and barriers(conn) == listed
    assert db.value(conn, "SELECT sum(length_metre) FROM fresh.streams_vw") == pytest.approx(5600, rel=1e-3)


def test_a_database_never_holds_two_networks(new_database, modelled_url, basin, tmp_path):
    url, creek = new_database(modelled_url), write_lines(tmp_path / "creek.gpkg", STEM)
    with db.connect(url) as conn:
        with pytest.raises(UsageError, match="the network that it holds, British Columbia"):
            import_network(conn, creek)
        assert read_frame(conn) == ATLAS
        import_network(conn, creek, replace=True)
        with pytest.raises(UsageError, match="creek"):
            load_sources(conn, [basin.folder])
        dispatch(url, load_config("generic"), ["all"], jobs=1, replace=True)
        stored = "SELECT array_agg(DISTINCT watershed_group_code), min(ST_SRID(geom)) FROM fresh.streams_vw"
        assert conn.execute(stored).fetchone() == (["RAAA"], 32755)


def test_barriers_are_read_as_people_write_them_and_bad_ones_are_named(conn, tmp_path):
    creek, path = write_lines(tmp_path / "creek.gpkg", STEM), tmp_path / "dams.csv"
    x, y = ORIGIN[0] + 5, ORIGIN[1] + 1500
    for header, place in (
        ("Long;Lat", "147°0'0.2\" E;42°26'20\"S".replace('"', "″")),
        ("X;Y", f"{x};{y}"),
        ("Zone;Easting;Northing", f"55G;{x};{y}"),
    ):
        path.write_text(f"Dam ID;{header};Passability\nbarrage é;{place};0,25\n", encoding="utf-16")
        import_network(conn, creek, ImportOptions(barriers=path))
        assert barriers(conn) == {"barrage é": ["middle", 0.25, None]}

    write_barriers(
        path, "", ("junction", 0, 1000), ("twin", 0, 1000), ("field", 400, 300), ("abroad", 0, 900_000)
    )
    result = import_network(
        conn, creek, ImportOptions(barriers=path), repairs_file=tmp_path / "repairs.gpkg", replace=True
    )
    assert [row[0] for row in barriers(conn).values()] == ["low", "low", None, None]
    assert db.value(conn, "SELECT count(DISTINCT geom) FROM cabd.dams") == 2 and result.repairs == {
        "barrier too far": 2
    }
    assert list(geopandas.read_file(tmp_path / "repairs.gpkg").source_id) == ["field", "abroad"]

    write_barriers(path, ",passability,cost", ("a", 0, 5, 40, 1), ("a", 0, 50, 1, "lots"))
    with pytest.raises(
        UsageError, match=r'(?s)line 2: passability "40".*line 3: cost "lots".*line 3: id "a"'
    ):
        import_network(conn, creek, ImportOptions(barriers=path))
    path.write_text("id,longitude,latitude\na,147,42.45\n")
    with pytest.raises(UsageError, match="with their signs"):
        import_network(conn, creek, ImportOptions(barriers=path))


def test_the_barriers_below_each_line_are_those_of_a_walk_down_through_several_groups(
    database_url, conn, tmp_path, monkeypatch
):
    monkeypatch.setattr(conversion, "key_network", partial(conversion.key_network, group_lines=500))
    lines, dams = write_grid_river(tmp_path, 2000)
    assert len(import_network(conn, lines, ImportOptions(barriers=dams)).groups) > 2
    assert set(modelled(database_url)) == {"ran"}
    main = "SELECT source_id, next_source_id, CASE WHEN NOT is_side_channel THEN barrier_id END"
    rows = conn.execute(
        f"{main} FROM fishway.imported_reaches LEFT JOIN fishway.imported_barriers USING (source_id)"
    )
    steps = {line: (below, dam) for line, below, dam in rows}

    def walk(line):
        return {steps[line][1]} - {None} | walk(steps[line][0]) if line else set()

    tops = conn.execute(
        "SELECT DISTINCT ON (source_id) source_id, coalesce(string_to_array(barriers_anthropogenic_dnstr, ';'), '{}')"
        " FROM fresh.streams_vw JOIN fishway.imported_features USING (linear_feature_id)"
        " ORDER BY source_id, downstream_route_measure DESC"
    )
    found = {line: set(below) for line, below in tops}
    assert found == {line: walk(line) for line in steps} and max(map(len, found.values())) > 1

    run = read_run(conn, load_config("generic"))
    edit = (
        "UPDATE whse_basemapping.fwa_stream_networks_sp SET gnis_name = 'New' WHERE watershed_group_code = %s"
    )
    conn.execute(edit, [run.loaded[-1]])
    signal = run.catalogue.signals["fwa_stream_networks_sp"]
    touched = touched_since(conn, read_run(conn, run.cfg), "fwa_stream_networks_sp", signal)
    assert touched.own == {run.loaded[-1]}, "an edit after an import is looked for only where it was made"
