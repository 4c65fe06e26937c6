#!/usr/bin/env bats
load common

@test "make demo models the synthetic basin in its own database, whatever the settings name, and can run again" {
    export LOG_DIR="$BATS_TEST_TMPDIR/my logs"
    server=$(server_url)
    demo="${server%/*}/demo"
    sql "$server" "DROP DATABASE IF EXISTS demo WITH (FORCE)"
    sql "$server" "CREATE DATABASE demo"
    sql "$demo" "CREATE SCHEMA fresh; CREATE TABLE fresh.streams (left_by_an_earlier_demo int)"
    theirs=$(new_database)

    DATABASE_URL=$theirs DATA_ENV=production PRODUCTION_DATABASE_URL=$theirs run -0 --separate-stderr fishway_make demo

    tables=$(sql "$theirs" "SELECT count(*) FROM pg_stat_user_tables")
    drop_database "$theirs"
    [[ $tables == 0 ]]
    km=$(sql "$demo" "SELECT round(sum(length_metre)::numeric / 1000, 1) FROM fresh.streams_vw
        WHERE access_co > 0")
    [[ $output =~ Coho\ +$km\  ]]
    [[ $output == *"synthetic"*"accessible km"*"$LOG_DIR/demo/map.png"*"make map DEMO=1" ]]
    # shellcheck disable=SC2154 # bats sets it
    ((${#lines[@]} + ${#stderr_lines[@]} <= 20))
    [[ $(head -c 4 "$LOG_DIR/demo/map.png") == ?PNG ]]
    [[ $(ls "$LOG_DIR") == demo ]]
}
