"""What the check of the database makes of fetched sources."""

from fishway.config import load_config
from fishway.sources.audit.database import check_database
from fishway.sources.fetch.fetching import fetch_sources
from public_hosts import COMMIT, REPOSITORY
from sources.fetch.kit import ASKED, all_but


def test_the_check_does_not_ask_for_the_groups_below_a_neighbour(fetched):
    def outlets_missing():
        return [
            finding.problem
            for finding in check_database(fetched, load_config())
            if "not loaded" in finding.problem
        ]

    fetched.execute(
        "UPDATE whse_basemapping.fwa_stream_networks_sp SET stream_order = 3, wscode_ltree = '100.200000'"
        " WHERE watershed_group_code = 'SYAD'"
    )
    assert outlets_missing() == []
    fetched.execute("DELETE FROM fishway.context_groups")
    assert "group SYAD" in outlets_missing()[0]


def test_the_check_names_the_users_unmatched_fixes_and_not_the_provinces(fetched, published):
    path = f"{REPOSITORY}/{COMMIT}/data/cabd_exclusions.csv"
    published.files[path] += b"00000000-0000-0000-0000-00000000000a,dams,,,,\n"
    fetch_sources(fetched, [ASKED], skip=all_but("fixes"))
    fetched.execute("INSERT INTO bcfishpass.cabd_exclusions (cabd_id) VALUES ('mistyped')")
    findings = check_database(fetched, load_config())
    [problem] = [finding.problem for finding in findings if "match nothing" in finding.problem]
    assert problem.endswith("(1: cabd_id mistyped).")
