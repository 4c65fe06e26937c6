"""Imported first by every script: in a checkout, restart the script under the checkout's own Python.

That is why scripts need no activation. In an installed copy there is no checkout, and this does nothing.
"""

import os
import sys
from pathlib import Path

_checkout = Path(__file__).resolve().parents[1]
_venv = _checkout / ".venv"

if (_checkout / "mk" / "venv_build.sh").exists() and Path(sys.prefix).resolve() != _venv.resolve():
    _ready = _venv / ".ready"
    if not _ready.exists() or _ready.stat().st_mtime < (_checkout / "requirements.txt").stat().st_mtime:
        import subprocess

        if subprocess.call([_checkout / "mk" / "venv_build.sh"], stdout=sys.stderr):
            sys.exit(2)
    _python = str(_venv / "bin" / "python")
    os.execv(_python, [_python, *sys.argv])
