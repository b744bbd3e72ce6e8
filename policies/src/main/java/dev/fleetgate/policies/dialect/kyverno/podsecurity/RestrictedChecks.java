package dev.fleetgate.policies.dialect.kyverno.podsecurity;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The checks that the restricted level adds. Each adds the fields that break it. */
final class RestrictedChecks {
  private static final Value ALL = new StringValue("ALL");
  private static final Set<String> CAPABILITIES = Set.of("NET_BIND_SERVICE");
  private static final List<String> ALLOWED_VOLUMES =
      List.of(
          "configMap",
          "csi",
          "downwardAPI",
          "emptyDir",
          "ephemeral",
          "image",
          "persistentVolumeClaim",
          "projected",
          "secret");
  private static final List<String> OTHER_VOLUMES =
      List.of(
          "hostPath",
          "gcePersistentDisk",
          "awsElasticBlockStore",
          "gitRepo",
          "nfs",
          "iscsi",
          "glusterfs",
          "rbd",
          "flexVolume",
          "cinder",
          "cephfs",
          "flocker",
          "fc",
          "azureFile",
          "vsphereVolume",
          "quobyte",
          "azureDisk",
          "photonPersistentDisk",
          "portworxVolume",
          "scaleIO",
          "storageos");

  private RestrictedChecks() {}

  static void privilegeEscalation(PodView pod, int version, List<PodFieldError> errors) {
    if (exemptsWindows(pod, version)) {
      return;
    }
    for (PodView.Member container : pod.containers()) {
      Value allowed = container.securityContext().at("allowPrivilegeEscalation");
      if (allowed != BoolValue.FALSE) {
        String path = container.path() + ".securityContext.allowPrivilegeEscalation";
        errors.add(
            container.securityContext().isNull()
                ? PodFieldError.required(path)
                : PodFieldError.forbidden(path, allowed.isNull() ? "nil" : "true"));
      }
    }
  }

  static void capabilities(PodView pod, int version, List<PodFieldError> errors) {
    if (exemptsWindows(pod, version)) {
      return;
    }
    for (PodView.Member container : pod.containers()) {
      List<Value> dropped = pod.items(container.securityContext().at("capabilities").at("drop"));
      if (!dropped.contains(ALL)) {
        pod.steps().take(10L * dropped.size());
        String path = container.path() + ".securityContext.capabilities.drop";
        errors.add(
            dropped.isEmpty()
                ? PodFieldError.required(path)
                : PodFieldError.forbidden(path, dropped.stream().map(Value::text).toList()));
      }
    }
    BaselineChecks.addedCapabilities(pod, CAPABILITIES, errors);
  }

  static void volumeTypes(PodView pod, List<PodFieldError> errors) {
    List<Value> volumes = pod.items(pod.spec().at("volumes"));
    for (int i = 0; i < volumes.size(); i++) {
      pod.steps().take(10);
      if (sourceOf(volumes.get(i), ALLOWED_VOLUMES) == null) {
        String source =
            Objects.requireNonNullElse(sourceOf(volumes.get(i), OTHER_VOLUMES), "unknown");
        errors.add(PodFieldError.forbidden("spec.volumes[" + i + "]." + source, ""));
      }
    }
  }

  private static @Nullable String sourceOf(Value volume, List<String> sources) {
    for (String source : sources) {
      if (!volume.at(source).isNull()) {
        return source;
      }
    }
    return null;
  }

  static void runAsNonRoot(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member member : pod.podAndContainers()) {
      if (member.securityContext().at("runAsNonRoot") == BoolValue.FALSE) {
        errors.add(
            PodFieldError.forbidden(member.path() + ".securityContext.runAsNonRoot", "false"));
      }
    }
    if (pod.pod().securityContext().at("runAsNonRoot") != BoolValue.TRUE) {
      requireInContainers(pod, "runAsNonRoot", "", errors);
    }
  }

  static void runAsUser(PodView pod, List<PodFieldError> errors) {
    for (PodView.Member member : pod.podAndContainers()) {
      if (member.securityContext().at("runAsUser") instanceof IntValue user && user.value() == 0) {
        errors.add(PodFieldError.forbidden(member.path() + ".securityContext.runAsUser", "0"));
      }
    }
  }

  /** Missing profiles are reported only if no profile is wrong. */
  static void seccomp(PodView pod, int version, List<PodFieldError> errors) {
    if (exemptsWindows(pod, version)) {
      return;
    }
    BaselineChecks.profileTypes(pod, "seccompProfile", errors);
    if (errors.isEmpty() && pod.pod().securityContext().at("seccompProfile").isNull()) {
      requireInContainers(pod, "seccompProfile", ".type", errors);
    }
  }

  private static void requireInContainers(
      PodView pod, String key, String below, List<PodFieldError> errors) {
    for (PodView.Member container : pod.containers()) {
      if (container.securityContext().at(key).isNull()) {
        errors.add(PodFieldError.required(container.path() + ".securityContext." + key + below));
      }
    }
  }

  private static boolean exemptsWindows(PodView pod, int version) {
    return version >= 25 && pod.isWindows();
  }
}
