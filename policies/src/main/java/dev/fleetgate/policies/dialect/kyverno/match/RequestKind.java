package dev.fleetgate.policies.dialect.kyverno.match;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What Kyverno's kinds are compared with: the type of a request's main resource, which is {@code
 * Pod} also for an exec, and the subresource. A part is a star where it could be anything.
 */
record RequestKind(String group, String version, String kind, String subResource) {
  private static final String ANY = MatchRule.ANY;

  /** The kind is a star if only the cluster can tell it, as for a custom resource's scale. */
  static RequestKind of(Target target) {
    ObjectType sent = target.type();
    if (target.subResource().isEmpty()) {
      return new RequestKind(sent.group(), sent.version(), sent.kind(), "");
    }
    ApiResource resource = target.resource();
    boolean custom = resource.group().contains(".") && resource.group().equals(sent.group());
    String kind =
        builtInKind(resource.group(), resource.resource())
            .orElse(custom && target.subResource().equals("status") ? sent.kind() : ANY);
    return new RequestKind(resource.group(), resource.version(), kind, target.subResource());
  }

  /** Asks the cluster for a kind that the request does not tell. */
  static RequestKind of(Evaluation evaluation) {
    return evaluation
        .shared(RequestKind.class, request -> of(request.target()))
        .resolved(evaluation);
  }

  private RequestKind resolved(Evaluation evaluation) {
    if (!kind.equals(ANY)) {
      return this;
    }
    Target target = evaluation.request().target();
    Value served = evaluation.read(new FactKey.KindMapping(target.resource()));
    String main =
        served == null ? target.type().kind() : served.at(FactKey.KindMapping.KIND).text();
    return new RequestKind(group, version, main, subResource);
  }

  /** The rules, without these operations on whatever the test is sure of. */
  static List<MatchRule> without(
      List<MatchRule> rules, Set<Operation> operations, Predicate<RequestKind> dropped) {
    List<MatchRule> rest = new ArrayList<>();
    for (MatchRule rule : rules) {
      Map<Boolean, List<String>> paths =
          rule.resources().stream()
              .collect(Collectors.partitioningBy(path -> within(rule, path).allMatch(dropped)));
      rest.add(rule.withResources(requireNonNull(paths.get(false))));
      rest.add(
          new MatchRule(
              Sets.difference(rule.operations(), operations),
              rule.groups(),
              rule.versions(),
              requireNonNull(paths.get(true)),
              rule.kinds(),
              rule.scope()));
    }
    return rest.stream().filter(rule -> !rule.isEmpty()).distinct().toList();
  }

  static Stream<RequestKind> within(MatchRule rule, String text) {
    ResourceRule.Path path = ResourceRule.Path.parse(text);
    return Lists.cartesianProduct(rule.groups(), rule.versions(), rule.kinds()).stream()
        .map(
            type ->
                new RequestKind(
                    type.get(0),
                    type.get(1),
                    builtInKind(type.get(0), path.resource()).orElse(type.get(2)),
                    path.subResource()));
  }

  private static Optional<String> builtInKind(String group, String plural) {
    return BuiltInPlurals.typeOf(new ApiResource(group, ANY, plural)).map(ObjectType::kind);
  }

  boolean isNamespace() {
    return group.isEmpty() && kind.equals("Namespace");
  }

  @Override
  public String toString() {
    return ObjectType.of(group, version, kind) + (subResource.isEmpty() ? "" : "/" + subResource);
  }
}
