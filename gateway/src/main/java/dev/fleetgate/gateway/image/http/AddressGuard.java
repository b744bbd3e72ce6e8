package dev.fleetgate.gateway.image.http;

import com.google.common.net.InetAddresses;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.support.Threads;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.regex.Pattern;

/**
 * Resolves a host to the addresses that the gateway may call. The caller must connect to one of
 * those, since a second lookup of the name could give another. Safe on any thread.
 */
public final class AddressGuard {
  /** Asks DNS, and may block. */
  @FunctionalInterface
  public interface Resolver {
    InetAddress[] resolve(String name) throws UnknownHostException;
  }

  /** One for each lookup that can run, since a name server may keep a thread waiting. */
  private static final int THREADS = 256;

  /** Resolvers read a name such as {@code 0x7f.1} as an address, and not all in the same way. */
  private static final Pattern ENDS_IN_NUMBER =
      Pattern.compile("(?i)(?:^|\\.)(?:\\d++|0x\\p{XDigit}*+)\\.?$");

  private final Vertx vertx;
  private final Executor threads = Threads.cachedPool("dns");
  private final Semaphore places = new Semaphore(THREADS);
  private final Resolver resolver;

  public AddressGuard(ProviderContext context, Resolver resolver) {
    this.vertx = context.vertx();
    this.resolver = resolver;
  }

  public static AddressGuard of(ProviderContext context) {
    return context.shared(
        AddressGuard.class, unused -> new AddressGuard(context, InetAddress::getAllByName));
  }

  /**
   * At least one address, or a {@link RemoteFailure}. The caller sets the deadline.
   *
   * @param host as in a URL, without the port
   * @param named whether the configuration or a fleet's policy names it, so that it may be private
   */
  public Future<List<InetAddress>> resolve(String host, boolean named) {
    return addressesOf(host)
        .map(
            all -> {
              List<InetAddress> allowed =
                  all.stream().filter(each -> named || PublicAddresses.contains(each)).toList();
              if (allowed.isEmpty()) {
                throw new RemoteFailure(
                    Reason.REFUSED,
                    host
                        + " is at a private address, and neither the configuration nor a fleet's"
                        + " policy names its host and port in full");
              }
              return allowed;
            });
  }

  private Future<List<InetAddress>> addressesOf(String host) {
    if (InetAddresses.isUriInetAddress(host)) {
      return Future.succeededFuture(List.of(InetAddresses.forUriString(host)));
    }
    if (host.isEmpty() || isNumeric(host)) {
      return Future.failedFuture(
          new RemoteFailure(Reason.REFUSED, host + " is no address in its usual spelling"));
    }
    if (!places.tryAcquire()) {
      return Future.failedFuture(
          new RemoteFailure(Reason.THROTTLED, "too many names are waiting for DNS"));
    }
    return Future.fromCompletionStage(
            CompletableFuture.supplyAsync(() -> ask(host), threads), vertx.getOrCreateContext())
        .compose(
            found ->
                found.isEmpty()
                    ? Future.failedFuture(
                        new RemoteFailure(Reason.UNREACHABLE, "DNS gives no address for " + host))
                    : Future.succeededFuture(found));
  }

  /** Whether anything could read the host as an address. */
  static boolean isNumeric(String host) {
    return host.contains(":") || ENDS_IN_NUMBER.matcher(host).find();
  }

  private List<InetAddress> ask(String name) {
    try {
      return List.of(resolver.resolve(name));
    } catch (UnknownHostException unknown) {
      return List.of();
    } finally {
      places.release();
    }
  }
}
