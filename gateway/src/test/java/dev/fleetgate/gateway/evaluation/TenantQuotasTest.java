package dev.fleetgate.gateway.evaluation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.PreemptivePool;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Attempt;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyGroup;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A cluster under {@code failurePolicy: Ignore} with one worker, and tenants that run out. */
@ExtendWith(VertxExtension.class)
class TenantQuotasTest {
  private static final Duration AMPLE = Duration.ofSeconds(28);
  private static final Value NAMESPACE = Json.parse("{\"metadata\": {\"name\": \"any\"}}");
  private static final Value ALLOWED = Json.parse("{\"status\": {\"allowed\": true}}");

  private final CountDownLatch release = new CountDownLatch(1);
  private final WorkerPool workers = new WorkerPool("fleet", 1);
  private final WorkerPool.Lane lane = workers.lane(256);
  private final PreemptivePool setWorkers = new PreemptivePool("sets", 2);
  private final SetQuotas quotas = new SetQuotas(setWorkers, new AtomicLong(Long.MAX_VALUE));
  private final SetQuotas.Quota ofTeamA = quotas.of("team-a");
  private final Promise<Lookup<Value>> slowAnswer = Promise.promise();
  private final AtomicInteger slowLookups = new AtomicInteger();
  private final ClusterState state = new ClusterState(cluster());
  private final List<Linker.ScopedSet> sets = new ArrayList<>();
  private Context context;

  @BeforeEach
  void start(Vertx vertx) {
    context = vertx.getOrCreateContext();
  }

  @AfterEach
  void stop() {
    release.countDown();
    workers.close();
    setWorkers.close();
  }

  @ParameterizedTest
  @EnumSource(Mode.class)
  void aStuckTenantHoldsUpNeitherTheFleetNorAnotherTenant(Mode mode) throws Exception {
    fleet(heavy("fleet", "Deny") + "---\n" + heavy("advice", "Warn"));
    tenant("team-a", "a", mode, heavy("of-a", "Deny"));
    tenant("team-b", "b", Mode.ENFORCE, heavy("of-b", "Deny"));
    blockWorkerOfTeamA();
    Engine engine = engine();
    List<Future<Decision>> ofA =
        IntStream.range(0, 5).mapToObj(i -> ask(engine, Phase.VALIDATE, "a", AMPLE)).toList();

    Decision ofB = answer(ask(engine, Phase.VALIDATE, "b", AMPLE));
    assertThat(effects(ofB)).containsExactlyInAnyOrder("fleet DENY", "advice WARN", "of-b DENY");
    assertThat(ofA).noneMatch(Future::isComplete);
    release.countDown();
    assertThat(effects(answer(ofA.get(4)))).hasSize(3).noneMatch(e -> e.contains("UNDETERMINED"));
  }

  @Test
  void aTenantThatHasNoRoomLosesOnlyItsOwnCostlyPolicies() throws Exception {
    fleet(heavy("fleet", "Deny") + "---\n" + heavy("advice", "Warn"));
    tenant(
        "team-a", "a", Mode.ENFORCE, heavy("costly", "Deny") + "---\n" + Workspace.denyAll("no"));
    tenant("overlapping", "a", Mode.ENFORCE, heavy("other", "Deny"));
    assertThat(ofTeamA.tryEnter(Long.MAX_VALUE)).isTrue();

    Decision decision = answer(ask(engine(), Phase.VALIDATE, "a", AMPLE));
    assertThat(effects(decision))
        .containsExactlyInAnyOrder(
            "fleet DENY", "advice WARN", "costly UNDETERMINED", "deny DENY", "other DENY");
    assertThat(decision.warnings())
        .anyMatch(line -> line.endsWith("policy set \"team-a\" has too many requests waiting"));
  }

  @Test
  void aTenantWithABacklogGetsATenthOfItsStepsOnTheEventLoop() throws Exception {
    fleet(heavy("fleet", "Deny"));
    tenant("team-a", "a", Mode.ENFORCE, heavy("of-a", "Deny"));
    PolicyGroup group = withFewSteps(engine(), "a").open().get(1).group();
    LongSupplier first = () -> PassStepBudget.onEventLoop(quotas, Set.of()).next(group).left();
    LongSupplier last = () -> PassStepBudget.lastOf(quotas, Set.of(), group, "").next(group).left();
    assertThat(List.of(first.getAsLong(), last.getAsLong())).containsExactly(40_000L, 20_000L);

    IntStream.range(0, SetQuotas.BACKLOG).forEach(unused -> ofTeamA.tryEnter(1));
    assertThat(List.of(first.getAsLong(), last.getAsLong())).containsExactly(4_000L, 2_000L);

    ofTeamA.leave(1);
    assertThat(first.getAsLong()).isEqualTo(40_000);
  }

  @Test
  void theFleetsMutatorRunsAfterATenantsThatNeverFinishes() throws Exception {
    fleet(heavyMutator("fleet"));
    tenant("team-a", "a", Mode.ENFORCE, heavyMutator("costly"));
    Engine engine = engine();
    assertThat(effects(answer(ask(engine, Phase.MUTATE, "a", AMPLE))))
        .containsExactly("costly MUTATE", "fleet MUTATE");

    blockWorkerOfTeamA();
    Decision decision = answer(ask(engine, Phase.MUTATE, "a", Duration.ofSeconds(5)));
    assertThat(effects(decision)).containsExactly("costly UNDETERMINED", "fleet MUTATE");
    assertThat(decision.change().object().keys()).containsExactly("items", "fleet");
  }

  @Test
  void aTenantsLookupsLeaveSlotsForTheFleetAndOtherTenants() throws Exception {
    fleet(asking("fleet", "'quick'"));
    tenant("team-a", "a", Mode.ENFORCE, asking("of-a", "'slow' + request.name"));
    tenant("team-b", "b", Mode.ENFORCE, asking("of-b", "'other'"));
    Engine engine = engine();
    List<Future<Decision>> ofA =
        IntStream.range(0, 40).mapToObj(i -> ask(engine, Phase.VALIDATE, "a", AMPLE)).toList();
    await().until(() -> slowLookups.get() > 0);

    assertThat(effects(answer(ask(engine, Phase.VALIDATE, "b", AMPLE))))
        .containsExactly("fleet DENY", "of-b DENY");
    assertThat(slowLookups).hasValue(LookupLimiter.RUNNING_IN_A_LANE);
    slowAnswer.complete(new Lookup.Found<>(ALLOWED));
    for (Future<Decision> each : ofA) {
      assertThat(effects(answer(each))).containsExactly("fleet DENY", "of-a DENY");
    }
  }

  @Test
  void aTenantPaysForItsExemptionsFromTheFleetsPolicies() throws Exception {
    fleet(Workspace.denyAll("no"));
    tenant(
        "team-a",
        "a",
        Mode.ENFORCE,
        IntStream.range(0, 200)
            .mapToObj(i -> exemption("e" + i, i == 199 ? "developer" : "nobody"))
            .collect(Collectors.joining("\n---\n")));
    Engine engine = engine();

    assertThat(withFewSteps(engine, "b").open()).isEmpty();
    assertThat(withFewSteps(engine, "a").open())
        .map(open -> open.group().set())
        .containsExactly("team-a");
    assertThat(effects(engine.conclude(question("a"), 200, "late"))).containsExactly("deny DENY");
    assertThat(effects(answer(ask(engine, Phase.VALIDATE, "a", AMPLE))))
        .containsExactly("deny EXEMPTED");
  }

  private static String exemption(String name, String user) {
    return "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: %s}, spec: {policies: [deny], users: [%s], reason: test}}"
        .formatted(name, user);
  }

  private static Attempt withFewSteps(Engine engine, String namespace) throws Exception {
    return engine.attempt(question(namespace), group -> Steps.atMost(100));
  }

  private static EvaluationInput question(String namespace) throws Exception {
    return new EvaluationInput(
        Phase.VALIDATE,
        request(namespace),
        (key, steps) -> new Fact.Found(NAMESPACE),
        Instant.now());
  }

  /** Objects to every request, and is too costly for an event loop. */
  private static String heavy(String name, String action) {
    return Workspace.policy(
        name, action, "validations: [{expression: 'object.items.exists(i, i < 0)'}]");
  }

  private static String asking(String name, String verb) {
    String check = "authorizer.group('').resource('pods').namespace(request.namespace)";
    return Workspace.policy(
        name,
        "Deny",
        "validations: [{expression: \"!%s.check(%s).allowed()\"}]".formatted(check, verb));
  }

  private static String heavyMutator(String name) {
    return """
        apiVersion: admissionregistration.k8s.io/v1beta1
        kind: MutatingAdmissionPolicy
        metadata: {name: %1$s}
        spec:
          reinvocationPolicy: Never
          matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          mutations:
            - patchType: JSONPatch
              jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/%1$s', value: object.items.all(i, i > 0)}]"}
        ---
        apiVersion: admissionregistration.k8s.io/v1beta1
        kind: MutatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s}
        """
        .formatted(name);
  }

  private void fleet(String policies) {
    add(PolicySetScope.everywhere("fleet"), policies);
  }

  private void tenant(String name, String namespace, Mode mode, String policies) {
    add(
        new PolicySetScope(
            name, mode, List.of(NameGlob.parse(namespace)), Set.of(), Set.of("fleet"), false),
        policies);
  }

  private void add(PolicySetScope scope, String policies) {
    Problems problems = new Problems();
    SourceFile file = new SourceFile("p.yaml", ("---\n" + policies).getBytes(UTF_8));
    PolicySet set = PolicySet.compile(Location.of(scope.set()), List.of(file), problems);
    assertThat(problems.errors()).isEmpty();
    sets.add(new Linker.ScopedSet(set, scope));
  }

  private Engine engine() {
    Linker linker = new Linker(LinkContext.Purpose.ADMISSION, new Problems());
    return new Engine("one", MapValue.EMPTY, linker.link(sets), true, false);
  }

  private void blockWorkerOfTeamA() {
    ofTeamA
        .workers()
        .submit(
            context,
            1,
            mayGoOn -> Uninterruptibles.awaitUninterruptibly(release, 60, TimeUnit.SECONDS));
  }

  private static AdmissionRequest request(String namespace) throws Exception {
    MapValue request = Reviews.withItems(30_000).with("namespace", new StringValue(namespace));
    request = request.with("name", request.at("uid"));
    return AdmissionReview.parse(Reviews.review(request).getBytes(UTF_8)).request();
  }

  private Future<Decision> ask(Engine engine, Phase phase, String namespace, Duration time) {
    Evaluator evaluator =
        new Evaluator(engine, state.facts(), lane, quotas, Evaluator.LookupListener.NONE);
    Promise<Decision> decision = Promise.promise();
    context.runOnContext(
        unused -> {
          try {
            evaluator
                .decide(context, phase, request(namespace), Deadline.in(time))
                .map(EvaluatedRequest::decision)
                .onComplete(decision);
          } catch (Exception error) {
            decision.fail(error);
          }
        });
    return decision.future();
  }

  private static Decision answer(Future<Decision> decision) throws Exception {
    return decision.await(40, TimeUnit.SECONDS);
  }

  private static List<String> effects(Decision decision) {
    return decision.results().stream().map(TenantQuotasTest::word).toList();
  }

  private static String word(PolicyResult result) {
    return result.source().policy().name().replaceAll("/.*", "") + " " + result.effect();
  }

  /** Has every namespace, and allows every access: at once, unless the verb is a slow one. */
  @SuppressWarnings("unchecked")
  private Cluster<Value> cluster() {
    return (Cluster<Value>)
        Proxy.newProxyInstance(
            Cluster.class.getClassLoader(),
            new Class<?>[] {Cluster.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "cachedObject" -> NAMESPACE;
                  case "reviewAccess" -> reviewAccess(new String((byte[]) arguments[1], UTF_8));
                  default -> throw new UnsupportedOperationException(method.getName());
                });
  }

  private Future<Lookup<Value>> reviewAccess(String review) {
    if (!review.contains("slow")) {
      return Future.succeededFuture(new Lookup.Found<>(ALLOWED));
    }
    slowLookups.incrementAndGet();
    return slowAnswer.future();
  }
}
