"""The rule that each phase applies. It is apart from the declarations, which a state check reads without numpy."""

from collections.abc import Callable

from fishway.model.access import access
from fishway.model.connectivity import connect
from fishway.model.crossings import crossings
from fishway.model.habitat import classify
from fishway.model.mapping_codes import mapping_code
from fishway.model.natural import prepare
from fishway.model.own_barriers import all_barriers
from fishway.model.segments import break_streams
from fishway.table import Table

RULES: dict[str, Callable[..., dict[str, Table]]] = {
    "prepare": prepare,
    "crossings": crossings,
    "barriers_unify": all_barriers,
    "break": break_streams,
    "access": access,
    "classify": classify,
    "connect": connect,
    "mapping_code": mapping_code,
}
