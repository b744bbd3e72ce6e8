#!/usr/bin/env bash
# Runs etcd and kube-apiserver as the cluster NAME, with the namespace "shop", whose images must
# come from REGISTRIES. Leaves `kubeconfig` and `webhook.token` in FOLDER/NAME for the gateway.
#
# LISTEN and PORT are where the API server listens, and HOST is the name that others reach it by.
# ETCD_CLIENT, ETCD_PEER and GATEWAY are each host:port.
set -euo pipefail
: "${NAME:?}" "${FOLDER:?}" "${REGISTRIES:?}" "${LISTEN:?}" "${PORT:?}" "${HOST:?}"
: "${ETCD_CLIENT:?}" "${ETCD_PEER:?}" "${GATEWAY:?}"
umask 077
mkdir -p "$FOLDER/$NAME"
cd "$FOLDER/$NAME"

if [ ! -s webhook.token ]; then
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 3650 \
    -subj "/CN=$NAME" -addext "subjectAltName=DNS:$HOST" -keyout server.key -out server.crt
  openssl ecparam -name prime256v1 -genkey -noout -out accounts.key
  openssl rand -hex -out admin.token 32
  openssl rand -hex -out webhook.token 32
fi
echo "$(<admin.token),admin,admin,system:masters" >tokens.csv

cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: $NAME
clusters: [{name: $NAME, cluster: {server: "https://$HOST:$PORT", certificate-authority: server.crt}}]
users: [{name: admin, user: {token: "$(<admin.token)"}}]
contexts: [{name: $NAME, context: {cluster: $NAME, user: admin}}]
END

# With these two files, the API server proves to the gateway which cluster it is.
cat >webhook.kubeconfig <<END
apiVersion: v1
kind: Config
users: [{name: "$GATEWAY", user: {token: "$(<webhook.token)"}}]
END
cat >admission.yaml <<END
apiVersion: apiserver.config.k8s.io/v1
kind: AdmissionConfiguration
plugins:
  - name: ValidatingAdmissionWebhook
    configuration: &credentials
      apiVersion: apiserver.config.k8s.io/v1
      kind: WebhookAdmissionConfiguration
      kubeConfigFile: $PWD/webhook.kubeconfig
  - name: MutatingAdmissionWebhook
    configuration: *credentials
END

trap 'kill $(jobs -p) 2>/dev/null' EXIT
etcd --data-dir=etcd --logger=zap --log-level=error \
  --listen-client-urls="http://$ETCD_CLIENT" --advertise-client-urls="http://$ETCD_CLIENT" \
  --listen-peer-urls="http://$ETCD_PEER" --initial-advertise-peer-urls="http://$ETCD_PEER" \
  --initial-cluster="default=http://$ETCD_PEER" &
# No controller runs, so no namespace gets the service account that the plugin would ask for.
kube-apiserver --etcd-servers="http://$ETCD_CLIENT" \
  --bind-address="$LISTEN" --secure-port="$PORT" \
  --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
  --tls-cert-file=server.crt --tls-private-key-file=server.key \
  --service-cluster-ip-range=10.96.0.0/16 --service-account-issuer="https://$HOST:$PORT" \
  --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
  --token-auth-file=tokens.csv --anonymous-auth=false --authorization-mode=RBAC \
  --admission-control-config-file=admission.yaml --disable-admission-plugins=ServiceAccount &

admin() { kubectl --kubeconfig=kubeconfig --cache-dir=cache --request-timeout=10s "$@"; }
until admin get --raw /readyz >/dev/null 2>&1; do
  if ((SECONDS > 120 || $(jobs -pr | wc -l) < 2)); then
    echo "the API server of $NAME did not start" >&2
    exit 1
  fi
  sleep 0.5
done
admin apply --server-side --validate=false --filename - <<END
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: registries, namespace: shop}
data: {allowed: "$REGISTRIES"}
END
wait -n
