name: Promote or roll back

on:
  workflow_dispatch:
    inputs:
      data_environment:
        description: Data environment
        type: choice
        options: [ua, dev, production]
        default: ua
      release:
        description: A release's id, an environment that serves it, or "previous"
        required: true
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
  actions: read # for the time that the run was asked for

jobs:
  promote:
    # Neither the runner nor the group of publish.yml: a rollback must not wait for a publish.
    runs-on: ubuntu-latest
    timeout-minutes: 90
    environment: ${{ inputs.data_environment }}
    concurrency:
      group: promote-${{ inputs.data_environment }}
      cancel-in-progress: false
    env:
      DATA_ENV: ${{ inputs.data_environment }}
      DATA_BASE_URL: ${{ vars.DATA_BASE_URL }}
      GATE_LIMIT_PCT: ${{ vars.GATE_LIMIT_PCT }}
      GATE_LIMIT_KM: ${{ vars.GATE_LIMIT_KM }}
      DROP: ${{ inputs.drop }}
      ACCEPT: ${{ inputs.accept }}
      ALLOW_SYNTHETIC: ${{ inputs.allow_synthetic }}
    steps:
      # "previous" means what it meant then, however long this job waited for a runner or a reviewer.
      - name: Note the time
        run: gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" --jq '"STARTED=" + .run_started_at' >>"$GITHUB_ENV"
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Promote
        run: make promote RELEASE="$RELEASE" DROP="$DROP" ALLOW_SYNTHETIC="$ALLOW_SYNTHETIC" STARTED="$STARTED" ACCEPT="$ACCEPT" SUMMARY="$GITHUB_STEP_SUMMARY"
        env:
          S3_WRITE_ENABLED: "true"
          S3_BUCKET: ${{ vars.S3_BUCKET }}
          AWS_ENDPOINT_URL: ${{ vars.AWS_ENDPOINT_URL }}
          AWS_DEFAULT_REGION: ${{ vars.AWS_DEFAULT_REGION }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_SESSION_TOKEN: ${{ secrets.AWS_SESSION_TOKEN }}
          RELEASE: ${{ inputs.release }}
      - name: Check from the public URL
        run: make --keep-going deployment-check published-smoke DATA_ENV="$DATA_ENV"
