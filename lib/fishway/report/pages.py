"""Self-contained HTML pages from templates. Every value is escaped, unless it is markup made here."""

import io
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TEMPLATES = Path(__file__).parent / "templates"
MISSING = "–"


def render(template_name: str, **values: Any) -> str:
    """The page that a template in `templates/` makes of the values."""
    return _environment().get_template(template_name).render(values)


def number(value: float | None, decimals: int = 0) -> str:
    """With thousands grouped; a dash for None or NaN."""
    return MISSING if value is None or value != value else f"{value:z,.{decimals}f}"


def figure_svg(figure: "Figure") -> Markup:
    """A matplotlib figure as markup to put in a page. Its words stay text, which can be searched."""
    import matplotlib

    drawing = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fishway"}):
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = drawing.getvalue()
    return Markup(text[text.index("<svg") :])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = number
    return environment
