#!/usr/bin/env bash
# Run the tests, `all` or `quick`, on a server of their own: they leave no data behind, and the checkout's is left be.
set -euo pipefail
cd "$(dirname "$0")/.."

export FISHWAY_SERVER="tests $PWD $$" FISHWAY_ENV_FILE=/dev/null
# Many containers forbid bytecode, and then every script that a test starts would compile the package again.
unset PYTHONDONTWRITEBYTECODE
trap 'bin/db_control.py destroy' EXIT
# Each test drops a database, which would wait for every other test's files to reach the disk.
.venv/bin/python -c 'from fishway import db
from fishway.embedded import postgres
with db.connect(postgres.url()) as conn:
    for setting in ("fsync", "full_page_writes", "synchronous_commit", "autovacuum"):
        conn.execute(f"ALTER SYSTEM SET {setting} = off")
    conn.execute("SELECT pg_reload_conf()")'

pytest=(.venv/bin/python -m pytest -q -n 2 --dist loadfile)
if [[ $1 == quick ]]; then
    "${pytest[@]}" @tests/quick.txt
else
    # The suites run side by side, and the pipe holds the report of bats until pytest has ended.
    .venv/bin/bats tests/bats 2>&1 | {
        status=0
        "${pytest[@]}" </dev/null || status=$?
        cat
        exit "$status"
    }
fi
