package dev.fleetgate.gateway.image.sigstore;

import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.gateway.image.oci.Registries;
import dev.fleetgate.gateway.image.oci.RegistryQuery;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoots;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.registry.Lookup;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Function;

/** Verifies images' signatures and attestations, once for the whole fleet. */
public final class VerificationProviders implements FactProviderFactory<ImageVerification> {
  private static final int WAITING_JOBS = 256;

  private final Duration renewStatementsAfter;

  public VerificationProviders() {
    this(Duration.ofSeconds(30));
  }

  VerificationProviders(Duration renewStatementsAfter) {
    this.renewStatementsAfter = renewStatementsAfter;
  }

  private record Shared(WorkerPool workers, TrustedRoots roots) {
    static Shared of(ProviderContext context) {
      int threads = Math.max(2, Math.min(4, Runtime.getRuntime().availableProcessors() / 2));
      return new Shared(
          context.newWorkers("signatures", threads, threads / 2),
          new TrustedRoots(context, InstantSource.system()));
    }
  }

  @Override
  public Class<ImageVerification> keyType() {
    return ImageVerification.class;
  }

  @Override
  public Duration timeout() {
    return Registries.TIMEOUT;
  }

  @Override
  public FactProvider<ImageVerification> forCluster(
      String cluster, FactRouter clusterFacts, ProviderContext context) {
    Shared shared = context.shared(Shared.class, Shared::of);
    WorkerPool.Lane lane = shared.workers.lane(WAITING_JOBS);
    Function<Duration, FactProvider<ResolvedVerification>> noOlderThan =
        age ->
            Registries.of(context)
                .provider(cluster, clusterFacts, new VerificationQuery(context.vertx(), lane, age));
    return new VerificationProvider(
        clusterFacts,
        shared.roots,
        noOlderThan.apply(RegistryQuery.ANY_AGE),
        noOlderThan.apply(renewStatementsAfter));
  }

  @Override
  public Lookup<Value> inTest(ImageVerification key, List<MapValue> inventory) {
    return StatedImages.verification(key, inventory);
  }
}
