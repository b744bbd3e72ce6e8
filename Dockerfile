ARG BUILD_IMAGE=maven:3.9-eclipse-temurin-17
ARG RUNTIME_IMAGE=eclipse-temurin:25-jre
# These are only for training the AOT cache. Nothing of them reaches the image.
ARG ETCD_IMAGE=registry.k8s.io/etcd:3.6.4-0
ARG APISERVER_IMAGE=registry.k8s.io/kube-apiserver:v1.34.3
ARG KUBECTL_IMAGE=registry.k8s.io/kubectl:v1.34.3

FROM $ETCD_IMAGE AS etcd
FROM $APISERVER_IMAGE AS apiserver
FROM $KUBECTL_IMAGE AS kubectl

FROM $BUILD_IMAGE AS build
WORKDIR /src
COPY . .
RUN mvn --quiet --batch-mode -Dquick -Dmaven.test.skip package

# The cache fits only this JVM and this jar, so both later stages start from here.
FROM $RUNTIME_IMAGE AS runtime
COPY --from=build /src/gateway/target/fleetgate.jar /opt/fleetgate.jar

FROM runtime AS train
COPY --from=etcd /usr/local/bin/etcd /usr/local/bin/
COPY --from=apiserver /usr/local/bin/kube-apiserver /usr/local/bin/
COPY --from=kubectl /usr/local/bin/kubectl /usr/local/bin/
COPY config/compose/cluster.sh /src/compose/
COPY config/image /src/image
RUN /src/image/train.sh /opt/fleetgate.jar /opt/fleetgate.aot && chmod 444 /opt/fleetgate.aot

# It writes to /var/lib/fleetgate and /tmp only, so the root file system can be read-only.
FROM runtime
COPY --from=train /opt/fleetgate.aot /opt/
COPY config/image/fleetgate config/image/jvm.options /opt/
RUN install -d -o 10001 -g 10001 /var/lib/fleetgate \
 && chmod 555 /opt/fleetgate && chmod 444 /opt/jvm.options && ln -s /opt/fleetgate /usr/local/bin/
USER 10001:10001
ENV HOME=/tmp
# Otherwise glibc keeps what the JIT compiler and the network buffers have freed, in up to eight arenas for each core of the node.
ENV MALLOC_ARENA_MAX=2 MALLOC_MMAP_THRESHOLD_=131072
EXPOSE 8443 8080
ENTRYPOINT ["java", "@/opt/jvm.options", "-XX:AOTCache=/opt/fleetgate.aot", \
  "-XX:MaxRAMPercentage=55", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/fleetgate.jar"]
CMD ["serve", "--config", "/etc/fleetgate/config/fleetgate.yaml"]
