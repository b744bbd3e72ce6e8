package dev.fleetgate.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CaseFormat;
import com.google.common.io.Resources;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The benchmark's twenty rules, in the form that each server takes. */
final class Rules {
  private static final Value FILE = document("rules.yaml");

  private static final String POLICY =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: %1$s}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: ["%2$s"], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [%3$s]}]
        variables: %4$s
        validations: %5$s
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: %1$s}
      spec: {policyName: %1$s, validationActions: [Deny]}
      ---
      """;

  private static final String CLUSTER_POLICY =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: %1$s}
      spec:
        rules:
        - name: pods
          match: {any: [{resources: {kinds: [Pod]}}]}
          validate: {failureAction: Enforce, message: "%1$s: not met", pattern: %2$s}
      ---
      """;

  private Rules() {}

  static String text(String resource) {
    try {
      return Resources.toString(Resources.getResource("benchmark/" + resource), UTF_8);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  static Value document(String resource) {
    SourceFile file = new SourceFile(resource, text(resource).getBytes(UTF_8));
    return Documents.read(file, new Problems()).get(0).value();
  }

  /** Kubernetes policies that all match a Pod. Past twenty, the rules repeat. */
  static String cel(int count) {
    return each(count, i -> policy(i, "pods-" + i, "", "pods"));
  }

  /** Gatekeeper constraints that all match a Pod, and their templates. */
  static String rego(int count) {
    return templates() + each(count, i -> constraint(i, "pods-" + i, "", "Pod"));
  }

  /** Policies of both dialects, each for a kind of its own. */
  static String forOtherKinds(int count) {
    return templates()
        + each(
            count,
            i ->
                i % 2 == 0
                    ? policy(i / 2, "other-" + i, "example.com", "things" + i)
                    : constraint(i / 2, "other-" + i, "example.com", "Thing" + i));
  }

  /** Kyverno policies that all match a Pod. */
  static String patterns() {
    return each(
        rules().size(),
        i -> CLUSTER_POLICY.formatted(rule(i).at("name").text(), Json.text(rule(i).at("pattern"))));
  }

  /** Those of {@link #rego}. */
  static List<RegoTemplate> regoTemplates() {
    return rules().stream().map(Rules::template).toList();
  }

  private static String policy(int index, String name, String group, String resource) {
    Value rule = rule(index);
    List<MapValue> validations =
        rule.at("cel").items().stream()
            .map(
                expression ->
                    MapValue.builder()
                        .put("expression", expression)
                        .put("message", rule.at("name").text() + ": not met")
                        .build())
            .toList();
    return POLICY.formatted(
        name,
        group,
        resource,
        Json.text(FILE.at("variables")),
        Json.text(ListValue.copyOf(validations)));
  }

  private static String templates() {
    return each(rules().size(), i -> template(rule(i)).template());
  }

  private static String constraint(int index, String name, String group, String kind) {
    return template(rule(index)).constraint(name, group, kind);
  }

  private static RegoTemplate template(Value rule) {
    String kind = CaseFormat.LOWER_HYPHEN.to(CaseFormat.UPPER_CAMEL, rule.at("name").text());
    String rego = "package rules." + kind + "\n" + FILE.at("rego").text() + rule.at("rego").text();
    return new RegoTemplate(kind, rego, List.of(), rule.at("parameters"));
  }

  private static Value rule(int index) {
    return rules().get(index % rules().size());
  }

  private static List<Value> rules() {
    return FILE.at("rules").items();
  }

  private static String each(int count, IntFunction<String> text) {
    return IntStream.range(0, count).mapToObj(text).collect(Collectors.joining());
  }
}
