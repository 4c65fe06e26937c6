"""Where the project's own files are, in a checkout or in an installed copy."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
CHECKOUT = None if (_PACKAGE / "sql").is_dir() else _PACKAGE.parents[1]
SQL = (CHECKOUT or _PACKAGE) / "sql"
DATA_RAW = (CHECKOUT or _PACKAGE) / "data-raw"


def project_dir() -> Path:
    """The folder that holds `.env` and `logs/`: the checkout, or else the current directory."""
    return CHECKOUT or Path.cwd()
