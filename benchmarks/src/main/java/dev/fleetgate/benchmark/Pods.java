package dev.fleetgate.benchmark;

import dev.fleetgate.policies.model.value.Json;
import io.vertx.core.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reviews of Pods as a ReplicaSet makes them. Each differs, and every tenth breaks one rule. */
final class Pods {
  static final int NAMESPACES = 100;

  private static final String REVIEW =
      """
      {"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1", "request": {
        "uid": "%1$s", "kind": {"group": "", "version": "v1", "kind": "Pod"},
        "resource": {"group": "", "version": "v1", "resource": "pods"},
        "requestKind": {"group": "", "version": "v1", "kind": "Pod"},
        "requestResource": {"group": "", "version": "v1", "resource": "pods"},
        "name": "%2$s-%3$s-%4$s", "namespace": "%5$s", "operation": "CREATE",
        "userInfo": {"username": "system:serviceaccount:kube-system:replicaset-controller", "uid": "%6$s",
          "groups": ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"]},
        "object": {"kind": "Pod", "apiVersion": "v1",
          "metadata": {"name": "%2$s-%3$s-%4$s", "generateName": "%2$s-%3$s-", "namespace": "%5$s", "uid": "%6$s",
            "generation": 1, "creationTimestamp": "2026-01-05T09:30:00Z",
            "labels": {"app.kubernetes.io/name": "%2$s", "owner": "team-%7$s", "pod-template-hash": "%3$s"},
            "annotations": {"prometheus.io/scrape": "true", "checksum/config": "%1$s"},
            "ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "%2$s-%3$s", "uid": "%6$s",
              "controller": true, "blockOwnerDeletion": true}],
            "managedFields": [{"manager": "kube-controller-manager", "operation": "Update", "apiVersion": "v1",
              "time": "2026-01-05T09:30:00Z", "fieldsType": "FieldsV1", "fieldsV1": {
                "f:metadata": {"f:generateName": {}, "f:labels": {".": {}, "f:owner": {}, "f:pod-template-hash": {}}},
                "f:spec": {"f:containers": {%9$s}, "f:dnsPolicy": {}, "f:restartPolicy": {}}}}]},
          "spec": {
            "volumes": [{"name": "config", "configMap": {"name": "%2$s", "defaultMode": 420}}, {"name": "scratch", "emptyDir": {}}],
            "containers": [%8$s],
            "restartPolicy": "Always", "terminationGracePeriodSeconds": 30, "dnsPolicy": "ClusterFirst",
            "serviceAccountName": "%2$s", "serviceAccount": "%2$s", "schedulerName": "default-scheduler",
            "securityContext": {"runAsUser": 10001, "runAsGroup": 10001, "runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
            "tolerations": [
              {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300},
              {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}],
            "priority": 0, "enableServiceLinks": true, "preemptionPolicy": "PreemptLowerPriority"},
          "status": {"phase": "Pending", "qosClass": "Burstable"}},
        "oldObject": null, "dryRun": false, "options": {"kind": "CreateOptions", "apiVersion": "meta.k8s.io/v1"}}}
      """;

  private static final String CONTAINER =
      """
      {"name": "%1$s", "image": "registry.example/apps/%1$s:1.%2$d.0",
        "ports": [{"name": "http", "containerPort": %3$d, "protocol": "TCP"}],
        "env": [{"name": "LOG_LEVEL", "value": "info"}, {"name": "UPSTREAM_%2$d", "value": "http://%1$s:%3$d"},
          {"name": "DB_PASSWORD", "valueFrom": {"secretKeyRef": {"name": "%1$s", "key": "password"}}}],
        "resources": {"limits": {"cpu": "%4$dm", "memory": "%5$dMi"}, "requests": {"cpu": "100m", "memory": "128Mi"}},
        "volumeMounts": [{"name": "config", "readOnly": true, "mountPath": "/etc/%1$s"}],
        "livenessProbe": {"tcpSocket": {"port": %3$d}, "periodSeconds": 10},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": %3$d, "scheme": "HTTP"}, "periodSeconds": 5},
        "imagePullPolicy": "IfNotPresent",
        "securityContext": {"capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true, "allowPrivilegeEscalation": false}}
      """;

  private static final String MANAGED =
      """
      "k:{\\"name\\":\\"%s\\"}": {".": {}, "f:env": {}, "f:image": {}, "f:name": {}, "f:resources": {".": {}, "f:limits": {}}}
      """;

  /** Of one to three containers. */
  static final List<Review> USUAL = ofContainers(4000, 1, 3);

  private final Random random = new Random(9);

  static List<Review> ofContainers(int count, int least, int most) {
    return new Pods().make(count, least, most, Pods::namespace, false);
  }

  static List<Review> inUnknownNamespaces() {
    return new Pods().make(4000, 1, 3, i -> "unknown-" + i, true);
  }

  static String namespace(int index) {
    return "team-" + index % NAMESPACES;
  }

  static double meanBytes(List<Review> reviews) {
    return reviews.stream().mapToInt(review -> review.body().length()).average().orElseThrow();
  }

  private List<Review> make(
      int count, int least, int most, IntFunction<String> namespace, boolean unknown) {
    List<Review> reviews = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String uid = uid();
      String text = review(uid, namespace.apply(i), random.nextInt(least, most + 1));
      String denial = unknown ? "is unknown to cluster" : null;
      if (i % 10 == 9 && !unknown) {
        Fault fault = Fault.ALL.get(i / 10 % Fault.ALL.size());
        text = fault.applyTo(text);
        denial = Fault.denialOf(fault.rule());
      }
      reviews.add(new Review(uid, Buffer.buffer(Json.bytes(Json.parse(text))), denial));
    }
    return reviews;
  }

  private String review(String uid, String namespace, int containers) {
    List<String> names = Stream.generate(() -> word(7)).limit(containers).toList();
    return REVIEW.formatted(
        uid,
        names.get(0),
        word(10),
        word(5),
        namespace,
        uid(),
        word(6),
        names.stream().map(this::container).collect(Collectors.joining(",")),
        names.stream().map(MANAGED::formatted).collect(Collectors.joining(",")));
  }

  private String container(String name) {
    return CONTAINER.formatted(
        name,
        random.nextInt(100),
        random.nextInt(8000, 9000),
        random.nextInt(200, 2000),
        random.nextInt(256, 2048));
  }

  private String uid() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  private String word(int length) {
    return new String(random.ints(length, 'a', 'z' + 1).toArray(), 0, length);
  }
}
