#!/usr/bin/env bats
# What a dispatch runs, for each state of the database and of the comparison file.
# Every test ends with both current again, so they share one database.
load common

setup_file() {
    export DATABASE_URL LOG_DIR=$BATS_FILE_TMPDIR/logs WSG=SYAA
    export FILE=$LOG_DIR/compare/fresh/schema:saved/$WSG.csv
    DATABASE_URL=$(new_database)
    echo "$DATABASE_URL" >"$BATS_FILE_TMPDIR/url"
    "$ROOT/bin/basin_generate.py" "$BATS_FILE_TMPDIR/basin" --features 300 --groups 2
    fishway_make load SRC="$BATS_FILE_TMPDIR/basin"
    fishway_make dispatch WSGS=$WSG REFERENCE=none
    sql "$DATABASE_URL" "CREATE SCHEMA saved; CREATE TABLE saved.streams_vw AS SELECT * FROM fresh.streams_vw"
    fishway_make compare WSG=$WSG REFERENCE=schema:saved
    cp "$FILE" "$BATS_FILE_TMPDIR/first.csv"
}

setup() {
    export DATABASE_URL
    DATABASE_URL=$(<"$BATS_FILE_TMPDIR/url")
}

teardown_file() {
    drop_database "$(<"$BATS_FILE_TMPDIR/url")"
}

# dispatch_does MODEL COMPARE [VARIABLE=VALUE...]
dispatch_does() {
    run -0 --separate-stderr fishway_make dispatch WSGS="$WSG" REFERENCE=schema:saved JSON=1 "${@:3}"
    [[ $output == *"\"model\": \"$1\""*"\"compare\": \"$2\""* ]]
}

# The transaction that wrote the group's segments, and how many there are.
segments() {
    sql "$DATABASE_URL" "SELECT max(xmin::text), count(*) FROM fresh.streams WHERE watershed_group_code = '$WSG'"
}

file_is_whole() {
    diff <(cut -d, -f1-10 "$FILE") <(cut -d, -f1-10 "$BATS_FILE_TMPDIR/first.csv")
}

@test "a current model runs nothing with a current file (FORCE=0 does not force), and only the comparison with none" {
    before=$(segments)
    ln "$FILE" "$BATS_TEST_TMPDIR/same"
    dispatch_does cached cached FORCE=0
    [[ $FILE -ef $BATS_TEST_TMPDIR/same ]]

    rm "$FILE"
    dispatch_does cached ran
    [[ $(segments) == "$before" ]]
    file_is_whole
}

@test "a current model with a file that was cut short runs only the comparison" {
    head -n 5 "$FILE" >"$BATS_TEST_TMPDIR/short"
    mv "$BATS_TEST_TMPDIR/short" "$FILE"
    dispatch_does cached ran
    file_is_whole
}

@test "a current model with a file from an earlier reference runs only the comparison" {
    sql "$DATABASE_URL" "UPDATE saved.streams_vw SET access_bt = 3 - access_bt WHERE access_bt > 0"
    dispatch_does cached ran
    file_is_whole
}

@test "a current model with an error stub runs only the comparison" {
    sql "$DATABASE_URL" "ALTER SCHEMA saved RENAME TO away"
    run -3 "$ROOT/bin/wsgs_dispatch.sh" --wsgs="$WSG" --reference=schema:saved
    sql "$DATABASE_URL" "ALTER SCHEMA away RENAME TO saved"
    grep -q "Not compared" "$FILE"
    dispatch_does cached ran
    file_is_whole
}

@test "one deleted segment runs the model and then the comparison" {
    before=$(segments)
    sql "$DATABASE_URL" "DELETE FROM fresh.streams WHERE ctid = (SELECT min(ctid) FROM fresh.streams)"
    dispatch_does ran ran
    [[ $(segments) == *"|${before#*|}" ]]
}

@test "a source edited in SQL runs the model and then the comparison" {
    sql "$DATABASE_URL" "UPDATE whse_basemapping.fwa_stream_networks_channel_width SET channel_width = channel_width + 1e-6"
    dispatch_does ran ran
    [[ $output == *"channel widths"* ]]
}

@test "an old file over an empty schema does not pass for a model" {
    before=$(segments)
    sql "$DATABASE_URL" "DROP SCHEMA fresh CASCADE"
    [[ -s $FILE ]]
    dispatch_does ran ran
    [[ $(segments) == *"|${before#*|}" ]]
}

@test "FORCE=1 runs both" {
    before=$(segments)
    dispatch_does ran ran FORCE=1
    [[ $(segments) != "$before" ]]
}

@test "with no reference set up the comparison is skipped, and says so" {
    dispatch_does cached skipped REFERENCE=
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *"Comparison skipped"* ]]
}

@test "make reference and make consolidate say what they need" {
    run -2 fishway_make reference
    [[ $output == *"SRC=PATH"* ]]
    run -2 fishway_make consolidate
    [[ $output == *"FROM="* ]]
}
