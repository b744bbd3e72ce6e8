package dev.fleetgate.gateway.image.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The provider as a gateway has it, for any number of clusters that hold nothing but Secrets. */
final class VerifyingFleet implements AutoCloseable {
  /** By the cluster's name and the Secret's, with a slash between them. */
  final Map<String, Lookup<Value>> secrets = new ConcurrentHashMap<>();

  private final Vertx vertx = Vertx.vertx();
  private final VerificationProviders factory = new VerificationProviders(Duration.ofMillis(100));
  private final ProviderContext context;

  /** The YAML is the value of the configuration's {@code sigstore}. */
  VerifyingFleet(Path folder, String sigstore) {
    context = new ProviderContext(vertx, settings(folder, sigstore), FactMetrics.NONE);
  }

  static ServerSettings settings(Path folder, String sigstore) {
    byte[] text = ("version: 1\nclusters: []\nsigstore: " + sigstore).getBytes(UTF_8);
    Path file = folder.resolve("fleetgate.yaml");
    return ServerSettings.readDespiteErrors(file, new SourceFile("fleetgate.yaml", text))
        .orElseThrow();
  }

  /** For an image whose registry a fleet's policy names. */
  static ImageVerification key(String image, Verifier.Builder verifier) {
    ImageReference reference = ImageReference.parse(image).orElseThrow();
    return new ImageVerification(
        reference,
        new RegistryAccess(List.of(), Set.of(reference.registry()), List.of(), false),
        verifier.build());
  }

  FactProvider<ImageVerification> provider(String cluster) {
    FactRouter own =
        FactRouter.EMPTY.with(
            FactKey.Named.class,
            (key, arrival) ->
                Future.succeededFuture(
                    secrets.getOrDefault(cluster + "/" + key.name(), new Lookup.Absent<>())));
    return factory.forCluster(cluster, own, context);
  }

  /** Asks as an admission does: first the cache, and then the registry. */
  Fact ask(String cluster, ImageVerification key) {
    FactProvider<ImageVerification> provider = provider(cluster);
    Fact cached = provider.cached(key, Steps.unlimited());
    return cached != null
        ? cached
        : FactRouter.fact(provider.fetch(key, System.nanoTime()).await());
  }

  /** "verified", the reason why not, or "unavailable: " and a cause. */
  String verdict(String cluster, ImageVerification key) {
    Fact fact = ask(cluster, key);
    if (fact instanceof Fact.Unavailable unavailable) {
      return "unavailable: " + unavailable.cause();
    }
    Verification answer = Verification.of(((Fact.Found) fact).value());
    return answer.isVerified() ? "verified" : answer.reason();
  }

  String verdict(String image, Verifier.Builder verifier) {
    return verdict("prod", key(image, verifier));
  }

  @Override
  public void close() {
    context.close();
    vertx.close().await();
  }
}
