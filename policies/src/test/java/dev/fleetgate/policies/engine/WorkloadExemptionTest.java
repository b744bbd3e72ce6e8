package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.export.NativeOutcome;
import dev.fleetgate.policies.export.NativePlanner;
import dev.fleetgate.policies.export.NativeTarget;
import dev.fleetgate.policies.export.OwnerTerms;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the cases in {@code src/test/resources/workloads}, whose head explains them. */
class WorkloadExemptionTest {
  private static final String WRITES =
      "matchConstraints: {resourceRules: [{apiGroups: ['', apps, batch], apiVersions: [v1], operations: [%s],"
          + " resources: [pods, replicasets, jobs, controllerrevisions, persistentvolumeclaims]}]}";
  private static final String MUTATOR =
      Sets.kubernetes(
          "MutatingAdmissionPolicy",
          "{%s, reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: \"[JSONPatch{op: 'add', path: '/metadata/annotations', value: {'a': 'b'}}]\"}}]}"
              .formatted(WRITES.formatted("CREATE, UPDATE")),
          "");

  /** Most cases share their policies, which are slow to compile. */
  private final Map<String, Engine> engines = new HashMap<>();

  private final IdentityHashMap<Engine, NativeOutcome.Exported> exports = new IdentityHashMap<>();

  @TestFactory
  List<DynamicTest> theGatewayCoversWhatControllersMake() throws IOException {
    return Scenario.cases(
        "workloads",
        row -> {
          Engine engine = engine(requiring("false") + exemption(row));
          Set<FactKey> read = new HashSet<>();
          assertThat(effect(engine, Phase.VALIDATE, row, read)).isEqualTo(row.at("expect").text());
          assertThat(read.isEmpty() || row.at("reads") == BoolValue.TRUE)
              .as("read %s", read)
              .isTrue();
          Agreement.check(
              engine, new EvaluationInput(Phase.VALIDATE, request(row), facts(row), Scenario.NOW));

          read.clear();
          assertThat(effect(engine(requiring("true") + exemption(row)), Phase.VALIDATE, row, read))
              .isEmpty();
          assertThat(read).as("the owners read for a policy that passes").isEmpty();

          if (!row.at("object").isNull()) {
            assertThat(effect(engine(MUTATOR + exemption(row)), Phase.MUTATE, row, read))
                .isEqualTo(row.at("expect").text().replace("deny", "mutate"));
          }
        });
  }

  @TestFactory
  List<DynamicTest> aNativePolicyAgreesOrLeavesTheRequestToTheGateway() throws IOException {
    return Scenario.cases(
        "workloads",
        row -> {
          MapValue live =
              row.at("audited").isNull()
                  ? row
                  : row.without("audited").with("old", row.at("audited"));
          Engine gateway = engine(requiring("false") + exemption(row));
          NativeOutcome.Exported exported =
              exports.computeIfAbsent(gateway, WorkloadExemptionTest::export);
          Engine apiServer =
              engine(
                  exported.objects().stream()
                      .map(Json::text)
                      .collect(Collectors.joining("\n---\n")));
          Engine webhook =
              engine(requiring("!(" + OwnerTerms.undecided(List.of(exported.owners())) + ")"));

          Set<FactKey> read = new HashSet<>();
          String wanted = effect(gateway, Phase.VALIDATE, live, read);
          boolean denied = denies(apiServer, live);
          boolean failsClosed = denies(webhook, live);

          assertThat(denied && failsClosed).isFalse();
          assertThat(failsClosed || denied == wanted.equals("deny")).as(wanted).isTrue();
          assertThat(read.isEmpty() || failsClosed).as("read %s", read).isTrue();
          if (row.at("reads") == BoolValue.FALSE) {
            assertThat(failsClosed).isFalse();
          }
        });
  }

  @Test
  void onlyAnExemptionWithKindsAndNamespacesGetsWatches() {
    OwnerReads narrow = ownerReads("kinds: [Deployment], names: [web], namespaces: [shop]");
    OwnerReads wide = ownerReads("kinds: [CronJob], names: [web], namespaces: ['shop-*']");

    assertThat(narrow.cached())
        .map(read -> read.namespace() + "/" + read.type().kind())
        .containsExactlyInAnyOrder("shop/Deployment", "shop/ReplicaSet");
    assertThat(narrow.listed()).map(read -> read.type().kind()).containsExactly("ReplicaSet");
    assertThat(wide.cached()).isEmpty();
    assertThat(wide.named())
        .map(read -> read.type().kind())
        .containsExactlyInAnyOrder("CronJob", "Job");
    for (String spec :
        List.of(
            "namespaces: [shop]", "kinds: [Pod], names: [web]", "names: [web], clusters: [two]")) {
      assertThat(ownerReads(spec).named()).as(spec).isEmpty();
    }
  }

  @Test
  void neitherManyPoliciesNorATenantLengthenTheWebhooksCondition() {
    OwnerTerms one =
        export(engine(requiring("false") + exemption(MapValue.EMPTY, "names: [web]"))).owners();
    assertThat(OwnerTerms.undecided(Collections.nCopies(50, one)))
        .isEqualTo(OwnerTerms.undecided(List.of(one)));

    String names = IntStream.range(0, 500).mapToObj(i -> "web-" + i).toList().toString();
    Exemption many =
        engine(requiring("false") + exemption(MapValue.EMPTY, "names: " + names))
            .policies()
            .exemptions()
            .get(0)
            .exemption();
    PolicySetScope tenant =
        new PolicySetScope(
            "shop", Mode.ENFORCE, List.of(NameGlob.parse("shop")), Set.of(), Set.of(), false);
    OwnerTerms ofTenant =
        new OwnerTerms(List.of(new ScopedPolicy.ScopedExemption(many, tenant)), false);
    assertThat(OwnerTerms.undecided(List.of(one, ofTenant)))
        .contains("'web'", "'shop'")
        .doesNotContain("web-1");
  }

  private OwnerReads ownerReads(String spec) {
    Engine engine = engine(requiring("false") + exemption(Yaml.map("{" + spec + "}"), ""));
    return OwnerReads.of(engine.policies(), engine);
  }

  private static NativeOutcome.Exported export(Engine engine) {
    NativeTarget target = new NativeTarget(30, null, List.of(), List.of(), List.of());
    NativeOutcome outcome = NativePlanner.plan(engine, target, Scenario.NOW).outcomes().get(0);
    assertThat(outcome).isInstanceOf(NativeOutcome.Exported.class);
    return (NativeOutcome.Exported) outcome;
  }

  private static String requiring(String expression) {
    return Sets.kubernetes(
        "ValidatingAdmissionPolicy",
        "{%s, validations: [{expression: %s, message: refused}]}"
            .formatted(WRITES.formatted("'*'"), Json.text(new StringValue(expression))),
        "validationActions: [Deny]");
  }

  private static String exemption(MapValue row) {
    MapValue more = row.at("more") instanceof MapValue given ? given : MapValue.EMPTY;
    return exemption(more.with("kinds", row.at("kinds")), "names: [web]");
  }

  private static String exemption(MapValue spec, String more) {
    MapValue whole =
        MapValue.builder()
            .putAll(Yaml.map("{policies: [p], reason: r, " + more + "}"))
            .putAll(spec)
            .build();
    return "---\n{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: e}, spec: %s}"
        .formatted(Json.text(whole));
  }

  private Engine engine(String set) {
    return engines.computeIfAbsent(
        set,
        text ->
            new Engine(
                "one",
                MapValue.EMPTY,
                Sets.link(text, LinkContext.Purpose.ADMISSION),
                false,
                false));
  }

  /** An expression that fails would deny too, with another message. */
  private static boolean denies(Engine engine, MapValue row) throws InvalidReviewException {
    Decision decision = decide(engine, Phase.VALIDATE, row, new HashSet<>());
    assertThat(decision.message()).matches("|.*denied request: refused");
    return !decision.allowed();
  }

  private static String effect(Engine engine, Phase phase, MapValue row, Set<FactKey> owners)
      throws InvalidReviewException {
    return decide(engine, phase, row, owners).results().stream()
        .map(result -> EnumNames.of(result.effect()))
        .collect(Collectors.joining(" "));
  }

  /** Each fact is fetched when the engine asks for it. */
  private static Decision decide(Engine engine, Phase phase, MapValue row, Set<FactKey> owners)
      throws InvalidReviewException {
    Map<FactKey, Fact> known = new HashMap<>();
    EvaluationInput input =
        new EvaluationInput(phase, request(row), (key, steps) -> known.get(key), Scenario.NOW);
    Outcome outcome;
    while ((outcome = engine.attempt(input, Steps.unlimited(), Steps.unlimited()))
        instanceof Outcome.Needs needs) {
      needs.keys().forEach(key -> known.put(key, facts(row).get(key, Steps.unlimited())));
    }
    known.remove(FactKey.namespace("shop"));
    owners.addAll(known.keySet());
    return (Decision) outcome;
  }

  /** As in the gateway, a miss in the cache leads to the API server. */
  private static Facts facts(MapValue row) {
    Scenario cluster = new Scenario(row);
    Scenario cache = new Scenario(row.with("state", row.at("cache")));
    return (key, steps) ->
        !(key instanceof FactKey.Uncached) && cache.get(key, steps) instanceof Fact.Found found
            ? found
            : cluster.get(key, steps);
  }

  private static AdmissionRequest request(MapValue row) throws InvalidReviewException {
    Value subject =
        Stream.of("audited", "object", "old")
            .map(row::at)
            .filter(each -> !each.isNull())
            .findFirst()
            .orElseThrow();
    ObjectType type = ObjectType.of(subject);
    ApiResource resource =
        new ApiResource(type.group(), "v1", type.kind().toLowerCase(Locale.ROOT) + "s");
    if (row.at("audited") instanceof MapValue stored) {
      return AdmissionRequest.ofStored(
          StoredObjects.withMetadata(stored, "namespace", new StringValue("shop")), resource);
    }
    String user =
        row.at("user")
            .text()
            .replaceFirst("^[a-z-]+-(controller|binder)$", "system:serviceaccount:kube-system:$0");
    return Scenario.request(
        MapValue.builder()
            .put(
                "operation",
                row.at("old").isNull() ? "CREATE" : row.at("object").isNull() ? "DELETE" : "UPDATE")
            .put("kind", type.toValue())
            .put("resource", resource.toValue())
            .put("name", StoredObjects.name(subject))
            .put("userInfo", MapValue.builder().put("username", user).build())
            .put("object", row.at("object"))
            .put("oldObject", row.at("old"))
            .build());
  }
}
