package dev.fleetgate.policies.dialect.shared;

import static dev.fleetgate.policies.model.match.MismatchMessages.inGroup;
import static dev.fleetgate.policies.model.match.MismatchMessages.list;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.List;
import java.util.TreeSet;

/** Tells the tracer, if there is one, which rule of a {@link MatchResources} a request fails. */
public enum Mismatches {
  POLICY("the policy's "),
  BINDING("the binding's ");

  private final String whose;

  Mismatches(String whose) {
    this.whose = whose;
  }

  void objectSelector(MatchResources match, Evaluation evaluation) {
    if (evaluation.tracer().wanted()) {
      Value object = evaluation.request().latestObject();
      String why = MismatchMessages.unselected(match.objectSelector(), "the object", object);
      evaluation.tracer().excluded(whose + "objectSelector " + why);
    }
  }

  void namespaceSelector(MatchResources match, Evaluation evaluation, Value namespace) {
    if (evaluation.tracer().wanted()) {
      AdmissionRequest request = evaluation.request();
      String name = request.namespace().isEmpty() ? request.name() : request.namespace();
      String why =
          MismatchMessages.unselected(match.namespaceSelector(), "namespace " + name, namespace);
      evaluation.tracer().excluded(whose + "namespaceSelector " + why);
    }
  }

  void namespaceName(MatchResources match, Evaluation evaluation) {
    if (evaluation.tracer().wanted()) {
      String why =
          MismatchMessages.unselectedByName(
              match.namespaceSelector(), evaluation.request().namespace());
      evaluation.tracer().excluded(whose + "namespaceSelector " + why);
    }
  }

  void exclusions(MatchResources match, Evaluation evaluation) {
    if (evaluation.tracer().wanted()) {
      String request = describe(evaluation.request(), match.exclusions());
      evaluation.tracer().excluded(whose + "excludeResourceRules cover " + request);
    }
  }

  void rules(MatchResources match, Evaluation evaluation) {
    if (evaluation.tracer().wanted()) {
      AdmissionRequest request = evaluation.request();
      boolean unserved =
          match.rules().stream()
              .anyMatch(
                  rule -> rule.coversRequest(request) && rule.mayCover(request.target(), true));
      String note = unserved && match.equivalent() ? ", and no listed version is served" : "";
      evaluation.tracer().excluded(rules(match, describe(request, match.rules())) + note);
    }
  }

  public String rules(MatchResources match, Target target) {
    boolean byVersion = match.rules().stream().anyMatch(rule -> rule.mayCover(target, true));
    return rules(match, describe(target)) + (byVersion ? ", and matchPolicy is Exact" : "");
  }

  private String rules(MatchResources match, String request) {
    List<String> rules = match.rules().stream().limit(4).map(Mismatches::describe).toList();
    String more = match.rules().size() > rules.size() ? " and more" : "";
    return whose + "rules are for " + String.join("; ", rules) + more + ", but this is " + request;
  }

  private static String describe(ResourceRule rule) {
    List<String> versions =
        rule.groups().stream()
            .flatMap(group -> rule.versions().stream().map(each -> inGroup(group, each)))
            .toList();
    return (rule.operations().contains("*") ? "any operation" : list(rule.operations()))
        + " of "
        + list(rule.resources())
        + (versions.equals(List.of("*/*")) ? "" : " in " + list(versions))
        + (rule.names().isEmpty() ? "" : " named " + list(new TreeSet<>(rule.names())))
        + (isScoped(rule) ? " with scope " + rule.scope() : "");
  }

  /** With its name and scope only where one of the rules asks about them. */
  private static String describe(AdmissionRequest request, List<ResourceRule> rules) {
    String name = request.name().isEmpty() ? " without a name" : " named " + request.name();
    String scope = request.namespaced() ? " with scope Namespaced" : " with scope Cluster";
    return describe(request.target())
        + (rules.stream().allMatch(rule -> rule.names().isEmpty()) ? "" : name)
        + (rules.stream().anyMatch(Mismatches::isScoped) ? scope : "");
  }

  private static String describe(Target target) {
    ApiResource resource = target.requestResource();
    ResourceRule.Path path = new ResourceRule.Path(resource.resource(), target.subResource());
    return target.operation()
        + " of "
        + path
        + " in "
        + inGroup(resource.group(), resource.version());
  }

  private static boolean isScoped(ResourceRule rule) {
    return rule.scope().equals("Cluster") || rule.scope().equals("Namespaced");
  }
}
