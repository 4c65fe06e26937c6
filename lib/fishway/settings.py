"""Settings come from the environment, then from `.env`. An empty value counts as unset."""

import os
from functools import cache
from io import StringIO
from pathlib import Path

from fishway import paths
from fishway.errors import UsageError

# With one of these hidden, work meant for a team's database would land in the embedded one.
_CHOOSE_THE_DATABASE = ("DATABASE_URL", "DATA_ENV")


@cache
def load_env_file() -> None:
    """Put `.env` into the environment, where boto3 and child processes see it too."""
    named = os.environ.get("FISHWAY_ENV_FILE", "").strip()
    env_file = Path(named).expanduser() if named else paths.project_dir() / ".env"
    if named and (not env_file.exists() or env_file.is_dir()):
        raise UsageError(
            f"FISHWAY_ENV_FILE names {env_file}, and there is no such file. Correct it or unset it."
        )
    if not env_file.exists() or env_file.is_dir():
        return
    saved = _read(env_file)
    _refuse_hidden_database(saved, env_file)
    for name, value in saved.items():
        os.environ.setdefault(name, value)


def get(name: str) -> str | None:
    """A setting's value, or None if it is unset or empty."""
    load_env_file()
    return os.environ.get(name, "").strip() or None


def log_dir() -> Path:
    return Path(get("LOG_DIR") or paths.project_dir() / "logs")


def _read(env_file: Path) -> dict[str, str]:
    data = env_file.read_bytes()
    if not data:
        return {}
    # Imported here, so that a run with no such file does not wait for them.
    from dotenv import dotenv_values

    from fishway.text_files import decode

    # Without interpolation a `$` in a password stays as typed.
    values = dotenv_values(stream=StringIO(decode(data, str(env_file)), newline=None), interpolate=False)
    return {name: value for name, value in values.items() if value}


def _refuse_hidden_database(saved: dict[str, str], env_file: Path) -> None:
    if os.environ.get("FISHWAY_SERVER", "").strip():
        return
    for name in _CHOOSE_THE_DATABASE:
        if name in saved and name in os.environ and not os.environ[name].strip():
            raise UsageError(
                f"{name} is set but empty, which hides its value in {env_file}. Run `unset {name}` to use that "
                "value, or set FISHWAY_SERVER to a name to work in an embedded database. Nothing was changed."
            )
