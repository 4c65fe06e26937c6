name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian 12 has the oldest Python and PostgreSQL that Fishway supports.
    container:
      image: debian:12
      options: --init --shm-size=1g
    timeout-minutes: 30
    steps:
      - name: Install Python, make and git
        run: |
          apt-get update -qq
          apt-get install -qq --no-install-recommends ca-certificates git make python3 python3-venv
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
