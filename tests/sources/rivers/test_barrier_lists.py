"""Nothing in a list of barriers is dropped without a word."""

import openpyxl
import pytest

from fishway import db
from fishway.errors import UsageError
from fishway.sources.ledger.origins import changed_conversions
from fishway.sources.rivers import ImportOptions, import_network
from river_sketch import STEM, write_barriers, write_lines


def test_other_headings_other_tabs_and_another_list_at_one_path_are_noticed(conn, tmp_path, caplog):
    creek, path = write_lines(tmp_path / "creek.gpkg", STEM), tmp_path / "dams.csv"
    write_barriers(path, ",Passability up,Repair cost", ("mill", 5, 500, 0.4, 900), ("weir", 5, 1500, 1, 50))
    with pytest.raises(UsageError, match=r"has passability_up.*PASSABILITY=COLUMN"):
        import_network(conn, creek, ImportOptions(barriers=path))
    import_network(conn, creek, ImportOptions(barriers=path, passability="Passability up"))
    assert db.value(conn, "SELECT min(passability) FROM fishway.imported_barriers") == pytest.approx(0.4)
    assert "not used: repair_cost" in caplog.text

    assert changed_conversions(conn) == []
    write_barriers(path, "", ("culvert", 5, 2500))
    assert changed_conversions(conn) == [(str(path), "import")]
    with pytest.raises(UsageError, match=r"2 barriers of dams\.csv"):
        import_network(conn, creek, ImportOptions(barriers=path))
    write_barriers(path, "", ("mill", 5, 500))
    assert import_network(conn, creek, ImportOptions(barriers=path)).barriers == 1
    assert changed_conversions(conn) == []

    workbook = openpyxl.Workbook()
    for line in path.read_text().splitlines():
        workbook.active.append(line.split(","))
    costs = workbook.create_sheet("Costs")
    costs.append(["id", "cost"])
    costs.append(["mill", 900])
    workbook.save(tmp_path / "dams.xlsx")
    import_network(conn, creek, ImportOptions(barriers=tmp_path / "dams.xlsx"))
    assert "having no coordinates: Costs" in caplog.text
