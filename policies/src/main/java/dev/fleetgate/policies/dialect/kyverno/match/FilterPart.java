package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.Collection;

/** The part of a {@link ResourceFilter} that a request fails. */
enum FilterPart {
  OPERATIONS,
  KINDS,
  NAMES,
  NAMESPACES,
  ANNOTATIONS,
  SELECTOR,
  NAMESPACE_SELECTOR,
  SUBJECTS,
  ROLES,
  CLUSTER_ROLES;

  /** For an explanation, so it quotes only the policy, and the request's type and names. */
  String describe(ResourceFilter filter, Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    ObjectFilter object = filter.object();
    return switch (this) {
      case OPERATIONS -> lacks("operations", filter.operations(), request.target().operation());
      case KINDS -> lacks("kinds", filter.kindTexts(), RequestKind.of(evaluation));
      case NAMES -> lacks("names", object.names(), ObjectFilter.nameOf(request.latestObject()));
      case NAMESPACES ->
          lacks("namespaces", object.namespaces(), ObjectFilter.namespaceOf(request));
      case ANNOTATIONS ->
          "the object lacks one of the annotations " + MismatchMessages.list(object.annotations());
      case SELECTOR -> "selector " + object.selector() + " does not select the object";
      case NAMESPACE_SELECTOR ->
          ObjectFilter.isNamespace(request)
              ? "a namespaceSelector never selects a Namespace itself"
              : "namespaceSelector "
                  + object.namespaceSelector()
                  + " does not select namespace \""
                  + request.namespace()
                  + "\"";
      case SUBJECTS -> "the user is none of its subjects";
      case ROLES ->
          "the user has none of the roles " + MismatchMessages.list(filter.user().roles());
      case CLUSTER_ROLES ->
          "the user has none of the cluster roles "
              + MismatchMessages.list(filter.user().clusterRoles());
    };
  }

  private static String lacks(String key, Collection<?> listed, Object found) {
    return key
        + " ["
        + MismatchMessages.list(listed)
        + "] lacks \""
        + Texts.cut(found.toString(), 253)
        + "\"";
  }
}
