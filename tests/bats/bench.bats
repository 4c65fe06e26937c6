#!/usr/bin/env bats
load common

setup() {
    export LOG_DIR="$BATS_TEST_TMPDIR/logs" FISHWAY_TEST_DATA="$BATS_TEST_TMPDIR/absent"
    export FISHWAY_SERVER="bench $BATS_RUN_TMPDIR"
}

teardown() {
    "$ROOT/bin/db_control.py" destroy
}

@test "make bench measures without the reference data, and never in the operator's database" {
    DATABASE_URL=not-a-database DATA_ENV=production run -0 --separate-stderr \
        fishway_make bench SIZE=1000 RUNS=1 JOBS=1 CASES=typical,province,load,window,fix
    [[ $output == *"times_floor"*"forced run"*"model: "*"peak memory"*"stored"* ]]
    [[ $(cut -d, -f1 "$LOG_DIR"/bench/*.csv | uniq | xargs) == "case typical province load window fix" ]]
    grep -q "groups modelled again,1," "$LOG_DIR"/bench/*.csv
}

@test "a mistyped case or size is refused before anything is generated" {
    run -2 "$ROOT/bin/bench_run.py" --cases=typcal
    [[ $output == *"Did you mean typical?"* ]]
    run -2 "$ROOT/bin/bench_run.py" --size=12
    [[ ! -e $LOG_DIR ]]
}
