#!/usr/bin/env bash
# Build .venv from the pinned requirements. Two commands that start together take turns.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

if [[ ${1:-} != --locked ]]; then
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "Fishway needs Python 3.11 or later. Name one with: make PYTHON=python3.12" >&2
        exit 2
    fi
    # flock(1) is missing on macOS, and a lock that dies with its process is never stale.
    exec "$python" -c 'import fcntl, subprocess, sys
with open("requirements.txt") as lock:
    fcntl.flock(lock, fcntl.LOCK_EX)
    sys.exit(subprocess.call(["mk/venv_build.sh", "--locked"]))'
fi

[[ .venv/.ready -nt requirements.txt ]] && exit 0
echo "Installing the pinned Python packages into .venv"
[[ -x .venv/bin/pip ]] || "$python" -m venv .venv
.venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --no-compile -r requirements.txt
# A relative path, so that the checkout can be moved.
.venv/bin/python -c 'import os, pathlib, sysconfig
packages = sysconfig.get_path("purelib")
pathlib.Path(packages, "fishway.pth").write_text(os.path.relpath("lib", packages) + "\n")'
# Many containers set PYTHONDONTWRITEBYTECODE, and every script would start by compiling. Unlike pip, this uses
# every core and leaves out the packages' own tests. Like pip, it passes over a file that does not compile.
.venv/bin/python -m compileall -qq -j 0 -x '/tests/' lib .venv/lib || true
touch .venv/.ready
