package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.gateway.config.RegistryHost;
import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.OutboundQueue;
import dev.fleetgate.gateway.facts.SharedLookups;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.RegistryMetrics.Source;
import dev.fleetgate.gateway.image.login.PullSecrets;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One cluster's way to the shared lookups. It decides who may share an answer, and who pays. */
record RegistryProvider<K extends ImageKey>(
    Registries registries, String cluster, FactRouter clusterFacts, RegistryQuery<K> query)
    implements FactProvider<K> {
  /** Together, ten lookups a second at each registry, for all audits of the gateway. */
  private static final int BACKGROUND_WIDTH = 2;

  private static final Duration BACKGROUND_PACE = Duration.ofMillis(200);

  /** An account or an owner that is no one cluster's. */
  private enum Common {
    ANONYMOUS,
    GATEWAY,
    BACKGROUND
  }

  /**
   * Equal for the lookups that may share an answer.
   *
   * @param listed the configuration's entries for its registries
   */
  private record CacheKey(
      Class<?> kind,
      ImageReference image,
      Object identity,
      Object account,
      List<RegistryHost> listed,
      boolean named,
      boolean insecure) {}

  @Override
  public @Nullable Fact cached(K key, Steps steps) {
    RegistrySettings settings = registries.settings();
    PullSecrets secrets = PullSecrets.cached(key.access().secrets(), clusterFacts, steps);
    if (secrets == null) {
      return null;
    }
    Lookup<Value> kept =
        registries
            .lookups()
            .cached(
                cacheKey(key, settings, accountOf(key, usable(secrets, key, settings), settings)),
                System.nanoTime() - query.maxAge(key, settings, false).toNanos());
    if (kept == null) {
      return null;
    }
    registries.count(Source.CACHE);
    return FactRouter.fact(kept);
  }

  @Override
  public Future<Lookup<Value>> fetch(K key, long arrival) {
    return lookUp(key, arrival, false);
  }

  @Override
  public Future<Lookup<Value>> fetchInBackground(K key, long arrival) {
    return lookUp(key, arrival, true);
  }

  @Override
  public Object failureGroup(K key) {
    return key.registries();
  }

  private Future<Lookup<Value>> lookUp(K key, long arrival, boolean background) {
    return PullSecrets.fetch(key.access().secrets(), clusterFacts, arrival)
        .map(secrets -> question(key, secrets, arrival, background))
        .compose(asked -> background ? inBackground(key, asked) : registries.lookups().fetch(asked))
        .otherwise(error -> Registries.unavailable(error, key))
        .andThen(
            done ->
                registries.count(
                    done.result() instanceof Lookup.Unavailable
                        ? Source.UNAVAILABLE
                        : Source.REGISTRY));
  }

  private Future<Lookup<Value>> inBackground(K key, SharedLookups.Question asked) {
    Lookup<Value> kept = registries.lookups().cached(asked.key(), asked.notBefore());
    // A tenant's failures must not answer for the fleet's policies.
    Object place = List.of(key.registries(), key.access().tenant());
    return kept != null
        ? Future.succeededFuture(kept)
        : registries.breaker().run(place, () -> registries.lookups().fetch(asked));
  }

  private SharedLookups.Question question(
      K key, PullSecrets named, long arrival, boolean background) {
    RegistrySettings settings = registries.settings();
    PullSecrets secrets = usable(named, key, settings);
    Object account = accountOf(key, secrets, settings);
    // A tenant is one owner, however many clusters it is in.
    Object asking = key.access().tenant().isEmpty() ? cluster : key.access().tenant();
    Object owner = background ? Common.BACKGROUND : asking;
    HttpSession.Caller caller =
        new HttpSession.Caller(
            settings, key.access().namedHosts(), owner, account, loginsWithheld(key, settings));
    // The last is where signatures are, if that is another registry than the image's.
    List<String> asked = key.registries();
    return new SharedLookups.Question(
        cacheKey(key, settings, account),
        arrival - query.maxAge(key, settings, background).toNanos(),
        new OutboundQueue.Lane(
            owner,
            asked.get(asked.size() - 1),
            background ? BACKGROUND_WIDTH : OutboundQueue.RUNNING_IN_A_LANE),
        background ? BACKGROUND_PACE : Duration.ZERO,
        () -> registries.load(query, key, caller, secrets));
  }

  /** A Secret for another registry must not keep an answer from being shared. */
  private static PullSecrets usable(PullSecrets secrets, ImageKey key, RegistrySettings settings) {
    return key.access().secrets().isEmpty()
        ? secrets
        : secrets.forHosts(
            key.registries().stream()
                .flatMap(registry -> settings.host(registry).sources().stream())
                .map(RegistryHost.Mirror::host)
                .toList());
  }

  private Object accountOf(K key, PullSecrets secrets, RegistrySettings settings) {
    Common fallback =
        settings.dockerConfig() == null || loginsWithheld(key, settings)
            ? Common.ANONYMOUS
            : Common.GATEWAY;
    return secrets.isEmpty()
        ? fallback
        : List.of(cluster, key.access().tenant(), secrets.fingerprint(), fallback);
  }

  /** A policy can print what it reads, and the gateway's logins read every tenant's images. */
  private static boolean loginsWithheld(ImageKey key, RegistrySettings settings) {
    return !key.access().tenant().isEmpty()
        && settings.dockerConfig() != null
        && !NameGlob.anyMatches(settings.sharedWithTenants(), key.image().name());
  }

  private CacheKey cacheKey(K key, RegistrySettings settings, Object account) {
    List<RegistryHost> listed = new ArrayList<>(0);
    for (String registry : key.registries()) {
      RegistryHost entry = settings.hosts().get(registry);
      if (entry != null) {
        listed.add(entry);
      }
    }
    return new CacheKey(
        key.getClass(),
        key.image(),
        query.identity(key),
        account,
        listed,
        listed.size() == key.registries().size() || key.isNamedByFleet(),
        key.access().insecure());
  }
}
