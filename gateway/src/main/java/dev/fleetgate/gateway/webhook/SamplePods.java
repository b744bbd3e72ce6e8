package dev.fleetgate.gateway.webhook;

import dev.fleetgate.policies.model.value.Json;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Made-up reviews of Pods. As in real traffic, most are hardened and a few break common rules, so
 * that the JIT compiler sees both the usual path and the others.
 */
final class SamplePods {
  static final String NAMESPACE = "shop";

  private static final int COUNT = 12;

  private static final String REVIEW =
      """
      {"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1", "request": {
        "uid": "00000000-0000-4000-8000-0000000000%1$s",
        "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "requestKind": {"group": "", "version": "v1", "kind": "Pod"},
        "requestResource": {"group": "", "version": "v1", "resource": "pods"},
        "name": "web-%1$s", "namespace": "%2$s", "operation": "CREATE",
        "userInfo": {"username": "system:serviceaccount:kube-system:replicaset-controller",
          "groups": ["system:serviceaccounts", "system:authenticated"]},
        "object": {"kind": "Pod", "apiVersion": "v1",
          "metadata": {"name": "web-%1$s", "generateName": "web-", "namespace": "%2$s",
            "creationTimestamp": "2026-01-01T00:00:00Z",
            "labels": {"app.kubernetes.io/name": "web", "team": "storefront"},
            "annotations": {"example.com/settings": "{\\"revision\\": %1$s}"},
            "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web",
              "uid": "00000000-0000-4000-8000-000000000000", "controller": true}],
            "managedFields": [{"manager": "kube-controller-manager", "operation": "Update",
              "fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:containers": {
                "k:{\\"name\\":\\"web\\"}": {".": {}, "f:image": {}, "f:name": {}}}}}}]},
          "spec": {"containers": [%3$s], %4$s,
            "restartPolicy": "Always", "terminationGracePeriodSeconds": 30,
            "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler",
            "tolerations": [{"key": "node.kubernetes.io/not-ready", "operator": "Exists",
              "effect": "NoExecute", "tolerationSeconds": 300}]},
          "status": {"phase": "Pending", "qosClass": "Burstable"}},
        "oldObject": null, "dryRun": false,
        "options": {"kind": "CreateOptions", "apiVersion": "meta.k8s.io/v1"}}}
      """;

  private static final String HARDENED_SPEC =
      """
      "serviceAccountName": "web", "volumes": [{"name": "scratch", "emptyDir": {}}],
      "securityContext": {"runAsUser": 1000, "runAsGroup": 1000, "runAsNonRoot": true,
        "seccompProfile": {"type": "RuntimeDefault"}}
      """;

  private static final String HARDENED_CONTAINER =
      """
      {"name": "web-%1$s", "image": "registry.example.com/web:1.%1$s.0",
        "ports": [{"name": "http", "containerPort": 808%1$s, "protocol": "TCP"}],
        "env": [{"name": "MODE", "value": "plain"},
          {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "web", "key": "key"}}}],
        "resources": {"limits": {"cpu": "500m", "memory": "1Gi"},
          "requests": {"cpu": "100m", "memory": "256Mi"}},
        "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
        "livenessProbe": {"tcpSocket": {"port": 808%1$s}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
        "imagePullPolicy": "IfNotPresent",
        "securityContext": {"capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true,
          "allowPrivilegeEscalation": false}}
      """;

  private static final String LAX_SPEC =
      """
      "serviceAccountName": "default", "hostNetwork": true, "securityContext": {},
      "volumes": [{"name": "logs", "hostPath": {"path": "/var/log"}}]
      """;

  private static final String LAX_CONTAINER =
      """
      {"name": "shell", "image": "busybox", "resources": {}, "imagePullPolicy": "Always",
        "securityContext": {"privileged": true, "capabilities": {"add": ["NET_ADMIN"]}}}
      """;

  private SamplePods() {}

  /** The first is the lax one, so that even the shortest run has a denial. */
  static List<Buffer> reviews() {
    return IntStream.range(0, COUNT).mapToObj(SamplePods::review).toList();
  }

  private static Buffer review(int index) {
    String containers =
        IntStream.rangeClosed(0, index % 3)
            .mapToObj(HARDENED_CONTAINER::formatted)
            .collect(Collectors.joining(","));
    String text =
        index == 0
            ? REVIEW.formatted(COUNT, NAMESPACE, containers + "," + LAX_CONTAINER, LAX_SPEC)
            : REVIEW.formatted(COUNT + index, NAMESPACE, containers, HARDENED_SPEC);
    // An API server sends no white space.
    return Buffer.buffer(Json.bytes(Json.parse(text)));
  }
}
