#!/usr/bin/env bats
# Fishway is installed into a new environment outside the checkout. Only its dependencies are borrowed from
# .venv, which saves downloading them.
load common

setup() {
    python="$ROOT/.venv/bin/python"
    database=$(new_database)
    cd "$BATS_TEST_TMPDIR" || return
    "$python" -m venv --without-pip environment
    packages='import sysconfig; print(sysconfig.get_path("purelib"))'
    "$python" -c "$packages" >"$(environment/bin/python -c "$packages")/dependencies.pth"
}

teardown() {
    drop_database "$database"
}

install() {
    environment/bin/python -m pip install --quiet --no-deps --no-index --no-build-isolation "$1"
    PATH="$PWD/environment/bin:$PATH"
    [[ $(python -c 'import fishway; print(fishway.__file__)') == */environment/lib/* ]]
    for script in "$ROOT"/bin/[a-z]*; do
        [[ -x environment/bin/${script##*/} ]]
    done
}

@test "installed from a git URL, by way of a wheel, the main job runs" {
    command -v git || skip "git is not installed"
    # A repository of the files as they are now, so that uncommitted work is tested too.
    git init --quiet source
    cp -R "$ROOT"/{.gitignore,pyproject.toml,README.md,LICENSE,bin,lib,sql,data-raw} source
    git -C source add --all
    git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message "Everything"
    install "git+file://$PWD/source"
    # The package carries every query, bundle and page, and so whatever the demo or the map needs.
    installed=$(echo environment/lib/*/site-packages/fishway)
    diff -r "$ROOT/sql" "$installed/sql"
    diff -r "$ROOT/data-raw" "$installed/data-raw"
    diff -r -x __pycache__ -x sql -x data-raw -x node_modules "$ROOT/lib/fishway" "$installed"
    export DATABASE_URL=$database
    basin_generate.py basin --features 200 --groups 2
    sources_load.py basin
    wsgs_dispatch.sh --wsgs=all
    wsg_state_check.py --wsg SYAB
    [[ -n $(ls logs) ]]
    [[ $(sql "$database" "SELECT count(DISTINCT linear_feature_id) FROM fresh.streams_vw") == 200 ]]
}
