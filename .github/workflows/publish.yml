name: Model and publish

on:
  workflow_dispatch:
    inputs:
      data_environment:
        description: Data environment
        type: choice
        options: [ua, dev, production]
        default: ua
      wsgs:
        description: The groups that the release holds, as A,B
        default: all
      fetch:
        description: Fetch the public sources first
        type: boolean
        default: true
      drop:
        description: Served groups that the release may lack, as A,B
      accept:
        description: The id of one release to let through the gate, from the summary of the run that it stopped
      allow_synthetic:
        description: Let production serve synthetic streams
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  publish:
    runs-on: ${{ vars.RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 300
    environment: ${{ inputs.data_environment }}
    concurrency:
      group: publish-${{ inputs.data_environment }}
      cancel-in-progress: false
    env:
      DATA_ENV: ${{ inputs.data_environment }}
      PRODUCTION_DATABASE_URL: ${{ secrets.PRODUCTION_DATABASE_URL }}
      UA_DATABASE_URL: ${{ secrets.UA_DATABASE_URL }}
      DEV_DATABASE_URL: ${{ secrets.DEV_DATABASE_URL }}
      DATA_BASE_URL: ${{ vars.DATA_BASE_URL }}
      GATE_LIMIT_PCT: ${{ vars.GATE_LIMIT_PCT }}
      GATE_LIMIT_KM: ${{ vars.GATE_LIMIT_KM }}
      CONFIG: ${{ vars.CONFIG }}
      WSGS: ${{ inputs.wsgs }}
      FETCHING: ${{ inputs.fetch }}
      DROP: ${{ inputs.drop }}
      ACCEPT: ${{ inputs.accept }}
      ALLOW_SYNTHETIC: ${{ inputs.allow_synthetic }}
    steps:
      # So that a rollback made while this job fetches and models stops it from publishing.
      - name: Note the time
        run: date -u +STARTED=%FT%TZ >>"$GITHUB_ENV"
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
      - name: Check the disk and the groups
        run: make publish-check WSGS="$WSGS" DROP="$DROP" ACCEPT="$ACCEPT" BEFORE_FETCH="$FETCHING"
      - name: Fetch
        if: inputs.fetch
        run: make fetch WSGS="$WSGS"
      - name: Model
        run: make dispatch WSGS="$WSGS" REFERENCE=none
      - name: Publish
        run: make publish WSGS="$WSGS" DROP="$DROP" ALLOW_SYNTHETIC="$ALLOW_SYNTHETIC" STARTED="$STARTED" ACCEPT="$ACCEPT" SUMMARY="$GITHUB_STEP_SUMMARY"
        env:
          S3_WRITE_ENABLED: "true"
          S3_BUCKET: ${{ vars.S3_BUCKET }}
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
          AWS_DEFAULT_REGION: ${{ vars.AWS_DEFAULT_REGION }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_SESSION_TOKEN: ${{ secrets.AWS_SESSION_TOKEN }}
      - name: Verify from the public URL
        run: make --keep-going deployment-check published-smoke release-verify DATA_ENV="$DATA_ENV"
      # Last, and allowed to fail: a comparison is a diagnostic, and never holds up a release.
      - name: Compare
        if: ${{ !cancelled() }}
        continue-on-error: true
        timeout-minutes: 60
        run: make compare WSGS="$WSGS"
        env:
          REFERENCE_DATABASE_URL: ${{ secrets.REFERENCE_DATABASE_URL }}
