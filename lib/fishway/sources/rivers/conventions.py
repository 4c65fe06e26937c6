"""What each publisher's columns mean. Each reader gives ids, end nodes, minor branches and what else it has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from fishway.network.flow_direction import AGAINST, AS_DRAWN, UNKNOWN
from fishway.sources.rivers.line_columns import LineColumns, plain_name
from fishway.table import Column, Mask, Table, coalesce, is_in, objects

# The Atlas's edge types, by which a bundle knows a channel.
STREAM, SIDE_CHANNEL, LAKE_LINE, CONNECTION, UNDERGROUND, CANAL = 1000, 1100, 1200, 1400, 1425, 2000
INTERMITTENT = "GA24850150"
_M3_IN_A_CUBIC_FOOT = 0.028316846592
_NHD_MISSING = -9998


@dataclass(frozen=True)
class Convention:
    """One publisher's way of describing rivers."""

    name: str
    signs: tuple[str, ...]  # a layer has all of these columns; `a|b` is either
    read: Callable[[LineColumns], dict[str, Column]]  # some of the columns of `describe`
    id_columns: tuple[str, ...] = ()
    credit: str = ""
    is_noded: bool = True  # lines meet exactly, and only at their ends, so a gap is meant
    has_unique_ids: bool = False  # so a repeated id is a repeated line
    side_tables: tuple[str, ...] = ()  # layers that hold more columns, by the id
    snap_m: float = 150
    orders_arms: bool = False  # a side channel has its river's order; in the Atlas it has 1

    def fits(self, fields: Iterable[str]) -> bool:
        names = set(map(plain_name, fields))
        return all(names.intersection(sign.split("|")) for sign in self.signs)

    def describe(self, columns: LineColumns) -> Table:
        """A row for each line, with nulls for what the publisher does not say."""
        unknown = np.full(columns.count, np.nan)
        return Table(
            name=columns.texts("gnis_name", "stream_name", "river_name", "name", "name1"),
            first_node=unknown,  # the publisher's numbers for the nodes at the first and last vertex
            last_node=unknown,
            published_flow=np.full(columns.count, UNKNOWN),
            is_minor=np.zeros(columns.count, dtype=bool),
            is_primary=np.zeros(columns.count, dtype=bool),
            left_out=None,  # why it is no stream
            edge_type=np.full(columns.count, STREAM),
            feature_code=None,
            length_km=unknown,
            area_km2=unknown,
            drainage_km2=unknown,  # all that drains through it
            top_m=unknown,
            bottom_m=unknown,
            discharge_m3s=unknown,
        ).assign(**self.read(columns))


def _words(columns: LineColumns, *names: str) -> Column:
    return objects(text and text.lower() for text in columns.texts(*names).tolist())


def _where(mask: Mask, text: str) -> Column:
    return objects([None, text])[mask.astype(int)]


def _nhd(columns: LineColumns) -> dict[str, Column]:
    kind, code = _words(columns, "ftype"), columns.numbers("fcode")

    def is_kind(word: str, number: int) -> Mask:
        return is_in(kind, [word, str(number)]) | (code // 100 == number)

    def metres(name: str) -> Column:
        centimetres = columns.numbers(name)
        return np.where(np.isin(centimetres, (_NHD_MISSING, _NHD_MISSING - 1)), np.nan, centimetres / 100)

    def nodes(name: str) -> Column:
        numbers = columns.numbers(name)
        return np.where(numbers > 0, numbers, np.nan)

    in_lake = is_in(_words(columns, "wbareatype"), ["lakepond", "reservoir"])
    edge_types = {
        LAKE_LINE: is_kind("artificialpath", 558) & in_lake,
        CANAL: is_kind("canalditch", 336),
        CONNECTION: is_kind("connector", 334) | is_kind("pipeline", 428),
        UNDERGROUND: is_kind("underground conduit", 420),
    }
    is_undirected = is_in(_words(columns, "flowdir"), ["uninitialized", "0"]) & np.isnan(nodes("fromnode"))
    # A ditch that the publisher left off its network must not take a river's flow, nor change its order.
    is_off_network = is_undirected & ~np.isnan(nodes("fromnode")).all()
    return {
        "first_node": nodes("fromnode"),
        "last_node": nodes("tonode"),
        "published_flow": np.where(is_undirected, UNKNOWN, AS_DRAWN),
        "is_minor": (columns.numbers("divergence") == 2) | is_off_network,
        "is_primary": (columns.numbers("streamcalc") > 0) | (columns.numbers("startflag") == 1),
        "left_out": _where(is_kind("coastline", 566), "coastline"),
        "edge_type": np.select(list(edge_types.values()), list(edge_types), STREAM),
        "feature_code": _where(np.isin(code, (46003, 46007)), INTERMITTENT),
        "length_km": columns.amounts("lengthkm"),
        "area_km2": columns.amounts("areasqkm"),
        "drainage_km2": columns.amounts("divdasqkm"),
        "top_m": metres("maxelevsmo"),
        "bottom_m": metres("minelevsmo"),
        "discharge_m3s": columns.amounts("qe_ma", "q0001e") * _M3_IN_A_CUBIC_FOOT,
    }


def _hydrorivers(columns: LineColumns) -> dict[str, Column]:
    own, below = columns.numbers("hyriv_id"), columns.numbers("next_down")
    return {
        "first_node": own,
        "last_node": np.where(np.isin(below, own), below, -own),  # each outlet has a node of its own
        "published_flow": np.full(columns.count, AS_DRAWN),
        "length_km": columns.amounts("length_km"),
        "area_km2": columns.amounts("catch_skm"),
        "drainage_km2": columns.amounts("upland_skm"),
        "discharge_m3s": columns.amounts("dis_av_cms"),
    }


def _nhn(columns: LineColumns) -> dict[str, Column]:
    # Junction ids differ from one work unit to the next, so lines are joined where they meet.
    direction = columns.numbers("flowdirection", "flow_dir")  # -1 is unknown, not backward
    return {
        "published_flow": np.select([direction == 1, direction == 2], [AS_DRAWN, AGAINST], UNKNOWN),
        "is_minor": columns.numbers("levelpriority", "priority") == 2,
    }


def _chyf(columns: LineColumns) -> dict[str, Column]:
    rank, kind = _words(columns, "rank"), _words(columns, "ef_type", "type")
    is_primary = is_in(rank, ["primary", "1"])
    is_bank = is_in(kind, ["bank", "2"] if columns.find("ef_type") else ["bank"])
    return {
        "published_flow": np.full(columns.count, AS_DRAWN),  # whatever DIRECTION says
        "is_minor": is_in(rank, ["secondary", "2"]),
        "is_primary": is_primary,
        "left_out": _where(is_bank, "bank"),
    }


def _atlas_lines(columns: LineColumns) -> dict[str, Column]:
    edge_type = coalesce(columns.numbers("edge_type"), STREAM).astype(np.int64)
    return {
        "is_minor": np.isin(edge_type, (1100, 1150, 1300, 1350, 2300)),
        "edge_type": edge_type,
        "feature_code": columns.texts("feature_code"),
    }


PUBLISHED = (
    Convention(
        "NHDPlus",
        ("comid|nhdplusid|permanentidentifier|permanent", "flowdir|divergence|fromnode"),
        _nhd,
        ("comid", "nhdplusid", "permanent_identifier", "permanent_"),
        "NHDPlus: U.S. Geological Survey and U.S. Environmental Protection Agency",
        has_unique_ids=True,
        side_tables=("nhdplusflowlinevaa", "nhdpluseromma", "plusflowlinevaa", "elevslope", "eromma0001"),
        orders_arms=True,
    ),
    Convention(
        "HydroRIVERS",
        ("hyrivid", "nextdown"),
        _hydrorivers,
        ("hyriv_id",),
        "HydroRIVERS: Lehner and Grill 2013",
        has_unique_ids=True,
        snap_m=500,  # the size of the cells that it was traced from
    ),
    Convention(
        "NHN",
        ("nid", "flowdirection|flowdir", "levelpriority|priority"),
        _nhn,
        ("nid",),
        "National Hydro Network: Natural Resources Canada",
    ),
    Convention(
        "CHyF",
        ("rank", "type|eftype", "nameid|direction|eftype"),
        _chyf,
        ("id", "internal_id"),
        "CHyF: Natural Resources Canada",
    ),
    Convention(
        "Freshwater Atlas lines",
        ("linearfeatureid", "edgetype"),
        _atlas_lines,
        ("linear_feature_id",),
        "Freshwater Atlas, Province of British Columbia",
        is_noded=False,
    ),
)
PLAIN = Convention("plain lines", (), lambda _: {}, ("source_id", "id"), is_noded=False)
