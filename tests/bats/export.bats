#!/usr/bin/env bats
load common

@test "make export without OUT says what it needs" {
    run -2 fishway_make export
    [[ $output == *"--out"* ]]
}

@test "WSG= chooses groups as WSGS= does" {
    for target in export map publish; do
        run -0 fishway_make --dry-run "$target" WSG=ABCD
        [[ $output == *"--wsgs='ABCD'"* ]]
    done
}

@test "make map builds into a folder whose name has a space and a quote" {
    out="$BATS_TEST_TMPDIR/crew's map"
    run -0 --separate-stderr fishway_make map OUT="$out" BASE_URL=http://127.0.0.1:1/fish NO_SERVE=1
    [[ $output == "$out" ]]
    [[ -s $out/index.html && -s $out/libraries/maplibre-gl.mjs ]]
    grep -q 'http://127.0.0.1:1/fish' "$out/site.json"
}

@test "make map cannot serve a site that was never built" {
    run -2 fishway_make map OUT="$BATS_TEST_TMPDIR/none" NO_BUILD=1 PORT=0
    [[ $output == *"No map has been built"* ]]
}
