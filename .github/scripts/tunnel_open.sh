#!/usr/bin/env bash
# Forward 127.0.0.1:15432 to the database through an SSH server, for the rest of the job.
set -euo pipefail

: "${SSH_TUNNEL_HOST:?Set the variable SSH_TUNNEL_HOST to user@host or user@host:port}"
: "${SSH_TUNNEL_KEY:?Set the secret SSH_TUNNEL_KEY to a private key with no passphrase}"
: "${SSH_TUNNEL_KNOWN_HOSTS:?Set the variable SSH_TUNNEL_KNOWN_HOSTS: an unknown server is never trusted}"

# ssh reads the key before it goes into the background, so later steps find no key on disk.
umask 077
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
printf '%s\n' "$SSH_TUNNEL_KEY" | tr -d '\r' >"$folder/key"
printf '%s\n' "$SSH_TUNNEL_KNOWN_HOSTS" | tr -d '\r' >"$folder/known_hosts"
unset SSH_TUNNEL_KEY

# Its output goes to a file, or the step would wait for the tunnel to close.
if ! ssh -F none -f -N -i "$folder/key" \
    -o BatchMode=yes -o IdentitiesOnly=yes -o ConnectTimeout=20 \
    -o StrictHostKeyChecking=yes -o UserKnownHostsFile="$folder/known_hosts" -o GlobalKnownHostsFile=none \
    -o UpdateHostKeys=no -o ExitOnForwardFailure=yes -o ServerAliveInterval=30 \
    -L "127.0.0.1:15432:${SSH_TUNNEL_TARGET:-localhost:5432}" "ssh://$SSH_TUNNEL_HOST" \
    </dev/null >"$folder/output" 2>&1; then
    cat "$folder/output" >&2
    echo "The SSH tunnel did not open. Check the SSH_TUNNEL_ settings." >&2
    exit 1
fi
echo "The database is at 127.0.0.1:15432."
