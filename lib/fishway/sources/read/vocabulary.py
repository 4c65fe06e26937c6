"""Coded columns: the codes that each may hold, and the words that people write for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from fishway import paths
from fishway.files import cells
from fishway.files.spreadsheet import read_sheet

Code = str | int
FISH_SPECIES = paths.DATA_RAW / "fish_species.csv"


@dataclass(frozen=True)
class Vocabulary:
    words: Mapping[Code, str] = field(default_factory=dict)  # code: other ways to write it, between commas
    unknown: Code | None = None  # what stands for "not known"
    is_open: bool = False  # other codes are allowed

    def code(self, text: str) -> Code | None:
        """The code that `text` stands for, in any case and spacing; None if it is blank."""
        if text.strip().lower() in cells.BLANKS:
            return None
        if (code := self._codes.get(_spelling(text))) is not None:
            return code
        if self.is_open:
            return "_".join(text.upper().split())
        raise ValueError(f"{cells.quoted(text)} is not one of {', '.join(map(str, self.words))}")

    @cached_property
    def _codes(self) -> dict[str, Code]:
        return {
            _spelling(word): code
            for code, words in self.words.items()
            for word in (str(code), *words.split(","))
            if word
        }


def _spelling(text: str) -> str:
    """`Pipe arch` is `PIPEARCH`, and `-1.0` is `-1`."""
    if number := re.fullmatch(r"\+?(-?\d{1,9})(?:[.,]0+)?", text.strip().replace("−", "-")):
        return number[1]
    return re.sub(r"[\s_/()-]+", "", text.lower()).removesuffix(".")


_CLOSED = "closed bottom structure, closed bottom, culvert"
_OPEN = "open bottom structure, open bottom, bridge"
_SUBTYPES: dict[Code, str] = {
    "BRIDGE": "",
    "CRTBOX": "concrete box, concrete box culvert",
    "CULVERT": "",
    "DAM": "",
    "FORD": "",
    "OVAL": "oval culvert",
    "PIPEARCH": "pipe arch culvert",
    "ROUND": "round culvert",
    "WEIR": "",
    "WOODBOX": "wood box culvert, wooden box culvert",
}
_STATUS = Vocabulary(
    {"BARRIER": "", "POTENTIAL": "potential barrier", "PASSABLE": "", "UNKNOWN": ""}, unknown="UNKNOWN"
)
_CROSSING_TYPE = Vocabulary({"CBS": _CLOSED, "OBS": _OPEN, "OTHER": ""})
_HABITAT = Vocabulary({1: "t, true, y, yes", -1: "", -4: ""})
_ANY_CODE = Vocabulary(is_open=True)

_VOCABULARIES = {
    "barrier_status": _STATUS,
    "user_barrier_status": _STATUS,
    "current_barrier_result_code": _STATUS,
    "crossing_type_code": _CROSSING_TYPE,
    "current_crossing_type_code": _CROSSING_TYPE,
    # Crews also list beaver dams, log jams and the like.
    "crossing_subtype_code": Vocabulary(_SUBTYPES, is_open=True),
    "current_crossing_subtype_code": Vocabulary(_SUBTYPES),
    "current_pscis_status": Vocabulary(
        {
            "ASSESSED": "assessment",
            "HABITAT CONFIRMATION": "habitat confirmed",
            "DESIGN": "design proposal, designed",
            "REMEDIATED": "remediation",
        }
    ),
    "modelled_crossing_type": Vocabulary({"CBS": _CLOSED, "OBS": _OPEN}),
    "structure": Vocabulary({"CBS": _CLOSED, "OBS": _OPEN, "FORD": "", "NONE": "no structure, no crossing"}),
    "passability_status_code": Vocabulary(
        {
            1: "barrier",
            2: "partial barrier, potential, potential barrier",
            3: "passable",
            4: "unknown",
            5: "NA - no structure, no structure",
            6: "NA - decommissioned / removed, decommissioned, removed",
        },
        unknown=4,
    ),
    "feature_type": Vocabulary({"dams": "dam", "waterfalls": "waterfall, falls"}),
    "barrier_type": Vocabulary({"FALLS": "waterfall, waterfalls", "SUBSURFACEFLOW": ""}, is_open=True),
    "waterbody_type": Vocabulary(
        {"L": "lake", "R": "river", "W": "wetland", "X": "manmade, reservoir", "G": "glacier"}
    ),
    "model": Vocabulary({"cw": "channel width", "mad": "discharge, mean annual discharge"}),
    "effect": Vocabulary({"closes": "close", "labels": "label"}),
    "spawning": _HABITAT,
    "rearing": _HABITAT,
    "watershed_group_code": _ANY_CODE,
    "life_cycle_status_code": _ANY_CODE,
    "transport_line_type_code": _ANY_CODE,
    "transport_line_surface_code": _ANY_CODE,
    "transport_line_structure_code": _ANY_CODE,
}


def vocabulary_of(column: str) -> Vocabulary | None:
    """None if the column is not a coded one."""
    return _species() if column == "species_code" else _VOCABULARIES.get(column)


@cache
def fish_species() -> dict[str, str]:
    """The province's codes for its fish, each with the code that it counts as in a fix file."""
    return {row["species_code"]: row["counts_as"] or row["species_code"] for row in _fish_rows()}


@cache
def _species() -> Vocabulary:
    names: dict[Code, str] = {row["species_code"]: row["names"].replace(";", ",") for row in _fish_rows()}
    return Vocabulary(names, is_open=True)


def _fish_rows() -> list[Mapping[str, str]]:
    return [row.cells for row in read_sheet(FISH_SPECIES, ["species_code", "names", "counts_as"]).rows]


def hexadecimal_id(text: str) -> str:
    """ArcGIS writes a UUID in capitals, between braces."""
    bare = text.strip().strip("{}")
    return bare.lower() if re.fullmatch("[0-9A-Fa-f-]+", bare) else text
