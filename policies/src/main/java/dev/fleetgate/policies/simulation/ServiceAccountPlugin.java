package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Optional;

/** The plugin that gives a Pod its ServiceAccount, with that account's token and pull secrets. */
final class ServiceAccountPlugin {
  private static final String VOLUME_PREFIX = "kube-api-access-";
  private static final String MOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
  private static final MapValue VOLUME =
      Edits.literal(
          """
          {'projected': {'defaultMode': 420, 'sources': [
            {'serviceAccountToken': {'expirationSeconds': 3607, 'path': 'token'}},
            {'configMap': {'name': 'kube-root-ca.crt', 'items': [{'key': 'ca.crt', 'path': 'ca.crt'}]}},
            {'downwardAPI': {'items': [
              {'path': 'namespace', 'fieldRef': {'apiVersion': 'v1', 'fieldPath': 'metadata.namespace'}}]}}]}}
          """);

  private ServiceAccountPlugin() {}

  static MapValue admit(MapValue written, ClusterObjects cluster) throws RejectedException {
    if (!Edits.get(written, Edits.ANNOTATIONS).at("kubernetes.io/config.mirror").isNull()) {
      return written;
    }
    MapValue pod = Edits.setIfUnset(written, "spec.serviceAccountName", new StringValue("default"));
    String name = Edits.get(pod, "spec.serviceAccountName").text();
    String namespace = StoredObjects.namespace(pod);
    Value account = cluster.get(ClusterObjects.SERVICE_ACCOUNT, namespace, name);
    // A controller gives each new namespace its default account.
    if (account.isNull() && !name.equals("default") && cluster.holdsServiceAccounts()) {
      throw RejectedException.forbidden(
          pod,
          "error looking up service account %s/%s: serviceaccount \"%s\" not found"
              .formatted(namespace, name, name));
    }
    pod = Edits.set(pod, "spec.serviceAccount", name);
    Value automount = Edits.get(pod, "spec.automountServiceAccountToken");
    if ((automount.isNull() ? account.at("automountServiceAccountToken") : automount)
        != BoolValue.FALSE) {
      pod = withToken(pod);
    }
    Value pullSecrets = account.at("imagePullSecrets");
    return pullSecrets.items().isEmpty()
        ? pod
        : Edits.setIfUnset(pod, "spec.imagePullSecrets", pullSecrets);
  }

  private static MapValue withToken(MapValue pod) {
    if (Edits.containers(pod).stream().allMatch(ServiceAccountPlugin::mountsToken)) {
      return pod;
    }
    Optional<String> existing =
        Edits.get(pod, "spec.volumes").items().stream()
            .map(volume -> volume.at("name").text())
            .filter(name -> name.startsWith(VOLUME_PREFIX))
            .findFirst();
    String name = existing.orElseGet(() -> Generated.name(VOLUME_PREFIX, pod));
    MapValue mount =
        MapValue.builder()
            .put("name", name)
            .put("readOnly", true)
            .put("mountPath", MOUNT_PATH)
            .build();
    MapValue mounted =
        Edits.eachContainer(
            pod, each -> mountsToken(each) ? each : Edits.append(each, "volumeMounts", mount));
    MapValue volume = MapValue.builder().put("name", name).putAll(VOLUME).build();
    return existing.isPresent() ? mounted : Edits.append(mounted, "spec.volumes", volume);
  }

  private static boolean mountsToken(Value container) {
    return container.at("volumeMounts").items().stream()
        .anyMatch(mount -> mount.at("mountPath").text().equals(MOUNT_PATH));
  }
}
