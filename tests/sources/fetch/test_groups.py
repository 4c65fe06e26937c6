"""Which groups a fetch brings, and which of them are then modelled."""

from fishway import db
from fishway.config import load_config
from fishway.pipeline.dispatch import dispatch
from fishway.sources.fetch import account
from fishway.sources.fetch.fetching import fetch_sources
from fishway.sources.load import load_sources
from sources.fetch.kit import ASKED, METHOD, RIDGE_DAM, all_but, column, stream_groups


def run_groups(conn):
    return column(conn, "SELECT watershed_group_code FROM bcfishpass.parameters_habitat_method")


def test_a_group_brings_those_below_it_and_their_neighbours(upstream, untouched):
    assert account.of_groups(upstream.fetched.groups).splitlines() == [
        "Groups: SYAB",
        "Below: SYAA",
        "Neighbours upstream: SYAC, SYAF, SYAG",
        "Neighbours over a ridge: SYAD",
    ]
    assert stream_groups(untouched) == sorted(upstream.fetched.groups.codes) != upstream.basin.groups
    assert column(untouched, "TABLE fishway.context_groups") == ["SYAC", "SYAD", "SYAF", "SYAG"]
    assert upstream.warnings == []


def test_the_drainage_of_the_whole_province_is_recorded(upstream, untouched):
    drains_into, pairs = upstream.basin.drains_into, set()
    for group in drains_into:
        lower = group
        while lower := drains_into.get(lower):
            pairs.add((group, lower))
    assert set(untouched.execute("TABLE fishway.published_drainage")) == pairs
    assert column(untouched, "SELECT watershed_group_code FROM fishway.published_outlets") == sorted(
        drains_into
    )


def test_a_fetched_group_is_modelled_as_it_is_with_the_whole_basin_loaded(
    upstream, fetched_url, fetched, database_url, conn
):
    load_sources(conn, [upstream.basin.folder])
    for url in (fetched_url, database_url):
        assert [result.model for result in dispatch(url, load_config(), [ASKED], jobs=1)] == ["ran"]
    segments = """SELECT concat_ws(' ', segmented_stream_id, gradient, channel_width, upstream_area_ha, map_upstream,
        barriers_bt_dnstr, crossings_dnstr, obsrvtn_species_codes_upstr, mapping_code_bt, mapping_code_co)
        FROM fresh.streams_vw"""
    assert column(fetched, segments) == column(conn, segments)
    assert db.value(fetched, "SELECT bool_or(NOT totals_complete) FROM fresh.crossings_vw")
    assert db.value(fetched, "SELECT count(map_upstream) * count(upstream_area_ha) FROM fresh.streams_vw") > 0


def test_neighbours_take_the_dam_over_the_ridge_and_are_modelled_only_once_named(fetched_url, fetched):
    def modelled():
        return [result.wsg for result in dispatch(fetched_url, load_config(), ["all"], jobs=1)]

    dammed = f"SELECT watershed_group_code FROM fresh.crossings_vw WHERE dam_id = '{RIDGE_DAM}'"
    assert sorted(modelled()) == ["SYAA", ASKED]
    assert column(fetched, dammed) == []
    fetch_sources(fetched, ["SYAD"], skip=["roads"])
    assert sorted(modelled()) == ["SYAA", ASKED, "SYAC", "SYAD"]
    assert column(fetched, dammed) == ["SYAD"]
    without_area = (
        "SELECT watershed_group_code FROM fresh.streams_vw GROUP BY 1 HAVING count(upstream_area_ha) = 0"
    )
    assert column(fetched, without_area) == []
    fetch_sources(fetched, [ASKED], skip=all_but("atlas"))
    assert not {"SYAC", "SYAD"} & set(column(fetched, "TABLE fishway.context_groups"))


def test_run_groups_are_bcfishpasss_and_those_asked_for_by_name(upstream, conn, published):
    mouth, *_, last = upstream.basin.groups
    published.files[METHOD] = f"watershed_group_code,model\n{last},cw\n".encode()
    fetch_sources(conn, [ASKED], skip=all_but("atlas", "fixes"))
    assert run_groups(conn) == [mouth, ASKED, last]
    fetch_sources(conn, ["all"], skip=all_but("atlas", "fixes"))
    assert stream_groups(conn) == upstream.basin.groups
    assert run_groups(conn) == [mouth, ASKED, last]
