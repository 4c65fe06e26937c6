name: Prune

on:
  schedule:
    - cron: "29 9 * * 0"
  workflow_dispatch:
    inputs:
      apply:
        description: Delete, instead of only listing
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  prune:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        data_environment: [production, ua, dev]
    environment: ${{ matrix.data_environment }}
    concurrency:
      group: prune-${{ matrix.data_environment }}
      cancel-in-progress: false
    env:
      DATA_ENV: ${{ matrix.data_environment }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Prune
        if: vars.S3_BUCKET != ''
        run: make prune APPLY="$APPLY"
        env:
          S3_WRITE_ENABLED: "true"
          S3_BUCKET: ${{ vars.S3_BUCKET }}
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
          AWS_DEFAULT_REGION: ${{ vars.AWS_DEFAULT_REGION }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_SESSION_TOKEN: ${{ secrets.AWS_SESSION_TOKEN }}
          APPLY: ${{ github.event_name == 'schedule' || inputs.apply }}
