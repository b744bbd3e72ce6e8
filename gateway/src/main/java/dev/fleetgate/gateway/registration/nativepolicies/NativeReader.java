package dev.fleetgate.gateway.registration.nativepolicies;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.NativeCoverage;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.export.NativePlanner;
import dev.fleetgate.policies.export.NativeTarget;
import dev.fleetgate.policies.export.OwnerTerms;
import dev.fleetgate.policies.spi.policy.Policy;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out one cluster's desired objects and registration, off the event loops, and keeps them
 * until their inputs change. For one call at a time.
 */
final class NativeReader {
  /** Each cluster has at most one task here, and only a bounded number is checked at once. */
  private static final Executor PLANNERS = Threads.pool("native-planner", 2);

  private static final Duration SUPPORT_LIFETIME = Duration.ofMinutes(5);

  private record Support(NativeSupport served, Instant readAt) {}

  private record Plan(Engine engine, NativeTarget target, DesiredPolicies desired) {}

  private record Covered(List<Object> inputs, Registration registration) {}

  private final InstantSource clock;
  private @Nullable Support support;
  private @Nullable Plan plan;
  private @Nullable Covered covered;

  NativeReader(InstantSource clock) {
    this.clock = clock;
  }

  Future<NativeComparison> compare(
      NativeInstaller installer,
      CompiledConfig.ClusterPolicies policies,
      Registration wanted,
      InstalledWebhooks found) {
    return support(installer)
        .compose(
            served ->
                installer
                    .read(served, found)
                    .compose(
                        installed ->
                            plan(
                                () ->
                                    new NativeComparison(
                                        desired(policies, wanted, served),
                                        installed,
                                        served,
                                        installer.cluster(),
                                        found.suspended()))))
        // The cluster may have been upgraded, and serve other versions now.
        .onFailure(error -> support = null);
  }

  private Future<NativeSupport> support(NativeInstaller installer) {
    Instant now = clock.instant();
    if (support != null
        && Duration.between(support.readAt, now).abs().compareTo(SUPPORT_LIFETIME) < 0) {
      return Future.succeededFuture(support.served);
    }
    return NativeSupport.read(installer.api()).onSuccess(read -> support = new Support(read, now));
  }

  private DesiredPolicies desired(
      CompiledConfig.ClusterPolicies policies, Registration wanted, NativeSupport served) {
    if (!policies.config().webhook().nativePolicies()) {
      plan = null;
      return DesiredPolicies.NONE;
    }
    Engine engine = policies.engine();
    NativeTarget target =
        wanted.exclusions().nativeTarget(served.minorVersion(), served.mutatingVersion());
    Instant now = clock.instant();
    if (plan == null
        || !plan.engine.equals(engine)
        || !plan.target.equals(target)
        || plan.desired.hasExpired(now)) {
      DesiredPolicies desired =
          DesiredPolicies.of(NativePlanner.plan(engine, target, now), engine.cluster());
      plan = new Plan(engine, target, desired);
    }
    return plan.desired;
  }

  /** The registration in which the requests of the policies with these digests fail open. */
  Future<Registration> registration(
      Registration wanted, Engine engine, DesiredPolicies desired, Set<String> digests) {
    List<Object> inputs = List.of(wanted, engine, digests);
    if (covered != null && covered.inputs.equals(inputs)) {
      return Future.succeededFuture(covered.registration);
    }
    return plan(
        () -> {
          Set<ScopedPolicy<Policy>> enforced = Collections.newSetFromMap(new IdentityHashMap<>());
          List<OwnerTerms> owners = new ArrayList<>();
          for (DesiredPolicies.Entry entry : desired.entries()) {
            if (digests.contains(entry.digest())) {
              enforced.add(entry.source());
              owners.add(entry.owners());
            }
          }
          Registration registration =
              wanted.withNative(
                  new NativeCoverage(
                      digests,
                      engine.policies().only(each -> !enforced.contains(each)),
                      OwnerTerms.undecided(owners)));
          covered = new Covered(inputs, registration);
          return registration;
        });
  }

  private static <T> Future<T> plan(Supplier<T> work) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(work, PLANNERS);
    return Future.fromCompletionStage(result);
  }
}
