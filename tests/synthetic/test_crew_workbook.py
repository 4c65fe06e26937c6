import pytest

from fishway.errors import UsageError
from fishway.field import scoring
from fishway.field.form import read_form
from fishway.synthetic.crew_workbook import write_crew_workbook


def sites(path, group):
    rows = [f"{number},{group},9,{600_000 + number},6000000,{number / 4}" for number in range(4, 20)]
    header = "reference,watershed_group_code,utm_zone,utm_easting,utm_northing,channel_width_m"
    path.write_text("\n".join([header, *rows]))
    return path


def test_the_crew_visits_the_first_sites_and_finds_half_of_them_passable(tmp_path):
    assert write_crew_workbook(sites(tmp_path / "sites.csv", "SYAB"), tmp_path / "crew.xlsx") == 12
    visits = read_form(tmp_path / "crew.xlsx").visits
    assert [(visit.row, visit.reference, visit.easting) for visit in visits[::11]] == [
        (5, "4", 600_004),
        (16, "15", 600_015),
    ]
    assert [scoring.result(visit) for visit in visits] == ["BARRIER", "PASSABLE"] * 6


def test_nothing_is_invented_for_real_sites(tmp_path):
    with pytest.raises(UsageError, match="real sites"):
        write_crew_workbook(sites(tmp_path / "sites.csv", "BULK"), tmp_path / "crew.xlsx")
