package dev.fleetgate.gateway.registration.webhooks;

import static dev.fleetgate.policies.model.match.MatchRule.ANY;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.fleetgate.gateway.registration.manifests.Manifests;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A webhook's rules, normalized: none covers another, which the API server also demands of
 * wildcards, and their order depends only on what they cover.
 */
final class WebhookRules {
  private static final String IN_NAMESPACE =
      "(has(request.namespace) && request.namespace != ''"
          + " && !(request.resource.group == '' && request.resource.resource == 'namespaces'))";

  private static final Comparator<WebhookRule> ORDER =
      Comparator.comparing(WebhookRule::group)
          .thenComparing(WebhookRule::version)
          .thenComparing(rule -> rule.path().toString())
          .thenComparing(WebhookRule::scope)
          .thenComparing(WebhookRule::kind)
          .thenComparing(WebhookRule::operation);

  static final WebhookRules NONE = new WebhookRules(Stream.empty());

  /** The fields that the resources of one rule in the manifest share. */
  private record Head(String group, String version, String scope, List<String> operations) {}

  private final Set<WebhookRule> pieces;

  /** Rules for the resources of which some requests are sent only after conversion. */
  private final Supplier<List<WebhookRule>> converted =
      Suppliers.memoize(
          () ->
              stream()
                  .flatMap(WebhookRule::withEquivalents)
                  .filter(wide -> !covers(wide))
                  .toList());

  WebhookRules(Stream<WebhookRule> wanted) {
    Set<WebhookRule> all = wanted.collect(Collectors.toSet());
    this.pieces =
        all.stream()
            .filter(
                rule ->
                    rule.coveringRules()
                        .noneMatch(wide -> !wide.equals(rule) && all.contains(wide)))
            .sorted(ORDER)
            .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  Stream<WebhookRule> stream() {
    return pieces.stream();
  }

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  boolean covers(WebhookRule rule) {
    return rule.coveringRules().anyMatch(pieces::contains);
  }

  boolean touches(String group, String resource) {
    return stream().anyMatch(rule -> rule.touches(group, resource));
  }

  WebhookRules plus(WebhookRules others) {
    return new WebhookRules(Stream.concat(stream(), others.stream()));
  }

  WebhookRules filter(Predicate<WebhookRule> kept) {
    return new WebhookRules(stream().filter(kept));
  }

  /** All the requests that a webhook with these rules is sent, converted or not. */
  WebhookRules withEquivalents() {
    return new WebhookRules(stream().flatMap(WebhookRule::withEquivalents));
  }

  /**
   * Whether adding the other rule would stop some request from being converted. The API server
   * converts a request only if no rule matches its original version.
   */
  boolean conversionEndsWith(WebhookRule other) {
    return converted.get().stream()
        .filter(wide -> wide.overlaps(other) && !covers(other))
        .anyMatch(wide -> !covers(wide.in(wide.group(), other.version())));
  }

  /** Without the kinds, which {@link #kindCondition} tests. */
  ListValue toValue() {
    WebhookRules written =
        namesKinds() ? new WebhookRules(stream().map(WebhookRule::forAnyKind)) : this;
    return ListValue.from(
        written.merged().entrySet(), entry -> toValue(entry.getKey(), entry.getValue()));
  }

  /** A CEL condition that leaves out what {@link #toValue} matches only for want of the kinds. */
  Optional<String> kindCondition() {
    if (!namesKinds()) {
      return Optional.empty();
    }
    Stream<WebhookRule> anyVersion =
        withEquivalents().stream().map(rule -> rule.in(rule.group(), ANY));
    return Optional.of(new WebhookRules(anyVersion).asExpression())
        .filter(condition -> condition.length() <= WebhookPlan.MAX_CONDITION_LENGTH);
  }

  private boolean namesKinds() {
    return stream().anyMatch(rule -> !rule.kind().equals(ANY));
  }

  private static Value toValue(Head head, List<WebhookRule> rules) {
    return MapValue.builder()
        .put("apiGroups", Manifests.strings(head.group))
        .put("apiVersions", Manifests.strings(head.version))
        .put("operations", ListValue.ofStrings(head.operations))
        .put(
            "resources",
            ListValue.ofStrings(Lists.transform(rules, rule -> rule.path().toString())))
        .put("scope", head.scope)
        .build();
  }

  private Map<Head, List<WebhookRule>> merged() {
    Map<WebhookRule, List<String>> operations = new LinkedHashMap<>();
    for (WebhookRule rule : pieces) {
      WebhookRule key =
          new WebhookRule(
              rule.group(),
              rule.version(),
              rule.path(),
              rule.scope(),
              Operation.CREATE,
              rule.kind());
      operations.computeIfAbsent(key, unused -> new ArrayList<>()).add(rule.operation().name());
    }
    Map<Head, List<WebhookRule>> merged = new LinkedHashMap<>();
    operations.forEach(
        (rule, names) -> {
          Head head = new Head(rule.group(), rule.version(), rule.scope(), names);
          merged.computeIfAbsent(head, unused -> new ArrayList<>()).add(rule);
        });
    return merged;
  }

  /** A CEL condition for exactly the requests that these rules match without conversion. */
  String asExpression() {
    return merged().entrySet().stream()
        .map(entry -> expression(entry.getKey(), entry.getValue()))
        .collect(Collectors.joining(" || "));
  }

  private static String expression(Head head, List<WebhookRule> rules) {
    return all(
        "request.operation in " + Json.text(ListValue.ofStrings(head.operations)),
        is("request.requestResource.group", head.group),
        is("request.requestResource.version", head.version),
        head.scope.equals(ANY)
            ? ""
            : (head.scope.equals(WebhookRule.CLUSTER) ? "!" : "") + IN_NAMESPACE,
        rules.stream()
            .map(
                rule ->
                    all(
                        is("request.resource.resource", rule.path().resource()),
                        is("request.kind.kind", rule.kind()),
                        is(
                            "(has(request.subResource) ? request.subResource : '')",
                            rule.path().subResource())))
            .collect(Collectors.joining(" || ", "(", ")")));
  }

  private static String is(String field, String value) {
    return value.equals(ANY) ? "" : field + " == " + Json.text(new StringValue(value));
  }

  private static String all(String... terms) {
    String joined =
        Stream.of(terms).filter(term -> !term.isEmpty()).collect(Collectors.joining(" && "));
    return joined.isEmpty() ? "true" : joined;
  }
}
