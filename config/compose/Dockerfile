# A cluster without nodes. Kubernetes' own images have no shell to run cluster.sh with.
ARG BASE_IMAGE
ARG ETCD_IMAGE
ARG APISERVER_IMAGE
ARG KUBECTL_IMAGE
FROM $ETCD_IMAGE AS etcd
FROM $APISERVER_IMAGE AS apiserver
FROM $KUBECTL_IMAGE AS kubectl

FROM $BASE_IMAGE
RUN apt-get update -q && apt-get install -qy --no-install-recommends openssl \
 && rm -r /var/lib/apt/lists && install -d -o 10001 -g 10001 /clusters
COPY --from=etcd /usr/local/bin/etcd /usr/local/bin/
COPY --from=kubectl /usr/local/bin/kubectl /usr/local/bin/
# Rewritten to shed its file capability, with which it cannot start once all are dropped.
RUN --mount=from=apiserver,target=/source \
    install /source/usr/local/bin/kube-apiserver /usr/local/bin/
COPY cluster.sh /opt/
USER 10001:10001
ENV HOME=/tmp
ENTRYPOINT ["/opt/cluster.sh"]
