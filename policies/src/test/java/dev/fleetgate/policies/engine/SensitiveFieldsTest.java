package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.engine.sensitive.Placeholders;
import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these objects, "hunter2" marks what must be withheld, and "plain" what must be kept. */
class SensitiveFieldsTest {
  private static final String SECRET =
      "---\n{apiVersion: v1, kind: Secret, metadata: {name: param}, data: {key: hunter2}}\n";
  private static final String TO_ANNOTATION = add("'/metadata/annotations/a'", "params.data.key");

  private static String add(String path, String value) {
    return "[JSONPatch{op: 'add', path: %s, value: %s}]".formatted(path, value);
  }

  /** {@code resource} is as "apps/deployments"; {@code param} is a core kind, or empty. */
  private static String mutator(String name, String resource, String param, String expression) {
    String[] parts = resource.split("/", 2);
    return "---\n"
        + Sets.kubernetes(
                "MutatingAdmissionPolicy",
                """
                {matchConstraints: {resourceRules: [{apiGroups: ['%s'], apiVersions: ['*'], operations: [CREATE], resources: ['%s']}]},
                 %s reinvocationPolicy: Never, variables: [{name: v, expression: "%s"}],
                 mutations: [{patchType: %s: {expression: "%s"}}]}\
                """
                    .formatted(
                        parts[0],
                        parts[1],
                        param.isEmpty() ? "" : "paramKind: {apiVersion: v1, kind: " + param + "},",
                        param.isEmpty() ? "''" : "params.data.key",
                        expression.startsWith("Object")
                            ? "ApplyConfiguration, applyConfiguration"
                            : "JSONPatch, jsonPatch",
                        expression),
                param.isEmpty() ? "" : "paramRef: {name: param}")
            .replace("ame: p}", "ame: " + name + "}")
            .replace("ame: p,", "ame: " + name + ",")
            .replace("name: b}", "name: " + name + "}");
  }

  private static PolicyIndex link(String set) {
    return Sets.link(set + SECRET, LinkContext.Purpose.ADMISSION);
  }

  private static Value masked(SensitiveFields fields, String apiVersion, String kind, String yaml) {
    FactKey key = new FactKey.Named(new ObjectType(apiVersion, kind), "shop", "web");
    return fields.mask(key, Yaml.map(yaml));
  }

  private static void assertMasks(String set, String apiVersion, String kind, String object) {
    String masked = Json.text(masked(link(set).sensitiveFields(), apiVersion, kind, object));
    assertThat(masked).doesNotContain("hunter2");
    assertThat(masked.split("plain", -1)).as(masked).hasSameSizeAs(object.split("plain", -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          [JSONPatch{op: 'add', path: '/metadata/labels/a~1b', value: variables.v}] | {metadata: {labels: {a/b: hunter2, c: plain}}}
          [JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a/b'), value: variables.v}] | {metadata: {labels: {a/b: hunter2, c: plain}}}
          [JSONPatch{op: 'add', path: '/metadata/labels/x' + variables.v, value: 'x'}] | {metadata: {labels: {xhunter2: x}, annotations: {a: plain}}}
          [JSONPatch{op: 'add', path: '/spec/a/-', value: {'name': 'plain', 'value': string(variables.v)}}] | {spec: {a: [{name: plain, value: hunter2}]}}
          [0, 1].map(i, JSONPatch{op: 'add', path: '/spec/a/' + string(i) + '/b', value: variables.v}) | {spec: {a: [{b: hunter2, c: plain}]}}
          [JSONPatch{op: 'add', path: '/spec/a/0', value: variables.v}] | {spec: {a: {'0': hunter2}, b: plain}}
          [JSONPatch{op: 'add', path: '/spec/a', value: variables.v}, JSONPatch{op: 'copy', from: '/spec/a', path: '/spec/b'}] | {spec: {a: hunter2, b: hunter2, c: plain}}
          [JSONPatch{op: 'add', path: variables.v, value: 1}] | {kind: plain, metadata: {name: plain, labels: {hunter2: x}}, spec: hunter2}
          Object{spec: Object.spec{a: object.spec.a.map(c, Object.spec.a{name: c.name, b: variables.v})}} | {spec: {a: [{name: plain, b: hunter2}]}}
          Object{spec: Object.spec{a: [variables.v].map(object, Object.spec.a{name: object})}} | {spec: {a: [{name: hunter2, b: plain}]}}
          Object{spec: Object.spec{a: variables.v}} | {metadata: {managedFields: [hunter2], annotations: {a: plain, kubectl.kubernetes.io/last-applied-configuration: hunter2}}, status: {a: hunter2}}
          Object{spec: Object.spec{a: variables.v == '' ? 'x' : 'y'}} | {spec: {a: plain}, status: plain}
          """)
  void onlyWhatAMutationMayComputeIsWithheld(String expression, String pod) {
    assertMasks(mutator("copy", "/pods", "Secret", expression), "v1", "Pod", pod);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          apps/deployments | /spec/template/spec/a | v1 | Pod | {spec: {a: hunter2, b: plain}}
          apps/deployments | /spec/template/metadata/labels/a | apps/v1 | ReplicaSet | {metadata: {labels: {a: hunter2, b: plain}}}
          apps/daemonsets | /spec/template/spec/a | apps/v1 | ControllerRevision | {data: {spec: {template: {spec: {a: hunter2, b: plain}}}}}
          batch/cronjobs | /spec/jobTemplate/spec/template/spec/a | v1 | Pod | {spec: {a: hunter2, b: plain}}
          apps/deployments | /metadata/labels/a | v1 | Pod | {metadata: {labels: {a: plain}}, status: plain}
          /services | /metadata/labels/a | discovery.k8s.io/v1 | EndpointSlice | {metadata: {labels: {a: hunter2, b: plain}}}
          /pods | /spec/a | apps/v1 | ReplicaSet | {spec: {a: plain}, status: {conditions: [{type: plain, message: hunter2}]}}
          /pods | /spec/a | events.k8s.io/v1 | Event | {reason: plain, note: hunter2}
          /pods | /spec/a | v1 | ConfigMap | {spec: {a: plain}}
          /pods/ephemeralcontainers | /spec/a | v1 | Pod | {spec: {a: hunter2}}
          example.com/databases | /spec/a | v1 | Pod | {metadata: {name: plain, ownerReferences: [{kind: plain}]}, spec: {b: hunter2}}
          example.com/databases | /spec/a | v1 | Pod | {spec: {a: plain}}
          """)
  void aValueIsFollowedIntoWhatControllersMake(
      String resource, String path, String apiVersion, String kind, String object) {
    assertMasks(
        mutator("copy", resource, "Secret", add("'" + path + "'", "params.data.key")),
        apiVersion,
        kind,
        object);
  }

  @Test
  void aValueIsFollowedThroughOtherMutators() {
    String repeat = add("'/spec/a'", "object.metadata.annotations.a");
    assertMasks(mutator("repeat", "/pods", "", repeat), "v1", "Pod", "{spec: {a: plain}}");
    assertMasks(
        mutator("copy", "/pods", "Secret", TO_ANNOTATION) + mutator("repeat", "/pods", "", repeat),
        "v1",
        "Pod",
        "{spec: {a: hunter2, b: plain}}");
    assertMasks(
        mutator("copy", "/configmaps", "Secret", add("'/data/key'", "params.data.key"))
            + mutator("onward", "/pods", "ConfigMap", TO_ANNOTATION),
        "v1",
        "Pod",
        "{metadata: {annotations: {a: hunter2, b: plain}}}");
    assertMasks(
        mutator("own", "/secrets", "", add("'/metadata/labels/a'", "object.data.key")),
        "v1",
        "Secret",
        "{metadata: {labels: {a: hunter2, b: plain}}, data: {key: hunter2}}");
  }

  @Test
  void aTenantsMutatorHidesNothingInOtherNamespaces() {
    Mutator mutator =
        (Mutator) link(mutator("copy", "*/*", "Secret", TO_ANNOTATION)).all().get(0).policy();
    SensitiveFields fields =
        SensitiveFields.of(
            List.of(new SensitiveFields.Writer(mutator, List.of(NameGlob.parse("shop")))));
    String pod = "{metadata: {namespace: %s, annotations: {a: hunter2}, ownerReferences: [{}]}}";
    assertThat(masked(fields, "v1", "Pod", pod.formatted("bank")))
        .isEqualTo(Yaml.map(pod.formatted("bank")));
    Value stored = masked(fields, "v1", "Pod", pod.formatted("shop"));
    assertThatThrownBy(
            () -> Placeholders.unreadable(stored, false).at("metadata").at("annotations"))
        .isInstanceOf(WithheldException.class);
  }

  @Test
  void theAnnotationOfAnExemptionQuotesNothing() throws InvalidReviewException {
    String set =
        mutator("copy", "/pods", "Secret", TO_ANNOTATION)
            + "---\n"
            + Sets.constraint(
                "rego: \"package p\\nviolation[{`msg`: input.review.object.metadata.annotations.a}] { true }\"",
                "")
            + "---\n{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: {policies: ['*'], namespaces: ['*'], reason: r}}\n";
    Decision decision =
        engine(set)
            .conclude(
                question(Phase.VALIDATE, "{metadata: {annotations: {a: hunter2}}}"), 1 << 20, "");
    assertThat(decision.auditAnnotations().get("exempted")).contains(PolicyResult.WITHHELD);
  }

  private static Engine engine(String set) {
    return new Engine("one", MapValue.EMPTY, link(set), false, false);
  }

  private static EvaluationInput question(Phase phase, String object)
      throws InvalidReviewException {
    AdmissionRequest request = Scenario.request(MapValue.EMPTY).withObject(Yaml.map(object));
    return new EvaluationInput(phase, request, new Scenario(MapValue.EMPTY), Scenario.NOW);
  }

  @Test
  void whateverRandomMutationsWriteIsMasked() throws InvalidReviewException {
    Random random = new Random(15);
    EvaluationInput input =
        question(Phase.MUTATE, "{metadata: {labels: {a: x}}, spec: {map: {a: x}, list: [{a: x}]}}");
    int copied = 0;
    for (int i = 0; i < 200; i++) {
      String set =
          mutator("first", "/pods", "Secret", patch(random))
              + mutator("second", "/pods", "", patch(random));
      Engine engine = engine(set);
      Decision decision = engine.conclude(input, 1 << 20, "");
      if (decision.change() != null && Json.text(decision.change().object()).contains("hunter2")) {
        copied++;
        AdmissionRequest next = input.request().withObject(decision.change().object());
        SecretRedactor redactor = new SecretRedactor(engine, input, decision, Steps.unlimited());
        assertThat(
                List.of(
                        engine.policies().sensitiveFields().mask(next).raw(),
                        redactor.patch(),
                        decision.results().stream().map(redactor::message).toList())
                    .toString())
            .as(set)
            .doesNotContain("hunter2");
      }
    }
    assertThat(copied).isGreaterThan(50);
  }

  private static String patch(Random random) {
    return IntStream.rangeClosed(0, random.nextInt(2))
        .mapToObj(
            unused ->
                add(
                    pick(
                        random,
                        "'/metadata/labels/a'",
                        "'/spec/map/a'",
                        "'/spec/map/7'",
                        "'/spec/map/' + string(1 + 1)",
                        "'/spec/map/k' + variables.v",
                        "'/spec/list/-'",
                        "'/spec/list/' + string(0) + '/a'",
                        "'/spec/' + ['other'][0]",
                        "'/other'"),
                    value(random, 2)))
        .collect(Collectors.joining(" + "));
  }

  private static String value(Random random, int depth) {
    if (depth == 0) {
      return pick(
          random, "'x'", "variables.v", "'<' + variables.v", "object.spec.map", "object.spec");
    }
    return pick(
            random,
            "%s",
            "[%s]",
            "{'a': %s}",
            "{variables.v: %s}",
            "(true ? dyn(%s) : dyn(1))",
            "[%s].map(item, {'a': item})",
            "[%s].map(object, [object])",
            "object.spec.list.map(item, {'a': dyn(item), 'b': dyn(%s)})",
            "optional.of(%s).optMap(item, [item]).value()")
        .replace("%s", value(random, depth - 1));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  @Test
  void theFailureOfALookupThatIsMadeOfSecretDataQuotesNone() throws InvalidReviewException {
    Scenario scenario =
        new Scenario(
            Yaml.value(
                """
                policies:
                  - name: a
                    policy:
                      matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [secrets, configmaps]}]}
                      validations: [{expression: "authorizer.group('').resource('pods').namespace(object.data.key).check('get').allowed()"}]
                """));
    Facts refusing =
        (key, steps) ->
            key instanceof FactKey.Access access
                ? new Fact.Unavailable(
                    "forbidden in " + access.spec().at("resourceAttributes").at("namespace").text())
                : scenario.get(key, steps);
    List<String> messages = new ArrayList<>();
    for (String kind : List.of("Secret", "ConfigMap")) {
      AdmissionRequest request =
          Scenario.request(
              Yaml.value(
                  """
                  kind: {group: '', version: v1, kind: %1$s}
                  resource: {group: '', version: v1, resource: %2$ss}
                  object: {apiVersion: v1, kind: %1$s, metadata: {name: web}, data: {key: hunter2}}
                  """
                      .formatted(kind, kind.toLowerCase(Locale.ROOT))));
      EvaluationInput input = new EvaluationInput(Phase.VALIDATE, request, refusing, Scenario.NOW);
      messages.add(
          EvaluationTrace.of(scenario.engine(), input, Steps.unlimited()).decision().message());
    }
    assertThat(messages.get(0)).contains(PolicyResult.WITHHELD).doesNotContain("hunter2");
    assertThat(messages.get(1)).contains("forbidden in hunter2");
  }
}
