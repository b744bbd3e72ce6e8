#!/usr/bin/env bash
# Usage: train.sh JAR CACHE [REVIEWS [JVM_OPTION...]]
# Writes the AOT cache for JAR and the `java` on the PATH, which must be 25 or later. The gateway is trained
# on a real API server, which ends with this script, and whose keys and tokens are deleted with it.
#
# It needs etcd, kube-apiserver, kubectl and openssl. PORTS names four free ports on loopback.
set -euo pipefail
jar=${1:?the jar} cache=${2:?the cache to write} reviews=${3:-8000}
here=$(dirname "$(readlink -f "$0")")
read -r gateway api etcd_client etcd_peer <<<"${PORTS:-18443 16443 12379 12380}"
work=$(mktemp -d)

finish() {
  [ $? -eq 0 ] || tail -n 30 "$work"/*.log >&2
  # The whole group, and without grace: an API server waits long for an etcd that has gone.
  kill -KILL -- "-$cluster" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$work"
}

set -m
NAME=training FOLDER=$work REGISTRIES=registry.example.com LISTEN=127.0.0.1 HOST=localhost PORT=$api \
  ETCD_CLIENT=127.0.0.1:$etcd_client ETCD_PEER=127.0.0.1:$etcd_peer GATEWAY=127.0.0.1:$gateway \
  "$here/../compose/cluster.sh" </dev/null >"$work/cluster.log" 2>&1 &
cluster=$!
set +m
trap finish EXIT
until grep -qs configmap/registries "$work/cluster.log"; do
  kill -0 "$cluster"
  sleep 0.5
done

java "@$here/jvm.options" -Xmx1g "${@:4}" "-XX:AOTCacheOutput=$cache" -jar "$jar" \
  train "--throwaway-cluster=$work/training" "--port=$gateway" "--reviews=$reviews" >"$work/gateway.log" 2>&1

# Fails if the JVM cannot use the cache, which it would otherwise only warn of.
java "@$here/jvm.options" -Xmx1g -XX:AOTMode=on "-XX:AOTCache=$cache" -jar "$jar" --version

for secret in "$work"/training/*.{token,key}; do
  if grep -qF -f <(grep -v -e ----- "$secret" | grep -E '.{32}') "$cache"; then
    echo "the cache holds ${secret##*/}" >&2
    exit 1
  fi
done
