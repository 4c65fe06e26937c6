#!/usr/bin/env bash
# Model watershed groups, then compare them. Takes the options of wsgs_run_host.py: try --help.
set -euo pipefail

script=${BASH_SOURCE[0]}
while [[ -L $script ]]; do
    script=$(cd "$(dirname "$script")" && cd "$(dirname "$(readlink "$script")")" && pwd)/$(basename "$(readlink "$script")")
done
bin=$(dirname "$script")

# glibc would give each large array back to the kernel, and fault its pages in again for the next.
export MALLOC_MMAP_THRESHOLD_=${MALLOC_MMAP_THRESHOLD_:-33554432} MALLOC_TRIM_THRESHOLD_=${MALLOC_TRIM_THRESHOLD_:-268435456}

# In a checkout that is ready, going straight to its Python saves starting another first.
if [[ $bin/../.venv/.ready -nt $bin/../requirements.txt && -f $bin/../requirements.txt ]]; then
    exec "$bin/../.venv/bin/python" "$bin/wsgs_run_host.py" "$@"
fi
exec "$bin/wsgs_run_host.py" "$@"
