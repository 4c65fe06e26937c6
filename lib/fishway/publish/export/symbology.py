"""How a mapping code is drawn, in QGIS and on the web map alike.

Width says what the habitat is, colour says what lies below it, and dashes mean intermittent flow.
The colours also differ in lightness, so that they stay apart under each kind of colour blindness.
"""

from typing import NamedTuple


class Habitat(NamedTuple):
    token: str
    label: str
    width_px: float


class Below(NamedTuple):
    token: str
    label: str
    colour: str


HABITATS = (
    Habitat("SPAWN", "Spawning", 4.0),
    Habitat("REAR", "Rearing", 2.3),
    Habitat("ACCESS", "Access only", 1.0),
)
BELOW = (
    Below("NONE", "No barrier", "#0b62c4"),
    Below("REMEDIATED", "Remediated", "#5cc8e8"),
    Below("MODELLED", "Unassessed crossing", "#eaa400"),
    Below("ASSESSED", "Assessed barrier", "#c43c00"),
    Below("DAM", "Dam", "#45123f"),
)
# A code with no second token: out of the fish's reach, though it may be known habitat.
CLOSED = Below("", "Not accessible", "#b9bdba")
CLOSED_WIDTH_PX = 0.7

# An imported network's barriers are stored as dams, whatever they are.
BELOW_IF_IMPORTED = tuple(
    each._replace(label="Listed barrier") if each.token == "DAM" else each for each in BELOW
)
