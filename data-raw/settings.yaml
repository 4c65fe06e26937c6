# Every setting that Fishway reads, by where GitHub Actions gets it from. .env.example explains each.
# A test holds this list, .env.example, the workflows and the code to each other.

# Secrets of each GitHub environment (production, ua, dev). Give each only its own database URL.
secrets:
  - PRODUCTION_DATABASE_URL
  - UA_DATABASE_URL
  - DEV_DATABASE_URL
  - REFERENCE_DATABASE_URL
  - AWS_ACCESS_KEY_ID
  - AWS_SECRET_ACCESS_KEY
  - AWS_SESSION_TOKEN
  - SSH_TUNNEL_KEY

# Variables of the repository, or of each GitHub environment.
variables:
  - S3_BUCKET
  - DATA_BASE_URL
  - AWS_ENDPOINT_URL
  - AWS_DEFAULT_REGION
  - CONFIG
  - GATE_LIMIT_PCT
  - GATE_LIMIT_KM
  - RUNNER
  - SSH_TUNNEL_HOST
  - SSH_TUNNEL_TARGET
  - SSH_TUNNEL_KNOWN_HOSTS

# Set by the workflows themselves.
workflow:
  - DATA_ENV
  - S3_WRITE_ENABLED

# For people's own machines. No workflow sets them.
local:
  - DATABASE_URL
  - SPECIES
  - RATES
  - MAP_BASE_TILES
  - MAP_BASE_CREDIT
  - LOCK_WAIT
  - LOG_DIR
  - SOURCES_MIRROR
  - DOWNLOAD_DIR
  - FISHWAY_HOME
  - FISHWAY_SERVER
  - FISHWAY_ENV_FILE
  - FISHWAY_TEST_DATA
