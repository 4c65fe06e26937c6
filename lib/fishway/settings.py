"""Settings come from the environment, then from `.env`. An empty value counts as unset."""

import os
from functools import cache
from pathlib import Path

from fishway import paths


@cache
def load_env_file() -> None:
    """Put `.env` into the environment, where boto3 and child processes see it too."""
    env_file = Path(os.environ.get("FISHWAY_ENV_FILE") or paths.project_dir() / ".env")
    if env_file.is_file():
        from dotenv import load_dotenv

        # Without interpolation a `$` in a password stays as typed.
        load_dotenv(env_file, interpolate=False, encoding="utf-8-sig")


def get(name: str) -> str | None:
    load_env_file()
    return os.environ.get(name, "").strip() or None


def log_dir() -> Path:
    return Path(get("LOG_DIR") or paths.project_dir() / "logs")
