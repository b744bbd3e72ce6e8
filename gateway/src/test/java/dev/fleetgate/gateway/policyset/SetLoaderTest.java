package dev.fleetgate.gateway.policyset;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SetLoaderTest {
  @TempDir private Path folder;
  private @Nullable CompiledConfig inForce;

  @Test
  void aTenantWhoseReadHangsHoldsUpNoOtherSet() {
    Workspace workspace = new Workspace(folder);
    List.of("slow", "quick", "fleet")
        .forEach(set -> workspace.write(set + "/a.yaml", Workspace.denyAll(set)));
    Path file =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            clusters: [{name: one, snapshot: one.yaml, auth: none}]
            policySets:
            - {name: slow, path: slow, namespaces: [slow]}
            - {name: quick, path: quick, namespaces: [quick]}
            - {name: fleet, path: fleet}
            """);
    ConfigVersion config =
        requireNonNull(ConfigVersion.parse(file, Disk.read(file, new Problems()), new Problems()));
    CompletableFuture<Void> released = new CompletableFuture<>();
    try (SetLoader loader =
        new SetLoader(
            spec ->
                new Held(
                    new FolderSource(spec),
                    spec.written().equals("slow")
                        ? released
                        : CompletableFuture.completedFuture(null)),
            task -> task)) {
      Callable<Set<String>> loaded =
          () -> {
            loader.poll(List.of(config.config()), Duration.ofMillis(10));
            ResolvedConfig resolution = loader.resolve(config, set -> null, linker -> List.of());
            return requireNonNull(resolution.compiled()).sources().policySets().keySet();
          };
      await().until(loaded, Set.of("quick", "fleet")::equals);
      released.complete(null);
      await().until(loaded, Set.of("slow", "quick", "fleet")::equals);
    } finally {
      released.complete(null);
    }
  }

  @Test
  void aTenantWhoseLinkingHangsHoldsUpNoSwitchToWarnAndKeepsItsPolicies() {
    Workspace workspace = new Workspace(folder);
    workspace.write("fleet/a.yaml", policy("base"));
    workspace.write("team/a.yaml", policy("old"));
    AtomicReference<CompletableFuture<Void>> released =
        new AtomicReference<>(CompletableFuture.completedFuture(null));
    AtomicInteger started = new AtomicInteger();
    UnaryOperator<Runnable> held =
        task ->
            () -> {
              started.incrementAndGet();
              released.get().join();
              task.run();
            };
    try (SetLoader loader = new SetLoader(FolderSource::new, held)) {
      expect(loader, "enforce", "ENFORCE base/base", "ENFORCE old/old");
      CompiledConfig first = requireNonNull(inForce);
      released.set(new CompletableFuture<>());
      started.set(0);

      for (String name : List.of("newer", "newest")) {
        workspace.write("team/a.yaml", policy(name));
        await().until(() -> loader.poll(List.of(first.config()), Duration.ofSeconds(1)));
        expect(loader, "warn", "WARN base/base", "ENFORCE old/old", "is still being linked");
      }
      assertThat(started).hasValueLessThanOrEqualTo(2);
      CompiledConfig provisional = requireNonNull(inForce);
      assertThat(provisional.isSameAs(provisional)).isFalse();

      released.get().complete(null);
      await().until(() -> loader.poll(List.of(first.config()), Duration.ofSeconds(1)));
      expect(loader, "warn", "WARN base/base", "ENFORCE newest/newest");
    } finally {
      released.get().complete(null);
    }
  }

  @Test
  void aTenantWhoseLinkingHangsHoldsUpNoClusterOnAnOlderRevision() {
    Workspace workspace = new Workspace(folder);
    workspace.write("fleet/a.yaml", policy("older"));
    workspace.write("team/a.yaml", policy("own"));
    AtomicReference<CompletableFuture<Void>> released =
        new AtomicReference<>(CompletableFuture.completedFuture(null));
    UnaryOperator<Runnable> held = task -> () -> released.get().thenRun(task).join();
    try (SetLoader loader = new SetLoader(FolderSource::new, held)) {
      expect(loader, "enforce", "ENFORCE older/older", "ENFORCE own/own");
      Map<String, SetVersion> older = Map.of("fleet", inForce.linker().versionOf("fleet"));
      workspace.write("fleet/a.yaml", policy("newer"));
      expect(loader, "enforce", "ENFORCE newer/newer", "ENFORCE own/own");
      ClusterLinker staged = inForce.linker().withVersions(older);
      assertThat(policiesOf(staged)).containsExactly("ENFORCE older/older", "ENFORCE own/own");

      released.set(new CompletableFuture<>());
      expect(loader, "warn", "WARN newer/newer", "ENFORCE own/own");
      ClusterLinker late = inForce.linker().withVersions(older);
      assertThat(policiesOf(late)).containsExactly("WARN older/older", "ENFORCE own/own");
      assertThat(late.isProvisional()).as("a reload asks for the link again").isTrue();
      Reference.reachabilityFence(staged);
    } finally {
      released.get().complete(null);
    }
  }

  private Stream<String> policiesOf(ClusterLinker linker) {
    return linker
        .clusterPolicies(inForce.clusters().get(0).config())
        .engine()
        .policies()
        .all()
        .stream()
        .map(each -> each.scope().mode() + " " + each.policy().name());
  }

  private static String policy(String name) {
    return Workspace.policy(name, "Deny", "validations: [{expression: 'true'}]");
  }

  /** Reloads with the fleet's set in this mode, until these are the policies and the errors. */
  private void expect(SetLoader loader, String mode, String... expected) {
    Path file =
        new Workspace(folder)
            .write(
                "fleetgate.yaml",
                """
                version: 1
                clusters: [{name: one, snapshot: one.yaml, auth: none}]
                policySets: [{name: fleet, path: fleet, mode: %s}, {name: team, path: team, namespaces: [shop]}]
                """
                    .formatted(mode));
    ConfigVersion config =
        requireNonNull(ConfigVersion.parse(file, Disk.read(file, new Problems()), new Problems()));
    await()
        .untilAsserted(
            () -> {
              loader.poll(List.of(config.config()), Duration.ofSeconds(1));
              ResolvedConfig resolved =
                  loader.resolve(
                      config,
                      set -> inForce == null ? null : inForce.linker().versionOf(set.name()),
                      linker -> List.of());
              inForce = requireNonNull(resolved.compiled());
              assertThat(
                      Stream.concat(
                          inForce.clusters().get(0).engine().policies().all().stream()
                              .map(each -> each.scope().mode() + " " + each.policy().name()),
                          resolved.allErrors().stream().map(Problem::message)))
                  .containsExactly(expected);
            });
  }

  private record Held(PolicySource source, CompletableFuture<Void> until) implements PolicySource {
    @Override
    public Optional<Bundle> poll(Problems problems) {
      until.join();
      return source.poll(problems);
    }

    @Override
    public boolean isChanging() {
      return source.isChanging();
    }
  }
}
