#!/usr/bin/env bats
load common

setup() {
    DATABASE_URL=$(new_database)
    export DATABASE_URL
}

teardown() {
    drop_database "$DATABASE_URL"
}

@test "make load takes a path with spaces into a database without extensions" {
    folder="$BATS_TEST_TMPDIR/my \$HOME's basin"
    "$ROOT/bin/basin_generate.py" "$folder" --features 200 --groups 2
    rm "$folder/overrides/wsg_species_presence.csv"
    run -0 --separate-stderr fishway_make load SRC="$folder" SPECIES=bt,co
    [[ $output =~ fwa_stream_networks_sp\ +200\ +200\ +0 ]]
    [[ $(sql "$DATABASE_URL" "SELECT count(*) FROM bcfishpass.wsg_species_presence WHERE co") == 2 ]]
}

@test "a bad row, or no path, exits 2 with a message and creates nothing" {
    printf 'stream_crossing_id,user_barrier_status\n1,PASABLE\n' >"$BATS_TEST_TMPDIR/user_pscis_barrier_status.csv"
    run -2 "$ROOT/bin/sources_load.py" "$BATS_TEST_TMPDIR"
    [[ $output == 'user_pscis_barrier_status.csv, line 2: '*'Nothing was loaded.' ]]
    run -2 fishway_make load
    [[ $output == *'make load SRC='* ]]
    [[ $(sql "$DATABASE_URL" "SELECT count(*) FROM pg_namespace WHERE nspname = 'fishway'") == 0 ]]
}
