name: Daily conditions

on:
  schedule:
    - cron: "17 11 * * *" # before crews set out, in British Columbia
  workflow_dispatch:

permissions:
  contents: read

jobs:
  conditions:
    runs-on: ${{ vars.RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        data_environment: [production, ua, dev]
    environment: ${{ matrix.data_environment }}
    concurrency:
      group: conditions-${{ matrix.data_environment }}
      cancel-in-progress: false
    env:
      DATA_ENV: ${{ matrix.data_environment }}
      PRODUCTION_DATABASE_URL: ${{ secrets.PRODUCTION_DATABASE_URL }}
      UA_DATABASE_URL: ${{ secrets.UA_DATABASE_URL }}
      DEV_DATABASE_URL: ${{ secrets.DEV_DATABASE_URL }}
      CONFIG: ${{ vars.CONFIG }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Open the SSH tunnel
        if: vars.SSH_TUNNEL_HOST != ''
        run: .github/scripts/tunnel_open.sh
        env:
          SSH_TUNNEL_HOST: ${{ vars.SSH_TUNNEL_HOST }}
          SSH_TUNNEL_TARGET: ${{ vars.SSH_TUNNEL_TARGET }}
          SSH_TUNNEL_KNOWN_HOSTS: ${{ vars.SSH_TUNNEL_KNOWN_HOSTS }}
          SSH_TUNNEL_KEY: ${{ secrets.SSH_TUNNEL_KEY }}
      - name: Publish conditions, or warn that the environment has no database
        run: make conditions IF_CONFIGURED=1
        env:
          S3_WRITE_ENABLED: "true"
          S3_BUCKET: ${{ vars.S3_BUCKET }}
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
          AWS_DEFAULT_REGION: ${{ vars.AWS_DEFAULT_REGION }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_SESSION_TOKEN: ${{ secrets.AWS_SESSION_TOKEN }}
