package dev.fleetgate.policies.dialect.kyverno.mutation;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which lists of a type kustomize merges, and by which keys. It replaces every other list.
 *
 * <p>Kustomize has the patch strategies of Kubernetes 1.21 built in, so {@code BuiltInSchemas}
 * would give other results: it has newer kinds and fields, and the list types of server-side apply.
 *
 * @param keys null unless this is a merged list; none for a list of scalars
 * @param fields of a map, or of the items of a merged list; only those that lead to a merged list
 */
record MergeSchema(@Nullable List<String> keys, Map<String, MergeSchema> fields) {
  static final MergeSchema NONE = new MergeSchema(null, Map.of());

  private static final MergeSchema METADATA =
      NONE.with("finalizers", mergedBy()).with("ownerReferences", mergedBy("uid"));
  private static final MergeSchema OBJECT = NONE.with("metadata", METADATA);
  private static final MergeSchema STATUS = NONE.with("conditions", mergedBy("type"));
  private static final MergeSchema WITH_STATUS = OBJECT.with("status", STATUS);
  private static final MergeSchema EPHEMERAL_CONTAINERS =
      mergedBy("name")
          .with("env", mergedBy("name"))
          .with("volumeDevices", mergedBy("devicePath"))
          .with("volumeMounts", mergedBy("mountPath"));
  private static final MergeSchema CONTAINERS =
      EPHEMERAL_CONTAINERS.with("ports", mergedBy("containerPort", "protocol"));
  private static final MergeSchema VOLUMES =
      mergedBy("name").with("ephemeral", NONE.with("volumeClaimTemplate", OBJECT));
  private static final MergeSchema POD =
      OBJECT.with(
          "spec",
          NONE.with("containers", CONTAINERS)
              .with("initContainers", CONTAINERS)
              .with("ephemeralContainers", EPHEMERAL_CONTAINERS)
              .with("hostAliases", mergedBy("ip"))
              .with("imagePullSecrets", mergedBy("name"))
              .with("topologySpreadConstraints", mergedBy("topologyKey", "whenUnsatisfiable"))
              .with("volumes", VOLUMES));
  private static final MergeSchema CONTROLLER =
      WITH_STATUS.with("spec", NONE.with("template", POD));

  /** Each line has a group, its versions, and kinds in which only the metadata has merged lists. */
  private static final String PLAIN_KINDS =
      """
      core v1 Binding ConfigMap Endpoints Event LimitRange PersistentVolume ResourceQuota Secret
      apiextensions.k8s.io v1,v1beta1 CustomResourceDefinition
      apps v1 ControllerRevision
      authentication.k8s.io v1 TokenRequest
      authentication.k8s.io v1,v1beta1 TokenReview
      authorization.k8s.io v1,v1beta1 LocalSubjectAccessReview SubjectAccessReview
      authorization.k8s.io v1,v1beta1 SelfSubjectAccessReview SelfSubjectRulesReview
      autoscaling v1 Scale
      autoscaling v1,v2beta1,v2beta2 HorizontalPodAutoscaler
      certificates.k8s.io v1,v1beta1 CertificateSigningRequest
      coordination.k8s.io v1,v1beta1 Lease
      discovery.k8s.io v1,v1beta1 EndpointSlice
      events.k8s.io v1,v1beta1 Event
      extensions v1beta1 Ingress
      flowcontrol.apiserver.k8s.io v1beta1 FlowSchema PriorityLevelConfiguration
      networking.k8s.io v1 NetworkPolicy
      networking.k8s.io v1,v1beta1 Ingress IngressClass
      node.k8s.io v1,v1beta1 RuntimeClass
      policy v1beta1 Eviction PodSecurityPolicy
      rbac.authorization.k8s.io v1,v1beta1 ClusterRole ClusterRoleBinding Role RoleBinding
      scheduling.k8s.io v1,v1beta1 PriorityClass
      storage.k8s.io v1,v1beta1 CSIDriver StorageClass VolumeAttachment
      storage.k8s.io v1beta1 CSIStorageCapacity
      """;

  private static final Map<ObjectType, MergeSchema> KINDS = kinds();

  /** By the object's own {@code apiVersion} and {@code kind}. */
  static MergeSchema of(Value object) {
    String kind = object.at("kind").text();
    return kind.isEmpty()
        ? NONE
        : KINDS.getOrDefault(new ObjectType(object.at("apiVersion").text(), kind), NONE);
  }

  boolean isUnknown() {
    return keys == null && fields.isEmpty();
  }

  MergeSchema field(String name) {
    return fields.getOrDefault(name, NONE);
  }

  MergeSchema item() {
    return new MergeSchema(null, fields);
  }

  private static MergeSchema mergedBy(String... keys) {
    return new MergeSchema(List.of(keys), Map.of());
  }

  private MergeSchema with(String name, MergeSchema field) {
    Map<String, MergeSchema> more = new HashMap<>(fields);
    more.put(name, field);
    return new MergeSchema(keys, Map.copyOf(more));
  }

  private static Map<ObjectType, MergeSchema> kinds() {
    Map<String, MergeSchema> lines = new HashMap<>();
    PLAIN_KINDS.lines().forEach(line -> lines.put(line, OBJECT));
    lines.put("core v1 Pod", POD.with("status", STATUS.with("podIPs", mergedBy("ip"))));
    lines.put("core v1 PodTemplate", OBJECT.with("template", POD));
    lines.put("core v1 ReplicationController", CONTROLLER);
    lines.put("apps v1 DaemonSet Deployment ReplicaSet StatefulSet", CONTROLLER);
    lines.put("batch v1 Job", CONTROLLER);
    lines.put(
        "batch v1,v1beta1 CronJob", OBJECT.with("spec", NONE.with("jobTemplate", CONTROLLER)));
    lines.put("core v1 Namespace PersistentVolumeClaim", WITH_STATUS);
    lines.put("policy v1,v1beta1 PodDisruptionBudget", WITH_STATUS);
    lines.put("apiregistration.k8s.io v1,v1beta1 APIService", WITH_STATUS);
    lines.put("core v1 ComponentStatus", STATUS.with("metadata", METADATA));
    lines.put("core v1 ServiceAccount", OBJECT.with("secrets", mergedBy("name")));
    lines.put(
        "core v1 Service",
        WITH_STATUS.with("spec", NONE.with("ports", mergedBy("port", "protocol"))));
    lines.put(
        "core v1 Node",
        OBJECT
            .with("spec", NONE.with("podCIDRs", mergedBy()))
            .with("status", STATUS.with("addresses", mergedBy("type"))));
    lines.put(
        "storage.k8s.io v1,v1beta1 CSINode",
        OBJECT.with("spec", NONE.with("drivers", mergedBy("name"))));
    lines.put(
        "admissionregistration.k8s.io v1,v1beta1 MutatingWebhookConfiguration"
            + " ValidatingWebhookConfiguration",
        OBJECT.with("webhooks", mergedBy("name")));

    Map<ObjectType, MergeSchema> kinds = new HashMap<>();
    lines.forEach(
        (line, schema) -> {
          List<String> words = Splitter.on(' ').splitToList(line);
          String prefix = words.get(0).equals("core") ? "" : words.get(0) + "/";
          for (String version : Splitter.on(',').split(words.get(1))) {
            for (String kind : words.subList(2, words.size())) {
              kinds.put(new ObjectType(prefix + version, kind), schema);
            }
          }
        });
    return Map.copyOf(kinds);
  }
}
