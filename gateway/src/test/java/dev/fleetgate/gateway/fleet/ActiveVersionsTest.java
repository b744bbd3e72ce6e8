package dev.fleetgate.gateway.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.decisions.trial.TrialRunner;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.RevisionStore;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StoredState;
import dev.fleetgate.gateway.security.auth.AgentTokenOwners;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.WatchScope;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reloads in clusters whose lists end only when the test says so. */
class ActiveVersionsTest {
  private static final String A = "{name: a, path: a}";
  private static final String B = "{name: b, path: b}";
  private static final String TEAM = "{name: team, path: team, namespaces: [shop]}";

  private static final class SlowCluster {
    private final Set<WatchScope> synced = new HashSet<>();
    private Set<WatchScope> watched = Set.of();
    private final StateSource source = (connector, pin, stateDir) -> new ClusterState(proxy());

    @SuppressWarnings("unchecked")
    private Cluster<Value> proxy() {
      Value shop =
          MapValue.builder()
              .put("metadata", MapValue.builder().put("name", "shop").build())
              .build();
      return (Cluster<Value>)
          Proxy.newProxyInstance(
              Cluster.class.getClassLoader(),
              new Class<?>[] {Cluster.class},
              (proxy, method, arguments) ->
                  switch (method.getName()) {
                    case "watch" -> {
                      watched = (Set<WatchScope>) arguments[0];
                      synced.retainAll(watched);
                      yield null;
                    }
                    case "isListing" ->
                        synced.stream().noneMatch(each -> each.covers((WatchScope) arguments[0]));
                    case "cachedObjects" -> List.of(shop);
                    case "identityMismatch" -> Optional.empty();
                    default -> null;
                  });
    }

    void sync() {
      synced.addAll(watched);
    }

    List<String> kinds() {
      return watched.stream().map(scope -> scope.kind().kind()).toList();
    }
  }

  private final SlowCluster one = new SlowCluster();
  private final SlowCluster two = new SlowCluster();
  private final Vertx vertx = Vertx.vertx();
  private final Map<String, ClusterFiles> files = new HashMap<>();
  @TempDir private Path folder;
  private Workspace workspace;
  private Path config;
  private SharedResources shared;
  private ConfigReloader reloader;
  private ClusterContextManager manager;
  private Map<String, ClusterContext> contexts;
  private long now;

  @BeforeEach
  void start() throws CannotRunException {
    workspace = new Workspace(folder);
    workspace.write("cluster.yaml", Workspace.shop("gold"));
    write("a", "a1", "Pod", "x");
    write("b", "b1", "Service", "x");
    write("team", "t1", "ConfigMap", "x");
    configure(A, B, TEAM);
    StartupState first = StartupState.read(config);
    shared = new SharedResources(vertx, new Metrics(), first, new TrialRunner());
    reloader = first.reloader();
    manager = new ClusterContextManager(shared, folder.resolve("kept"), () -> now);
    Map.of("one", one, "two", two)
        .forEach(
            (name, cluster) -> {
              ClusterFiles read = first.clusters().get(name);
              WatchedFiles<StateSource> source =
                  WatchedFiles.read((watch, problems) -> cluster.source);
              files.put(
                  name,
                  new ClusterFiles(read.config(), read.caller(), read.detector(), source, null));
            });
    update();
    one.sync();
    two.sync();
  }

  @AfterEach
  void stop() {
    reloader.close();
    shared.close();
    vertx.close();
  }

  private static String template(String set, String kind, String field) {
    return """
        apiVersion: templates.gatekeeper.sh/v1
        kind: ConstraintTemplate
        metadata: {name: of%s}
        spec:
          crd: {spec: {names: {kind: Of%1$s}}}
          targets:
            - target: admission.k8s.gatekeeper.sh
              rego: |
                package p
                violation[{"msg": "no"}] { data.inventory.namespace[_]["v1"].%s[_].spec.%s == 1 }
        ---
        apiVersion: syncset.gatekeeper.sh/v1alpha1
        kind: SyncSet
        metadata: {name: of%1$s}
        spec: {gvks: [{version: v1, kind: %2$s}]}
        ---
        """
        .formatted(set, kind, field);
  }

  private static String constraint(String set, String name) {
    return "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Of%s, metadata: {name: %s}}"
        .formatted(set, name);
  }

  private void write(String set, String constraint, String kind, String field) {
    workspace.write(set + "/p.yaml", template(set, kind, field) + constraint(set, constraint));
  }

  private void configure(String... sets) {
    config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: 0, url: "https://gate.example.com"}
            clusters:
              - {name: one, snapshot: cluster.yaml, auth: none}
              - {name: two, snapshot: cluster.yaml, auth: none}
            policySets: [%s]
            """
                .formatted(String.join(", ", sets)));
  }

  private void reload() {
    for (int i = 0; i < 5; i++) {
      reloader.poll(files, linker -> List.of());
    }
    assertThat(reloader.configErrors()).isEmpty();
    assertThat(reloader.statusOf(reloader.compiled()))
        .allMatch(set -> set.errors().isEmpty() || set.name().equals("lab"));
    update();
  }

  private void update() {
    contexts =
        manager.update(
            reloader.compiled(),
            reloader.compiled().clusters().stream()
                .map(each -> new StagedConfig.Placed(reloader.compiled(), each))
                .toList(),
            files,
            new AgentTokenOwners());
  }

  private void advance() {
    assertThat(manager.canAdvance()).isTrue();
    update();
    assertThat(manager.canAdvance()).isFalse();
  }

  /** The names of its constraints, each with its mode unless it is enforced. */
  private List<String> active(String cluster) {
    return contexts.get(cluster).policies().engine().policies().all().stream()
        .map(
            each ->
                each.policy().name().replaceAll(".*/", "")
                    + " "
                    + EnumNames.of(each.scope().mode()))
        .map(text -> text.replace(" enforce", ""))
        .sorted()
        .toList();
  }

  @Test
  void eachClusterKeepsTheEarlierVersionAndItsCacheUntilItsOwnListEnds() {
    String before = reloader.compiled().digest();
    write("a", "a2", "Pod", "wider");
    reload();
    assertThat(active("one")).containsExactly("a1", "b1", "t1");
    assertThat(one.kinds()).containsExactlyInAnyOrder("Pod", "Pod", "Service", "ConfigMap");
    assertThat(manager.canAdvance()).isFalse();

    two.sync();
    advance();
    assertThat(active("two")).containsExactly("a2", "b1", "t1");
    assertThat(two.kinds()).containsExactlyInAnyOrder("Pod", "Service", "ConfigMap");
    assertThat(contexts.get("two").compiled()).isSameAs(reloader.compiled());
    assertThat(contexts.get("one").compiled().digest()).isEqualTo(before);
    assertThat(contexts.get("one").pendingSets()).containsExactly("a");
  }

  @Test
  void otherSetsChangeWhileOneWaits() {
    write("a", "a2", "Endpoints", "x");
    write("b", "b2", "Service", "x");
    write("team", "t2", "ConfigMap", "x");
    reload();
    assertThat(active("one")).containsExactly("a1", "b2", "t2");
    assertThat(one.kinds()).contains("Pod", "Endpoints");
  }

  @Test
  void aTenantWaitsAlone() {
    write("a", "a2", "Pod", "x");
    write("team", "t2", "ConfigMap", "wider");
    reload();
    assertThat(active("one")).containsExactly("a2", "b1", "t1");
    one.sync();
    advance();
    assertThat(active("one")).containsExactly("a2", "b1", "t2");
  }

  @Test
  void aSwitchToWarnDoesNotWait() {
    write("a", "a2", "Pod", "wider");
    reload();
    configure("{name: a, path: a, mode: warn}", B, TEAM);
    reload();
    assertThat(active("one")).containsExactly("a2 warn", "b1", "t1");
  }

  @Test
  void aChangeThatMayNotWaitHoldsUpNoOther() {
    write("c", "c1", "Endpoints", "x");
    write("b", "b2", "Service", "x");
    configure("{name: c, path: c}", B, TEAM);
    reload();
    assertThat(active("one")).containsExactly("b2", "c1", "t1");
  }

  @Test
  void aNewTenantThatIsBrokenIsUnavailableWhileAnotherSetWaits() {
    write("a", "a2", "Pod", "wider");
    workspace.write("lab/p.yaml", "kind: [");
    configure(A, B, TEAM, "{name: lab, path: lab, namespaces: [lab]}");
    reload();
    assertThat(contexts.get("one").pendingSets()).containsExactly("a");
    assertThat(contexts.get("one").policies().unavailableSets()).containsOnlyKeys("lab");
  }

  @Test
  void furtherEditsNeitherExtendTheWaitNorPileUpCaches() {
    write("a", "a2", "Pod", "wider");
    reload();
    now += ActiveVersions.MAX_WAIT.toNanos() - 1;
    write("a", "a3", "Pod", "widerStill");
    reload();
    assertThat(active("one")).contains("a1");
    assertThat(one.kinds()).filteredOn("Pod"::equals).hasSize(2);
    now++;
    advance();
    assertThat(active("one")).contains("a3");
  }

  @Test
  void aTemplateWaitsForTheConstraintsOfAnotherFleetSet() {
    workspace.write("a/p.yaml", template("a", "Pod", "x"));
    workspace.write("b/more.yaml", constraint("a", "b2"));
    reload();
    workspace.write("a/p.yaml", template("a", "Pod", "wider"));
    reload();
    assertThat(contexts.get("one").pendingSets()).containsExactly("a");
  }

  @Test
  void aTenantThatNeedsThePendingTemplateWaitsWithIt() {
    workspace.write("a/more.yaml", template("c", "Endpoints", "x") + constraint("c", "a2"));
    workspace.write("a/plain.yaml", template("d", "Pod", "x"));
    workspace.write("team/more.yaml", constraint("d", "t2"));
    reload();
    assertThat(active("one")).containsExactly("a1", "b1", "t1");
    one.sync();
    advance();
    assertThat(active("one")).containsExactly("a1", "a2", "b1", "t1", "t2");
  }

  @Test
  void aNewSetIsLeftOutOfTheClusterAndOfWhatItsRecordsAreExplainedWith() throws IOException {
    write("c", "c1", "Endpoints", "x");
    configure(A, B, "{name: c, path: c}", TEAM);
    reload();
    assertThat(active("one")).containsExactly("a1", "b1", "t1");

    CompiledConfig deciding = contexts.get("one").compiled();
    List<String> sets = deciding.linker().setsOf(MapValue.EMPTY);
    RevisionStore store = new RevisionStore(folder.resolve("revisions"));
    for (RevisionStore.Item item : store.itemsOf(deciding.sources(), sets)) {
      item.write();
    }
    Value record =
        MapValue.builder()
            .put("configDigest", deciding.sources().configDigest())
            .put("policySets", deciding.sources().describe(sets))
            .build();
    ClusterLinker stored =
        StoredState.in(store, record, config).link(reloader.compiled(), "shop", new Problems());
    assertThat(stored.setsOf(MapValue.EMPTY)).containsExactly("a", "b", "team");

    one.sync();
    advance();
    assertThat(active("one")).contains("c1");
  }

  @Test
  void aSetThatReplacesAnotherLeavesNoGap() {
    write("c", "c1", "Endpoints", "x");
    configure(A, "{name: c, path: c}", TEAM);
    reload();
    assertThat(active("one")).containsExactly("a1", "c1", "t1");
  }
}
