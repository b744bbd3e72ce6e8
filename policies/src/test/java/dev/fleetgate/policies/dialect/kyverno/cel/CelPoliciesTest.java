package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * What the cases in {@code decisions/kyverno-cel.yaml} cannot show with one set and one verdict.
 */
class CelPoliciesTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final String POLICY =
      """
      apiVersion: policies.kyverno.io/v1
      kind: ValidatingPolicy
      metadata: {name: p}
      spec:
        autogen: {podControllers: {controllers: []}}
        matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
        variables: [{name: plural, expression: "'secrets'"}]
        validations: [{expression: 'false', messageExpression: %s}]
      """;
  private static final String EXCEPTION =
      """
      apiVersion: policies.kyverno.io/v1
      kind: PolicyException
      metadata: {name: e, namespace: shop}
      spec: {policyRefs: [{kind: ValidatingPolicy, name: p}], images: [%s]}
      """;

  /** Each line of the file is an expression, {@code =>} and what it prints. */
  @TestFactory
  Stream<DynamicTest> theLibrariesAnswerAsKyvernosDo() throws IOException {
    List<String> lines =
        new String(Yaml.resources("kyverno-cel").get(0).content(), UTF_8).lines().skip(1).toList();
    assertThat(lines).isNotEmpty();
    return lines.stream()
        .map(line -> line.split(" => "))
        .map(
            row ->
                DynamicTest.dynamicTest(
                    row[0], () -> assertThat(printed(row[0], NOW)).isEqualTo(row[1])));
  }

  @Test
  void randomTextDoesNotFollowFromTheRequestOrTheTime() {
    assertThat(printed("random()", NOW)).isNotEqualTo(printed("random()", NOW));
  }

  @Test
  void aTenantsExceptionsDoNotReachTheFleetsPolicy() {
    Linker.ScopedSet fleet = set("fleet", printing("exceptions.allowedImages"));

    assertThat(answer(NOW, fleet, set("tenant", EXCEPTION.formatted(""), "shop"))).isEqualTo("[]");
    assertThat(answer(NOW, fleet, set("tenant", EXCEPTION.formatted("a"), "shop"))).isEqualTo("[]");
    assertThat(answer(NOW, fleet, set("other", EXCEPTION.formatted("")))).isEmpty();
    assertThat(answer(NOW, fleet, set("other", EXCEPTION.formatted("a")))).isEqualTo("[\"a\"]");
  }

  @Test
  void constantArgumentsNarrowWhatAPolicyMayRead() {
    assertThat(requirements("resource.Get('v1', variables.plural, 'shop', 'a')").reads())
        .containsExactly(
            new Read(ObjectType.SECRET, "shop", "a", LabelSelector.EVERYTHING, List.of()));
    assertThat(
            requirements("resource.List(resource.ToGVR('a.example/v1', 'B'), request.namespace)")
                .reads())
        .containsExactly(Read.all(new ObjectType("a.example/v1", "B")));
    assertThat(requirements("resource.List('v1', 'pods', '')").seesSecrets()).isFalse();
    assertThat(requirements("resource.List('v1', request.name, '')").seesSecrets()).isTrue();
    assertThat(
            requirements(
                    "[{'plural': 'pods'}].map(variables, resource.List('v1', variables.plural, ''))")
                .reads())
        .isEmpty();
    assertThat(
            requirements("resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews', {})")
                .access())
        .containsExactly(RequiredAccess.AUTHORIZATION);
  }

  private static Requirements requirements(String expression) {
    return link(set("fleet", printing(expression))).all().get(0).policy().requirements();
  }

  private static String printed(String expression, Instant now) {
    return answer(now, set("fleet", printing(expression)))
        .replaceFirst("^failed to evaluate message expression", "error");
  }

  private static String printing(String expression) {
    return POLICY.formatted(Json.text(new StringValue("'%s'.format([dyn(" + expression + ")])")));
  }

  private static String answer(Instant now, Linker.ScopedSet... sets) {
    AdmissionRequest request =
        AdmissionRequest.ofStored(
            Yaml.map(
                "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: {containers: [{}]}}"),
            new ApiResource("", "v1", "pods"));
    Facts facts = (key, steps) -> new Fact.Found(Yaml.value("metadata: {name: shop}"));
    Decision decision =
        (Decision)
            new Engine("one", MapValue.EMPTY, link(sets), false, false)
                .attempt(
                    new EvaluationInput(Phase.VALIDATE, request, facts, now),
                    Steps.unlimited(),
                    Steps.unlimited());
    return decision.message().replaceFirst("^Policy p failed: ", "");
  }

  private static PolicyIndex link(Linker.ScopedSet... sets) {
    return new Linker(LinkContext.Purpose.ADMISSION, new Problems()).link(List.of(sets));
  }

  private static Linker.ScopedSet set(String name, String text, String... tenant) {
    Problems problems = new Problems();
    PolicySet set = PolicySet.compile(Location.of(name), List.of(Yaml.file(text)), problems);
    assertThat(problems.errors()).isEmpty();
    List<NameGlob> namespaces = Stream.of(tenant).map(NameGlob::parse).toList();
    return new Linker.ScopedSet(
        set, new PolicySetScope(name, Mode.ENFORCE, namespaces, Set.of(), Set.of(), false));
  }
}
