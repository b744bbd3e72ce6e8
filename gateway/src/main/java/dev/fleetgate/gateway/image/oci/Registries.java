package dev.fleetgate.gateway.image.oci;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.facts.SharedLookups;
import dev.fleetgate.gateway.image.http.GuardedHttp;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.gateway.image.http.RegistryMetrics;
import dev.fleetgate.gateway.image.http.RegistryMetrics.Source;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.login.GatewayLogins;
import dev.fleetgate.gateway.image.login.PullSecrets;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageKey;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeoutException;

/** What all clusters share to read registries: connections, tokens, queues and one cache. */
public final class Registries {
  /** How long a caller without a deadline of its own waits. The lookup goes on. */
  public static final Duration TIMEOUT = Duration.ofSeconds(25);

  private static final Duration LOOKUP_LIMIT = Duration.ofMinutes(1);
  private static final Duration MIN_BRIEF_LIFE = Duration.ofSeconds(1);

  /** A cache entry's key and its bookkeeping. */
  private static final int ENTRY_BYTES = 1024;

  /** More than all calls of all running lookups. */
  private static final int WAITING_JOBS = 2048;

  private final ProviderContext context;
  private final SharedLookups lookups;
  private final BackgroundBreaker breaker = new BackgroundBreaker();
  private final GuardedHttp http;
  private final RegistryTokens tokens;
  private final ContentReader contents;
  private final RegistryMetrics metrics;

  private Registries(ProviderContext context) {
    WorkerPool workers = context.newWorkers("registry", 3, 2);
    WorkerPool.Lane files = workers.lane(WAITING_JOBS);
    this.context = context;
    this.lookups =
        new SharedLookups(
            context.vertx(), Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32));
    this.http = new GuardedHttp(context, files);
    this.contents = new ContentReader(context.vertx(), workers.lane(WAITING_JOBS));
    this.tokens = new RegistryTokens(new GatewayLogins(context, files), contents);
    this.metrics = RegistryMetrics.of(context);
    metrics.watchCache(lookups::cachedBytes);
  }

  public static Registries of(ProviderContext context) {
    return context.shared(Registries.class, Registries::new);
  }

  /** One cluster's provider of a kind of fact. {@code clusterFacts} has its pull Secrets. */
  public <K extends ImageKey> FactProvider<K> provider(
      String cluster, FactRouter clusterFacts, RegistryQuery<K> query) {
    return new RegistryProvider<>(this, cluster, clusterFacts, query);
  }

  /** For a host that the configuration or a fleet's policy names. The caller closes it. */
  public HttpSession open(Origin named) {
    return http.open(
        new HttpSession.Caller(settings(), Set.of(named.toString()), named, named, false));
  }

  RegistrySettings settings() {
    return context.settings().providers().registries();
  }

  SharedLookups lookups() {
    return lookups;
  }

  BackgroundBreaker breaker() {
    return breaker;
  }

  void count(Source source) {
    metrics.count(source);
  }

  /** Runs one lookup to its end. */
  <K extends ImageKey> Future<SharedLookups.Loaded> load(
      RegistryQuery<K> query, K key, HttpSession.Caller caller, PullSecrets secrets) {
    long started = System.nanoTime();
    HttpSession session = http.open(caller);
    RegistryClient client =
        new RegistrySession(session, tokens, contents, secrets, key.access().insecure());
    return Future.succeededFuture()
        .compose(unused -> query.read(key, client))
        .timeout(LOOKUP_LIMIT)
        .compose(answer -> loaded(answer, query.life(caller.settings()), started))
        .otherwise(
            error -> new SharedLookups.Loaded(unavailable(error, key), Duration.ZERO, false, 0))
        .andThen(unused -> session.close());
  }

  private Future<SharedLookups.Loaded> loaded(
      RegistryQuery.Answer answer, Duration lastingLife, long started) {
    // The slower the lookup, the likelier it is that its request was answered without it.
    Duration briefLife =
        Duration.ofNanos(Math.max(MIN_BRIEF_LIFE.toNanos(), System.nanoTime() - started));
    Duration life = answer.lasting() ? Comparators.min(lastingLife, answer.maxLife()) : briefLife;
    Value value = answer.value();
    return value == null
        ? Future.succeededFuture(
            new SharedLookups.Loaded(new Lookup.Absent<>(), life, false, ENTRY_BYTES))
        : contents.onWorker(
            () ->
                new SharedLookups.Loaded(
                    new Lookup.Found<>(value),
                    life,
                    answer.lasting(),
                    ENTRY_BYTES + ParsedSize.of(Json.bytes(value)).kept()));
  }

  static Lookup<Value> unavailable(Throwable error, ImageKey key) {
    if (error instanceof RemoteFailure failure) {
      return failure.toLookup();
    }
    // Another error's message could quote a credential.
    return new Lookup.Unavailable<>(
        error instanceof TimeoutException
            ? key.image().registry() + " takes more than " + LOOKUP_LIMIT.toSeconds() + " s"
            : "internal error: " + error.getClass().getName());
  }
}
