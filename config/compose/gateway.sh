#!/usr/bin/env bash
# Serves POLICIES to the CLUSTERS that cluster.sh keeps in FOLDER, and registers with each.
# The arguments are the command that runs Fleetgate. Its files go to STATE.
#
# GATEWAY is the host:port that clusters call. That port and ADMIN_PORT are opened on LISTEN.
# With HISTORY_URL and HISTORY_PASSWORD, the history goes to PostgreSQL.
set -euo pipefail
: "${CLUSTERS:?}" "${FOLDER:?}" "${POLICIES:?}" "${STATE:?}"
: "${GATEWAY:?}" "${LISTEN:?}" "${ADMIN_PORT:?}" "${1:?the command that runs Fleetgate}"
umask 077
mkdir -p "$STATE"
[ -s "$STATE/admin.token" ] || od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >"$STATE/admin.token"

{
  cat <<END
version: 1
stateDir: state
admission: {host: "$LISTEN", port: ${GATEWAY##*:}, url: "https://$GATEWAY"}
admin: {host: "$LISTEN", port: $ADMIN_PORT, tokenFile: admin.token}
audit: {interval: 1m}
policySets: [{name: demo, path: "$POLICIES"}]
clusters:
END
  for name in $CLUSTERS; do
    cat <<END
  - name: $name
    kubeconfig: "$FOLDER/$name/kubeconfig"
    auth: {tokenFile: "$FOLDER/$name/webhook.token"}
    register: true
END
  done
  if [ -n "${HISTORY_URL:-}" ]; then
    printf '%s' "${HISTORY_PASSWORD:?}" >"$STATE/history.password"
    echo "history: {url: \"$HISTORY_URL\", passwordFile: history.password}"
  fi
} >"$STATE/fleetgate.yaml"

exec "$@" serve --config "$STATE/fleetgate.yaml"
