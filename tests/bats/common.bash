# Shared by the bats files. Tests never see an operator's settings.
ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
unset DATABASE_URL REFERENCE_DATABASE_URL DATA_ENV PRODUCTION_DATABASE_URL UA_DATABASE_URL DEV_DATABASE_URL
unset S3_BUCKET S3_WRITE_ENABLED DATA_BASE_URL SPECIES CONFIG MAKEFLAGS MAKELEVEL
export FISHWAY_ENV_FILE=/dev/null SOURCES_MIRROR=unset-in-tests
bats_require_minimum_version 1.5.0

fishway_make() {
    make -s -C "$ROOT" "$@"
}

# sql URL STATEMENT prints the rows, with | between columns.
sql() {
    "$ROOT/.venv/bin/python" -c 'import sys, psycopg
with psycopg.connect(sys.argv[1], autocommit=True) as conn:
    result = conn.execute(sys.argv[2])
    for row in result.fetchall() if result.description else []:
        print(*row, sep="|")' "$@"
}

# The embedded server's URL, asked for once in a run.
server_url() {
    local kept=$BATS_RUN_TMPDIR/server_url
    [[ -s $kept ]] || fishway_make db-url >"$kept"
    cat "$kept"
}

# Prints the URL of a new, empty database on the embedded server.
new_database() {
    local server name="bats_$$_$RANDOM$RANDOM"
    server=$(server_url)
    sql "$server" "CREATE DATABASE $name"
    echo "${server%/*}/$name"
}

drop_database() {
    sql "${1%/*}/postgres" "DROP DATABASE ${1##*/} WITH (FORCE)"
}
