name: Check what is published

on:
  schedule:
    - cron: "43 12 * * 1-6"
    - cron: "43 12 * * 0"
  workflow_dispatch:
    inputs:
      data_environment:
        description: Data environment
        type: choice
        options: [ua, dev, production]
        default: production

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    environment: ${{ inputs.data_environment || 'production' }}
    concurrency:
      group: published-${{ inputs.data_environment || 'production' }}
      cancel-in-progress: false
    env:
      DATA_ENV: ${{ inputs.data_environment || 'production' }}
      DATA_BASE_URL: ${{ vars.DATA_BASE_URL }}
      GATE_LIMIT_PCT: ${{ vars.GATE_LIMIT_PCT }}
      GATE_LIMIT_KM: ${{ vars.GATE_LIMIT_KM }}
      # Hashing downloads the whole release: on Sundays, by hand, and when the pointer has moved since yesterday.
      HASH_HOURS: ${{ github.event.schedule == '43 12 * * 1-6' && '30' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Check from the public URL
        if: vars.DATA_BASE_URL != ''
        run: make --keep-going deployment-check published-smoke release-verify DATA_ENV="$DATA_ENV" HASH_HOURS="$HASH_HOURS"
      - name: Check the sources upstream
        if: ${{ !cancelled() && vars.DATA_BASE_URL != '' }}
        run: make freshness-check DATA_ENV="$DATA_ENV"
