#!/usr/bin/env bats
load common

setup_file() {
    DATABASE=$(new_database)
    export DATABASE
}

teardown_file() {
    drop_database "$DATABASE"
}

setup() {
    export DATABASE_URL=$DATABASE DOWNLOAD_DIR=$BATS_TEST_TMPDIR
}

@test "make fetch without WSGS says how to name groups" {
    run -2 fishway_make fetch
    [[ $output == *"as in WSGS=BULK,MORR"* ]]
}

@test "make fetch passes its options on as they were typed" {
    run -2 fishway_make fetch WSGS=A SKIP="road's" REFERENCE=1 FORCE=1
    [[ $output == *"Cannot skip \"road's\""* ]]
}

@test "make sources-check has nothing to ask about a database that was never fetched into" {
    run -0 fishway_make sources-check
    [[ $output == "Nothing in this database came from"* ]]
}

@test "make check tells a new database what it lacks, and creates nothing" {
    run ! fishway_make check SCHEMA=trial
    [[ $output == *"CREATE EXTENSION postgis;"* ]]
    [[ $(sql "$DATABASE" "SELECT count(*) FROM pg_namespace WHERE nspname !~ '^(pg_|public|information)'") == 0 ]]
}
