# docs/deployment.md explains these values. The chart copies clusters, clusterSources, policySets,
# audit and registries into the gateway's configuration unchanged; docs/configuration.md explains those.

image:
  repository: fleetgate # Build it from the Dockerfile, and push it to your registry.
  tag: "" # The default is the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []

# The URL at which the clusters' API servers reach the Service. The default is the Service's DNS
# name in this cluster, which most API servers cannot resolve.
url: ""
service:
  type: ClusterIP
  port: 443
  annotations: {}
  loadBalancerSourceRanges: []
ipFamily: IPv4 # The family of a Pod's first IP address.

replicas: 2
# The namespace, in each served cluster, of the Lease that elects the replica which audits and
# registers that cluster.
leaseNamespace: kube-system
# A new Pod sends itself sample reviews for this long before it is ready.
warmUpSeconds: 1
# A stopping Pod keeps serving for this long, so that load balancers have time to remove it.
stopDelaySeconds: 15
# Excludes this release's namespace from the webhooks of the cluster that it is installed in,
# so that the gateway's Pods can start while the gateway is down.
excludeOwnNamespace: true
# That cluster's name in the fleet. By default, the Pods recognize it by their Namespace's UID.
hostCluster: ""

# Each shard gets its own StatefulSet, Services and configuration. Without shards, one StatefulSet
# serves all clusters.
shards: []
#  - name: eu
#    selector: {matchLabels: {region: eu}}
#    url: https://fleetgate-eu.example.com
#    replicas: 3
#    service: {annotations: {}}

clusters: []
# A clusterApi or argoCd source without a kubeconfig reads the cluster that the chart is installed
# in. The chart grants the gateway list and watch on the Secrets of that source's namespace.
clusterSources:
  - folder: /etc/fleetgate/kubeconfigs
    auth: {pathSecretKeyFile: /etc/fleetgate/callers/key}
# The Secret that is mounted at /etc/fleetgate/kubeconfigs. It need not exist yet. The default is
# <name>-kubeconfigs.
kubeconfigsSecret: ""
# Names of further Secrets, each mounted at /etc/fleetgate/secrets/<name>.
secrets: []

policies:
  inline: {} # File names and their contents, mounted at /etc/fleetgate/policies/inline.
  configMap: "" # A ConfigMap of yours, mounted at /etc/fleetgate/policies/configmap.
  rollout: {} # The stages of the default policy sets, such as {stages: [{trial: 1h}]}. It needs history.url.
  git: # A repository. In policySets, the path /etc/fleetgate/policies/git/current stands for its root.
    repository: ""
    ref: HEAD
    path: "" # The folder that the default policy set reads.
    period: 30s
    passwordSecret: "" # For HTTPS: a Secret with the keys username and password.
    caSecret: "" # For HTTPS: a Secret with the key ca.crt, if the server's certificate is not publicly trusted.
    sshSecret: "" # For SSH: a Secret with the keys ssh and known_hosts.
# If this is empty, each of inline, configMap and git that you use becomes a set for all clusters.
policySets: []

audit: {interval: 10m}

# For policies that verify images; see docs/registries.md. List the Secrets that it names in secrets.
registries: {}
#  dockerConfig: /etc/fleetgate/secrets/registry-login/.dockerconfigjson
#  hosts: [{host: registry.corp.example, caFile: /etc/fleetgate/secrets/corp-ca/ca.crt}]

# Copied into the configuration; see docs/images.md. By default, the Pods fetch Sigstore's public trusted root
# when a policy needs it. For a file, list its Secret in secrets: {trustedRoot: /etc/fleetgate/secrets/NAME/KEY}.
sigstore: {}

# Copied into the configuration; see docs/external-data.md. List the Secret of a client certificate in secrets.
externalData: {}
#  clientCertificate: {certFile: /etc/fleetgate/secrets/client/tls.crt, keyFile: /etc/fleetgate/secrets/client/tls.key}

# Without a url, each replica keeps a history of its own in its state folder, and reports only that.
history:
  url: "" # Such as postgresql://fleetgate@db.example.com/fleetgate.
  passwordSecret: "" # A Secret with the key "password".
  caSecret: "" # A Secret with the key "ca.crt", if the server's certificate is not publicly trusted.
  retentionDays: 400

# If you do not name one of the following Secrets, a Job creates it, unless it already exists.
tls:
  caSecret: "" # A CA, as tls.crt and tls.key. Each replica issues its own certificate from it.
  certificateSecret: "" # Or a certificate for all URLs, in a Secret as cert-manager writes it.
  systemRoots: false # Set it if that certificate is publicly trusted and its Secret has no ca.crt.
adminTokenSecret: "" # A Secret with the key "token".
callerKeySecret: "" # A Secret with the key "key", mounted at /etc/fleetgate/callers/key.

# The state folder holds the last good configuration, the clusters' pinned UIDs, and the history unless it has a url.
persistence:
  enabled: true # If false, the folder is an emptyDir, and a new Pod starts without state.
  size: 1Gi
  storageClass: ""

resources:
  requests: {cpu: 500m, memory: 2Gi}
  limits: {cpu: "2", memory: 2Gi}
disruptionBudget:
  enabled: true
  maxUnavailable: 1
spread: # Maps each topology key to the whenUnsatisfiable of its spread constraint.
  kubernetes.io/hostname: ScheduleAnyway
  topology.kubernetes.io/zone: ScheduleAnyway
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podLabels: {}
podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise each mount would make the keys in the state folder readable by the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

serviceAccount:
  annotations: {}
env: []
extraInitContainers: []
extraVolumes: []
extraVolumeMounts: []

monitoring:
  serviceMonitor: false
  prometheusRule: false
  dashboard: false # Creates a ConfigMap for Grafana's dashboard sidecar.
  labels: {} # The labels by which your Prometheus selects the ServiceMonitor and PrometheusRule.
