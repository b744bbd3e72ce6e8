package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.Steps;
import org.jspecify.annotations.Nullable;

/**
 * The requests that an exemption covers. Every part must hold.
 *
 * @param groups null for anyone; else the user needs a group that matches, even if it is {@code *}
 * @param workloads what is made from these counts as matching {@code kinds} and {@code names}
 */
public record ExemptionScope(
    Patterns clusters,
    LabelSelector clusterSelector,
    Patterns namespaces,
    LabelSelector namespaceSelector,
    Patterns kinds,
    Patterns names,
    ObjectName naming,
    Patterns users,
    @Nullable Patterns groups,
    Workloads workloads) {

  /** For an exemption whose {@link ExemptionCondition} does all the matching. */
  public static final ExemptionScope EVERYTHING =
      new ExemptionScope(
          Patterns.ANY,
          LabelSelector.EVERYTHING,
          Patterns.ANY,
          LabelSelector.EVERYTHING,
          Patterns.ANY,
          Patterns.ANY,
          ObjectName.OWN,
          Patterns.ANY,
          null,
          Workloads.NONE);

  public boolean includesCluster(String cluster, Value labels) {
    return clusters.matches(cluster, Steps.unlimited()) && clusterSelector.matches(labels);
  }

  /** The Namespace is read last, and only if its name does not decide a selector. */
  Coverage includes(String cluster, Value clusterLabels, Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    Steps steps = evaluation.steps();
    steps.take(1 + request.latestObject().at("metadata").at("ownerReferences").items().size());
    if (!clusters.matches(cluster, steps)
        || !namespaces.matches(request.namespace(), steps)
        || !clusterSelector.matches(clusterLabels)
        || !users.matches(request.username(), steps)) {
      return Coverage.NO;
    }
    boolean named =
        kinds.matches(request.target().type().kind(), steps)
            && names.matches(naming.of(request), steps);
    Coverage coverage = named ? Coverage.YES : workloads.coverage(evaluation);
    boolean included =
        coverage != Coverage.NO
            && (groups == null
                || request.raw().at("userInfo").at("groups").items().stream()
                    .anyMatch(group -> groups.matches(group.text(), steps)))
            && (namespaceSelector.isEmpty() || selectsNamespace(evaluation));
    return included ? coverage : Coverage.NO;
  }

  /**
   * Only by stored labels, so that a Namespace cannot exempt itself with those it is being given.
   */
  private boolean selectsNamespace(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (request.namespaced() && !namespaceSelector.needsLabelsOf(request.namespace())) {
      return namespaceSelector.mayMatchNamespace(request.namespace());
    }
    Value own = request.stored() ? request.object() : request.oldObject();
    Value stored = request.target().resource().isNamespaces() ? own : NullValue.NULL;
    Value namespace =
        request.namespaced() ? evaluation.read(FactKey.namespace(request.namespace())) : stored;
    return namespace != null
        && !namespace.isNull()
        && namespaceSelector.matches(StoredObjects.labels(namespace));
  }

  /** The parts that narrow it, under the keys of an Exemption's {@code spec}. */
  public MapValue describe() {
    MapValue.Builder json = MapValue.builder();
    putUnlessAny(json, "clusters", clusters);
    json.putUnlessEmpty("clusterSelector", clusterSelector.query());
    putUnlessAny(json, "namespaces", namespaces);
    json.putUnlessEmpty("namespaceSelector", namespaceSelector.query());
    putUnlessAny(json, "kinds", kinds);
    putUnlessAny(json, "names", names);
    putUnlessAny(json, "users", users);
    if (!workloads.controllerUsers().isEmpty()) {
      json.put("controllerUsers", ListValue.ofStrings(workloads.controllerUsers()));
    }
    return (groups == null ? json : json.put("groups", ListValue.ofStrings(groups.texts())))
        .build();
  }

  private static void putUnlessAny(MapValue.Builder json, String key, Patterns patterns) {
    if (!patterns.texts().contains("*")) {
      json.put(key, ListValue.ofStrings(patterns.texts()));
    }
  }
}
