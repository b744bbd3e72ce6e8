package dev.fleetgate.gateway.image.http;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.InetAddresses;
import dev.fleetgate.gateway.config.RegistryHost;
import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.RegistryMetrics.Outcome;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.registry.support.ApiFailure;
import dev.fleetgate.registry.transport.RetryAfter;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.net.ProxyOptions;
import java.net.SocketException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends single requests, each to an address that the {@link AddressGuard} has passed, and leaves a
 * host alone for as long as it asks. Safe on any thread.
 */
public final class GuardedHttp {
  /** So that one answer cannot stop the admission of new images for hours. */
  private static final Duration MAX_PAUSE = Duration.ofMinutes(10);

  private static final Duration DEFAULT_PAUSE = Duration.ofSeconds(1);
  private static final int MAX_ADDRESSES = 3;

  private static final FileFormat<String> PROXY_LOGIN =
      new FileFormat<>(
          "USER:PASSWORD", text -> Optional.of(text.strip()).filter(login -> login.contains(":")));

  /** Registries limit each account apart, so one tenant's 429 does not stop the others. */
  private record Paused(Origin origin, Object account) {}

  private record Route(HttpClient client, List<String> addresses, @Nullable ProxyOptions proxy) {}

  private final AddressGuard guard;
  private final HttpClients clients;
  private final FollowedFiles<String> proxyLogins;
  private final RegistryMetrics metrics;
  private final ReceiveBudget memory =
      new ReceiveBudget(Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8));
  private final Cache<Paused, Deadline> pauses =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(MAX_PAUSE).build();

  /** The lane reads files. */
  public GuardedHttp(ProviderContext context, WorkerPool.Lane files) {
    Vertx vertx = context.vertx();
    this.guard = AddressGuard.of(context);
    this.clients = new HttpClients(vertx, files);
    this.proxyLogins = new FollowedFiles<>(vertx, files, PROXY_LOGIN);
    this.metrics = RegistryMetrics.of(context);
  }

  /** The files that calls need, with what each must hold. */
  public static Map<Path, FileFormat<?>> files(RegistrySettings settings) {
    Map<Path, FileFormat<?>> files = new TreeMap<>();
    Stream.concat(
            Stream.ofNullable(settings.caFile()),
            settings.hosts().values().stream().flatMap(host -> Stream.ofNullable(host.caFile())))
        .forEach(file -> files.put(file, HttpClients.CA_FILE));
    Optional.ofNullable(settings.proxy())
        .map(RegistrySettings.Proxy::credentialsFile)
        .ifPresent(file -> files.put(file, PROXY_LOGIN));
    return files;
  }

  /** The caller closes it. */
  public HttpSession open(HttpSession.Caller caller) {
    return new HttpSession(this, caller, memory.open(caller.owner()));
  }

  Future<HttpAnswer> send(HttpCall call, HttpSession.Caller caller, ReceiveBudget.Part part) {
    Origin origin = Origin.of(call.url());
    Paused place = new Paused(origin, caller.account());
    Deadline pause = pauses.getIfPresent(place);
    if (pause != null && !pause.passed()) {
      return Future.failedFuture(throttled(origin, Duration.ofMillis(pause.millisLeft())));
    }
    return route(origin, caller)
        .compose(route -> tryAddresses(new HttpExchange(call, origin, part), route, 0))
        .recover(error -> Future.failedFuture(explained(origin, error)))
        .map(answer -> unlessThrottled(answer, place))
        .andThen((answer, error) -> metrics.count(outcome(answer, error)));
  }

  private Future<Route> route(Origin origin, HttpSession.Caller caller) {
    RegistrySettings settings = caller.settings();
    Optional<String> listed =
        origin.names().stream().filter(settings.hosts()::containsKey).findFirst();
    boolean named =
        listed.isPresent() || origin.names().stream().anyMatch(caller.namedHosts()::contains);
    RegistryHost host = settings.host(listed.orElse(origin.toString()));
    RegistrySettings.Proxy proxy = host.direct() ? null : settings.proxy();
    Path caFile = host.caFile() != null ? host.caFile() : settings.caFile();
    return addresses(origin, named, proxy)
        .compose(
            addresses ->
                clients
                    .trusting(origin.tls() ? caFile : null)
                    .compose(
                        client ->
                            proxy == null
                                ? Future.succeededFuture(new Route(client, addresses, null))
                                : options(proxy).map(each -> new Route(client, addresses, each))));
  }

  /**
   * A proxy resolves a name anew, so it gets the checked address unless the name needs no check.
   */
  private Future<List<String>> addresses(
      Origin origin, boolean named, RegistrySettings.@Nullable Proxy proxy) {
    if (proxy != null
        && (named || (proxy.blocksPrivateAddresses() && !AddressGuard.isNumeric(origin.host())))) {
      return Future.succeededFuture(List.of(withoutBrackets(origin)));
    }
    if (proxy != null && !origin.tls()) {
      return Future.failedFuture(
          new RemoteFailure(
              Reason.REFUSED,
              "plain HTTP to " + origin + " through the proxy needs an entry in registries.hosts"));
    }
    return guard
        .resolve(origin.host(), named)
        .map(all -> all.stream().limit(MAX_ADDRESSES).map(InetAddresses::toAddrString).toList());
  }

  private Future<ProxyOptions> options(RegistrySettings.Proxy proxy) {
    ProxyOptions options = new ProxyOptions().setHost(proxy.host()).setPort(proxy.port());
    Path file = proxy.credentialsFile();
    return file == null
        ? Future.succeededFuture(options)
        : proxyLogins
            .read(file)
            .map(login -> login.split(":", 2))
            .map(login -> options.setUsername(login[0]).setPassword(login[1]));
  }

  /** Tries at least twice, as a server may have just closed a pooled connection. */
  private static Future<HttpAnswer> tryAddresses(HttpExchange exchange, Route route, int tried) {
    String address = route.addresses.get(tried % route.addresses.size());
    boolean isLast = tried + 1 >= Math.max(2, route.addresses.size());
    return exchange
        .run(route.client, address, route.proxy)
        .recover(
            error ->
                !isLast
                        && (error instanceof SocketException
                            || error instanceof HttpClosedException)
                    ? tryAddresses(exchange, route, tried + 1)
                    : Future.failedFuture(error));
  }

  private static String withoutBrackets(Origin origin) {
    return origin.host().replaceAll("[\\[\\]]", "");
  }

  private HttpAnswer unlessThrottled(HttpAnswer answer, Paused place) {
    if (answer.status() != 429 && answer.status() != 503) {
      return answer;
    }
    Duration asked = RetryAfter.parse(answer.header("Retry-After"), Instant.now(), MAX_PAUSE);
    if (answer.status() == 503 && asked.isZero()) {
      return answer;
    }
    Duration pause = asked.isZero() ? DEFAULT_PAUSE : asked;
    pauses.asMap().merge(place, Deadline.in(pause), Deadline::latest);
    throw new RemoteFailure(
        Reason.THROTTLED, place.origin + " answered " + answer.status() + waiting(pause), pause);
  }

  private static RemoteFailure throttled(Origin origin, Duration left) {
    return new RemoteFailure(Reason.THROTTLED, origin + " limits its rate" + waiting(left), left);
  }

  private static String waiting(Duration pause) {
    return ", and is asked again in " + pause.plusMillis(999).toSeconds() + " s";
  }

  private static RemoteFailure explained(Origin origin, Throwable error) {
    if (error instanceof RemoteFailure failure) {
      return failure;
    }
    // A timeout's message quotes the URL, which may be signed, and a refused header's its value.
    String detail =
        error instanceof TimeoutException
            ? "no answer within " + HttpClients.SILENCE_SECONDS + " s"
            : error instanceof IllegalArgumentException
                ? "a header or the answer is malformed"
                : ApiFailure.detailOf(error);
    return new RemoteFailure(Reason.UNREACHABLE, "cannot reach " + origin + ": " + detail);
  }

  private static Outcome outcome(@Nullable HttpAnswer answer, @Nullable Throwable error) {
    if (error instanceof RemoteFailure failure && failure.reason() == Reason.THROTTLED) {
      return Outcome.THROTTLED;
    }
    if (error instanceof RemoteFailure failure && failure.reason() == Reason.REFUSED) {
      return Outcome.REFUSED;
    }
    return answer == null || answer.status() >= 500 ? Outcome.FAILED : Outcome.ANSWERED;
  }
}
