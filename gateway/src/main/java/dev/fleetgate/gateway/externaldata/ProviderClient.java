package dev.fleetgate.gateway.externaldata;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.net.InetAddresses;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.AddressGuard;
import dev.fleetgate.gateway.image.http.MeteredBody;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.gateway.image.http.ReceiveBudget;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.security.tls.ProviderClientCertificate;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.support.WebClients;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.registry.support.ApiFailure;
import dev.fleetgate.registry.transport.RetryAfter;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Calls providers over mutual TLS, and leaves one alone for as long as it asks. It follows no
 * redirect, so it reaches only hosts that the configuration or a fleet's Provider names. Safe on
 * any thread.
 */
final class ProviderClient {
  private static final int MAX_ANSWER_MEBIBYTES = 4;

  /** More than all calls that can run. */
  private static final int WAITING_JOBS = 1024;

  /** As many as the calls that may run at one address. */
  private static final int CONNECTIONS = 32;

  private static final int KEEP_ALIVE_SECONDS = 30;
  private static final Duration DEFAULT_PAUSE = Duration.ofSeconds(1);

  /** Makes the result of a call, on a worker. {@code bytes} is the memory of the answer. */
  interface Reader<T> {
    T read(ProviderAnswer answer, long bytes);
  }

  /** A new certificate gets new connections, and the former ones close once they are idle. */
  private record TlsSetup(String authorities, Optional<KeyCertOptions> certificate) {}

  private record Route(HttpClient client, boolean hasCertificate, List<InetAddress> addresses) {}

  private record Received(int status, @Nullable String retryAfter, Buffer body) {}

  private final ProviderContext context;
  private final AddressGuard resolver;
  private final WorkerPool.Lane files;
  private final WorkerPool.Lane parsers;
  private final ProviderClientCertificate certificate =
      new ProviderClientCertificate(InstantSource.system());
  private final ReceiveBudget memory =
      new ReceiveBudget(Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16));
  private final Cache<ProviderCaller, Deadline> pauses =
      CacheBuilder.newBuilder().maximumSize(10_000).expireAfterWrite(RetryAfter.MAX_WAIT).build();

  /** Vert.x closes a client that is no longer reachable. */
  private final LoadingCache<TlsSetup, HttpClient> clients =
      CacheBuilder.newBuilder()
          .maximumSize(1024)
          .expireAfterAccess(Duration.ofMinutes(10))
          .build(CacheLoader.from(this::create));

  ProviderClient(ProviderContext context) {
    WorkerPool workers = context.newWorkers("provider", 3, 2);
    this.context = context;
    this.resolver = AddressGuard.of(context);
    this.files = workers.lane(WAITING_JOBS);
    this.parsers = workers.lane(WAITING_JOBS);
  }

  /** Fails with a {@link RemoteFailure}, at the latest after the provider's timeout. */
  <T> Future<T> call(ProviderCaller caller, List<String> keys, Reader<T> reader) {
    Deadline pause = pauses.getIfPresent(caller);
    if (pause != null && !pause.passed()) {
      return Future.failedFuture(
          throttled("it limits its rate", Duration.ofMillis(pause.millisLeft())));
    }
    ReceiveBudget.Part part = memory.open(caller.owner());
    return route(caller)
        .compose(
            route -> send(caller, route, Buffer.buffer(ProviderProtocol.request(keys)), part, 0))
        .timeout(caller.provider().timeout())
        .recover(error -> Future.failedFuture(explained(caller, error)))
        .map(received -> unlessThrottled(caller, received))
        .compose(received -> onWorker(parsers, () -> parse(received, part, reader)))
        .andThen(unused -> part.close());
  }

  private <T> Future<T> onWorker(WorkerPool.Lane lane, Callable<T> job) {
    return RemoteFailure.unlessFull(lane.submit(context.vertx().getOrCreateContext(), job));
  }

  private Future<Route> route(ProviderCaller caller) {
    String host = caller.address().getHost();
    return onWorker(
            files,
            () ->
                new TlsSetup(
                    caller.provider().authorities(), certificate.current(context.settings())))
        .compose(
            setup ->
                resolver
                    .resolve(host.contains(":") ? "[" + host + "]" : host, true)
                    .map(
                        addresses ->
                            new Route(
                                clients.getUnchecked(setup),
                                setup.certificate.isPresent(),
                                addresses)));
  }

  private HttpClient create(TlsSetup setup) {
    HttpClientOptions options = new HttpClientOptions();
    options
        .setSsl(true)
        .setEnabledSecureTransportProtocols(Set.of("TLSv1.3"))
        .setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(setup.authorities)))
        .setConnectTimeout((int) ExternalProvider.MAX_TIMEOUT.toMillis())
        .setKeepAliveTimeout(KEEP_ALIVE_SECONDS);
    setup.certificate.ifPresent(options::setKeyCertOptions);
    return WebClients.pooled(
        context.vertx(), options, new PoolOptions().setHttp1MaxSize(CONNECTIONS));
  }

  /** Tries twice, as the provider may have just closed a pooled connection. */
  private static Future<Received> send(
      ProviderCaller caller, Route route, Buffer request, ReceiveBudget.Part part, int tried) {
    // Throws once the call has ended.
    part.take(0);
    InetAddress address = route.addresses.get(tried % route.addresses.size());
    Origin origin = Origin.of(caller.provider().url());
    MeteredBody body = new MeteredBody(origin, MAX_ANSWER_MEBIBYTES, part);
    return route
        .client
        .request(options(caller, origin, address))
        .compose(open -> open.send(request).compose(response -> receive(response, body)))
        .recover(
            error -> {
              boolean dropped =
                  error instanceof SocketException || error instanceof HttpClosedException;
              if (dropped && tried == 0) {
                return send(caller, route, request, part, 1);
              }
              return Future.failedFuture(
                  error instanceof ConnectException || route.hasCertificate
                      ? error
                      : lacksCertificate(caller, error));
            });
  }

  private static Future<Received> receive(HttpClientResponse response, MeteredBody body) {
    return body.read(response)
        .map(
            bytes -> new Received(response.statusCode(), response.getHeader("Retry-After"), bytes));
  }

  /** The URL's host is what the certificate must name, wherever the connection goes. */
  private static RequestOptions options(ProviderCaller caller, Origin origin, InetAddress address) {
    URI url = URI.create(caller.provider().url().toASCIIString());
    long timeout = caller.provider().timeout().toMillis();
    return new RequestOptions()
        .setMethod(HttpMethod.POST)
        .setServer(
            SocketAddress.inetSocketAddress(
                caller.address().getPort(), InetAddresses.toAddrString(address)))
        .setHost(origin.host())
        .setPort(origin.port())
        .setSsl(true)
        .setURI(
            (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
                + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()))
        .setFollowRedirects(false)
        .setConnectTimeout(timeout)
        .setIdleTimeout(timeout)
        .putHeader("User-Agent", "fleetgate")
        .putHeader("Content-Type", "application/json");
  }

  private static Throwable lacksCertificate(ProviderCaller caller, Throwable error) {
    return error instanceof RemoteFailure || error instanceof TimeoutException
        ? error
        : new RemoteFailure(
            Reason.UNREACHABLE,
            explained(caller, error).getMessage()
                + "; if it asks for a certificate, set externalData.clientCertificate");
  }

  private Received unlessThrottled(ProviderCaller caller, Received received) {
    Duration asked = RetryAfter.parse(received.retryAfter, Instant.now(), RetryAfter.MAX_WAIT);
    if (received.status == 429 || (received.status == 503 && !asked.isZero())) {
      Duration pause = asked.isZero() ? DEFAULT_PAUSE : asked;
      pauses.asMap().merge(caller, Deadline.in(pause), Deadline::latest);
      throw throttled("it answered " + received.status, pause);
    }
    return received;
  }

  private static RemoteFailure throttled(String cause, Duration pause) {
    return new RemoteFailure(
        Reason.THROTTLED,
        cause + ", and is asked again in " + pause.plusMillis(999).toSeconds() + " s",
        pause);
  }

  private static <T> T parse(Received received, ReceiveBudget.Part part, Reader<T> reader) {
    byte[] body = received.body.getBytes();
    long bytes = ParsedSize.of(body).kept();
    part.take(bytes);
    return reader.read(ProviderProtocol.answerOf(received.status, body), bytes);
  }

  private static RemoteFailure explained(ProviderCaller caller, Throwable error) {
    if (error instanceof RemoteFailure failure) {
      return failure;
    } else if (error instanceof CannotRunException) {
      return new RemoteFailure(Reason.REFUSED, String.valueOf(error.getMessage()));
    }
    // A timeout's own message quotes the URL, whose query may hold a token.
    return new RemoteFailure(
        Reason.UNREACHABLE,
        error instanceof TimeoutException
            ? "no answer within " + caller.provider().timeout().toSeconds() + " s"
            : "cannot reach " + caller.address() + ": " + ApiFailure.detailOf(error));
  }
}
