package dev.fleetgate.policies.model.match;

import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** The resources whose requests never reach the gateway, and the warning for a policy on them. */
public final class UnsentResources {
  private static final String ADMISSION = "admissionregistration.k8s.io";
  private static final String AUTHENTICATION = "authentication.k8s.io";
  private static final String AUTHORIZATION = "authorization.k8s.io";

  /**
   * @param seenInCluster a policy that the API server runs itself is shown them
   */
  private record Unsent(String group, String kind, boolean seenInCluster) {
    String plural() {
      return kind.toLowerCase(Locale.ROOT).replaceFirst("y$", "ie") + "s";
    }

    String warning() {
      if (seenInCluster) {
        return "the API server never sends these to a webhook, so keep a policy for them in the cluster itself";
      }
      return group.equals(ADMISSION)
          ? "the API server never sends these to a webhook or to a policy of its own, so only RBAC can guard them"
          : "token and access reviews are never sent to the gateway, so only RBAC can guard them";
    }
  }

  private static final List<Unsent> ALL =
      List.of(
          new Unsent(ADMISSION, "ValidatingWebhookConfiguration", true),
          new Unsent(ADMISSION, "MutatingWebhookConfiguration", true),
          new Unsent(ADMISSION, "ValidatingAdmissionPolicy", false),
          new Unsent(ADMISSION, "ValidatingAdmissionPolicyBinding", false),
          new Unsent(ADMISSION, "MutatingAdmissionPolicy", false),
          new Unsent(ADMISSION, "MutatingAdmissionPolicyBinding", false),
          new Unsent(AUTHENTICATION, "TokenReview", false),
          new Unsent(AUTHENTICATION, "SelfSubjectReview", false),
          new Unsent(AUTHORIZATION, "SubjectAccessReview", false),
          new Unsent(AUTHORIZATION, "LocalSubjectAccessReview", false),
          new Unsent(AUTHORIZATION, "SelfSubjectAccessReview", false),
          new Unsent(AUTHORIZATION, "SelfSubjectRulesReview", false));

  /** The API server never shows these to a policy, so that none can lock out its own repair. */
  public static final List<MatchRule> HIDDEN_FROM_POLICIES =
      ALL.stream()
          .filter(each -> !each.seenInCluster)
          .map(
              each ->
                  MatchRule.ofResource(
                      EnumSet.allOf(Operation.class), each.group, each.plural() + "/*"))
          .toList();

  private UnsentResources() {}

  public static boolean includes(ApiResource resource) {
    return ALL.stream()
        .anyMatch(
            each ->
                each.group.equals(resource.group()) && each.plural().equals(resource.resource()));
  }

  public static boolean isHiddenFromPolicies(ApiResource resource) {
    return HIDDEN_FROM_POLICIES.stream()
        .filter(hidden -> hidden.coversGroup(resource.group()))
        .anyMatch(hidden -> hidden.resources().contains(resource.resource() + "/*"));
  }

  /** For one of the {@code resourceRules} of a Kubernetes policy or binding. */
  public static void warnOfResources(Field rule) {
    for (Field resource : items(rule.get("resources"))) {
      String plural = ResourceRule.Path.parse(resource.value().text()).resource();
      warn(resource, rule.get("apiGroups"), unsent -> unsent.plural().equals(plural));
    }
  }

  /** For lists of groups and kinds, as Gatekeeper has them. No group stands for every group. */
  public static void warnOfKinds(Field groups, Field kinds) {
    for (Field kind : items(kinds)) {
      warn(kind, groups, unsent -> unsent.kind.equals(kind.value().text()));
    }
  }

  /** For one kind, whose group may be a star. */
  public static void warnOfKind(Field place, String group, String kind) {
    ALL.stream()
        .filter(each -> each.kind.equals(kind) && MatchRule.listsOrAny(List.of(group), each.group))
        .forEach(unsent -> place.warn(unsent.warning()));
  }

  private static void warn(Field place, Field groups, Predicate<Unsent> named) {
    List<String> listed = groups.value().items().stream().map(Value::text).toList();
    boolean anyGroup = listed.isEmpty() || listed.contains(MatchRule.ANY);
    ALL.stream()
        .filter(each -> anyGroup || listed.contains(each.group))
        .filter(named)
        .forEach(unsent -> place.warn(unsent.warning()));
  }

  /** The dialect's own reader reports a value that is not a list. */
  private static List<Field> items(Field list) {
    return list.value() instanceof ListValue ? list.list() : List.of();
  }
}
