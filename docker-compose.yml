# A fleet to try: two real API servers, the gateway that both call, and Prometheus.
# docs/deployment.md has the walk-through. The logic is in config/compose.
name: fleetgate

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-cluster: &cluster
  <<: *confined
  build:
    context: config/compose
    args:
      BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
      ETCD_IMAGE: ${ETCD_IMAGE:-registry.k8s.io/etcd:3.6.4-0}
      APISERVER_IMAGE: ${APISERVER_IMAGE:-registry.k8s.io/kube-apiserver:v1.34.3}
      KUBECTL_IMAGE: ${KUBECTL_IMAGE:-registry.k8s.io/kubectl:v1.34.3}
  init: true
  volumes: ["clusters:/clusters"]
  healthcheck:
    test: [CMD, kubectl, get, configmap, registries, --namespace, shop]
    interval: 3s
    start_period: 2m

x-cluster-environment: &cluster-environment
  FOLDER: /clusters
  LISTEN: 0.0.0.0
  PORT: "6443"
  ETCD_CLIENT: 127.0.0.1:2379
  ETCD_PEER: 127.0.0.1:2380
  GATEWAY: fleetgate:8443

services:
  staging:
    <<: *cluster
    environment:
      <<: *cluster-environment
      NAME: staging
      HOST: staging
      REGISTRIES: registry.example.com,sandbox.example.com
      KUBECONFIG: /clusters/staging/kubeconfig
  prod:
    <<: *cluster
    environment:
      <<: *cluster-environment
      NAME: prod
      HOST: prod
      REGISTRIES: registry.example.com
      KUBECONFIG: /clusters/prod/kubeconfig
  fleetgate:
    <<: *confined
    build: .
    entrypoint: [/opt/gateway.sh, fleetgate]
    environment:
      CLUSTERS: staging prod
      FOLDER: /clusters
      POLICIES: /policies
      STATE: /var/lib/fleetgate
      LISTEN: 0.0.0.0
      GATEWAY: fleetgate:8443
      ADMIN_PORT: "8080"
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./config/compose/gateway.sh:/opt/gateway.sh:ro
      - ./config/demo/policies:/policies:ro
      - clusters:/clusters:ro
      - state:/var/lib/fleetgate
    depends_on:
      staging: {condition: service_healthy}
      prod: {condition: service_healthy}
    stop_grace_period: 40s
  prometheus:
    <<: *confined
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    # It accepts any caller.
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./config/compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./config/chart/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - metrics:/prometheus

volumes:
  clusters:
  state:
  metrics:
