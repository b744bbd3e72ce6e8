package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.dialect.kyverno.context.UserRoles;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The {@code subjects}, {@code roles} and {@code clusterRoles} of a filter. Each list that is given
 * needs one item that fits.
 *
 * @param users those of the subjects, service accounts included
 */
record UserFilter(
    List<Wildcard> users, List<Wildcard> groups, List<String> roles, List<String> clusterRoles) {
  static UserFilter read(Field filter) {
    List<Wildcard> users = new ArrayList<>();
    List<Wildcard> groups = new ArrayList<>();
    for (Field subject : filter.get("subjects").list()) {
      subject.keys("kind", "name", "namespace", "apiGroup");
      String name = subject.get("name").requiredString();
      switch (subject.get("kind").required().oneOf(List.of("User", "Group", "ServiceAccount"))) {
        case "Group" -> groups.add(Wildcard.of(name));
        case "ServiceAccount" -> {
          String namespace = subject.get("namespace").requiredString();
          users.add(Wildcard.of("system:serviceaccount:" + namespace + ":" + name));
        }
        default -> users.add(Wildcard.of(name));
      }
    }
    List<String> roles = new ArrayList<>();
    for (Field role : filter.get("roles").list()) {
      if (role.string().indexOf(':') > 0) {
        roles.add(role.string());
      } else {
        role.error("must be a namespace and a name, such as \"shop:editor\"");
      }
    }
    return new UserFilter(
        List.copyOf(users),
        List.copyOf(groups),
        List.copyOf(roles),
        filter.get("clusterRoles").strings());
  }

  boolean isEmpty() {
    return users.isEmpty() && groups.isEmpty() && !needsBindings();
  }

  boolean needsBindings() {
    return !roles.isEmpty() || !clusterRoles.isEmpty();
  }

  boolean matchesSubjects(Evaluation evaluation) {
    return (users.isEmpty() && groups.isEmpty()) || isOneOf(users, groups, evaluation);
  }

  static boolean isOneOf(List<Wildcard> users, List<Wildcard> groups, Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (Wildcard.anyMatches(users, request.username(), evaluation.steps()::take)) {
      return true;
    }
    for (Value group : request.raw().at("userInfo").at("groups").items()) {
      if (Wildcard.anyMatches(groups, group.text(), evaluation.steps()::take)) {
        return true;
      }
    }
    return false;
  }

  /** Reads the bindings of the roles' own namespaces only, which a tenant may do for its own. */
  boolean matchesRoles(Evaluation evaluation) {
    if (roles.isEmpty()) {
      return true;
    }
    Set<String> held = new HashSet<>();
    evaluation.forEach(
        namespacesOfRoles(), namespace -> held.addAll(UserRoles.rolesIn(namespace, evaluation)));
    return !Collections.disjoint(held, roles);
  }

  boolean matchesClusterRoles(Evaluation evaluation) {
    return clusterRoles.isEmpty()
        || !Collections.disjoint(clusterRoles, UserRoles.clusterRoles(evaluation));
  }

  Requirements requirements() {
    return namespacesOfRoles().stream()
        .map(UserRoles::requirementsIn)
        .reduce(
            clusterRoles.isEmpty() ? Requirements.NONE : UserRoles.REQUIREMENTS, Requirements::and);
  }

  /** Roles take no wildcards, so one in a namespace that cannot exist is never held. */
  private List<String> namespacesOfRoles() {
    return roles.stream()
        .map(role -> role.substring(0, role.indexOf(':')))
        .filter(KubernetesNames::isDnsLabel)
        .distinct()
        .toList();
  }
}
