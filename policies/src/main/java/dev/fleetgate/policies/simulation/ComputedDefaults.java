package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * The defaults of built-in types that come from other fields, and what converting to the API
 * server's internal types changes. A struct's members already have their defaults.
 */
final class ComputedDefaults {
  private static final String TEMPLATE_LABELS = "spec.template.metadata.labels";

  private ComputedDefaults() {}

  static MapValue apply(String typeName, MapValue struct) {
    return switch (typeName) {
      case "apiextensions.v1.CustomResourceDefinition" -> storedVersion(struct);
      case "apiextensions.v1.CustomResourceDefinitionNames" -> resourceNames(struct);
      case "apps.v1.StatefulSetSpec" ->
          Edits.each(struct, "volumeClaimTemplates", ComputedDefaults::typedClaim);
      case "batch.v1.Job" -> fromTemplateLabels(struct, Edits.LABELS);
      case "core.v1.Container", "core.v1.EphemeralContainer" -> pullPolicy(struct);
      case "core.v1.LimitRangeItem" -> containerLimits(struct);
      case "core.v1.Namespace" ->
          StoredObjects.name(struct).isEmpty() ? struct : StoredObjects.withNameLabel(struct);
      case "core.v1.NodeSpec" -> podRanges(struct);
      case "core.v1.NodeStatus" -> Edits.setIfUnset(struct, "allocatable", struct.at("capacity"));
      case "core.v1.Pod" -> PodResources.withDefaults(hostPorts(struct));
      case "core.v1.PodSpec" -> serviceAccountAlias(struct);
      case "core.v1.ReplicationController" ->
          fromTemplateLabels(fromTemplateLabels(struct, Edits.LABELS), "spec.selector");
      case "core.v1.Secret" -> StoredObjects.withStringDataEncoded(struct);
      case "core.v1.ServicePort" -> targetPort(struct);
      case "core.v1.ServiceSpec" ->
          struct.at("sessionAffinity").text().equals("None")
              ? struct.without("sessionAffinityConfig")
              : struct;
      case "core.v1.Volume" ->
          struct.without("name").size() == 0 ? struct.with("emptyDir", MapValue.EMPTY) : struct;
      default -> struct;
    };
  }

  private static MapValue fromTemplateLabels(MapValue workload, String path) {
    return Edits.setIfUnset(workload, path, Edits.get(workload, TEMPLATE_LABELS));
  }

  private static MapValue typedClaim(MapValue claim) {
    return Edits.set(Edits.set(claim, "apiVersion", "v1"), "kind", "PersistentVolumeClaim");
  }

  private static MapValue pullPolicy(MapValue container) {
    boolean latest =
        ImageInfo.parse(container.at("image").text(), ImageDefaults.STANDARD, steps -> {})
            .filter(image -> image.tag().equals("latest"))
            .isPresent();
    return Edits.setIfUnset(
        container, "imagePullPolicy", new StringValue(latest ? "Always" : "IfNotPresent"));
  }

  private static MapValue hostPorts(MapValue pod) {
    if (Edits.get(pod, "spec.hostNetwork") != BoolValue.TRUE) {
      return pod;
    }
    UnaryOperator<MapValue> onHost =
        port ->
            Edits.number(port, "containerPort") == 0
                ? port
                : Edits.setIfUnset(port, "hostPort", port.at("containerPort"));
    return Edits.eachContainer(pod, container -> Edits.each(container, "ports", onHost));
  }

  private static MapValue serviceAccountAlias(MapValue spec) {
    MapValue named = Edits.setIfUnset(spec, "serviceAccountName", spec.at("serviceAccount"));
    return Edits.set(named, "serviceAccount", named.at("serviceAccountName"));
  }

  private static MapValue targetPort(MapValue port) {
    boolean unset = port.at("targetPort").text().isEmpty() && Edits.number(port, "targetPort") == 0;
    return unset ? Edits.set(port, "targetPort", port.at("port")) : port;
  }

  private static MapValue containerLimits(MapValue item) {
    if (!item.at("type").text().equals("Container")) {
      return item;
    }
    MapValue limited = Edits.putMissing(item, "default", Edits.map(item, "max"));
    MapValue requested = Edits.putMissing(limited, "defaultRequest", Edits.map(limited, "default"));
    return Edits.putMissing(requested, "defaultRequest", Edits.map(item, "min"));
  }

  private static MapValue podRanges(MapValue spec) {
    Value single = spec.at("podCIDR");
    List<Value> all = spec.at("podCIDRs").items();
    if (single.isNull()) {
      return all.isEmpty() || all.get(0).text().isEmpty() ? spec : spec.with("podCIDR", all.get(0));
    }
    return all.indexOf(single) == 0 ? spec : spec.with("podCIDRs", ListValue.of(single));
  }

  private static MapValue resourceNames(MapValue names) {
    String kind = names.at("kind").text();
    MapValue.Builder derived =
        MapValue.builder()
            .put("singular", kind.toLowerCase(Locale.ROOT))
            .put("listKind", kind + "List");
    return kind.isEmpty() ? names : Edits.under(names, derived.build());
  }

  static MapValue storedVersion(MapValue definition) {
    for (Value version : Edits.get(definition, "spec.versions").items()) {
      if (version.at("storage") == BoolValue.TRUE
          && Edits.get(definition, "status.storedVersions").items().isEmpty()) {
        return Edits.set(definition, "status.storedVersions", ListValue.of(version.at("name")));
      }
    }
    return definition;
  }
}
