package dev.fleetgate.gateway.admin.peers;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.support.Threads;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/** The replicas that {@code replicas.peers} names, which may include this one. */
public final class Peers implements AutoCloseable {
  /** The header that names the asking process in a request, and the answering one in a response. */
  public static final String REPLICA = "Fleetgate-Replica";

  /** The caller of {@link #ask} enforces this limit. */
  public static final int MAX_CONCURRENT_REQUESTS = 16;

  private final String self = UUID.randomUUID().toString();
  private final Vertx vertx;
  private final Supplier<String> token;
  private final List<PeerAddresses> configured;

  /** It has a thread for each URL at most. */
  private final ExecutorService resolver = Threads.cachedPool("peers");

  /** {@code token} gives an empty text if there is none. */
  public Peers(Vertx vertx, List<URI> urls, Supplier<String> token) {
    this.vertx = vertx;
    this.token = token;
    this.configured = urls.stream().map(url -> new PeerAddresses(url, resolver)).toList();
  }

  /**
   * The number of addresses at the last lookup, which estimates that of the replicas. Never waits.
   */
  public int addressCount() {
    return (int) configured.stream().flatMap(each -> each.latest().stream()).distinct().count();
  }

  /** False only if the URLs lead to this replica alone, or to none so far. Never waits. */
  public boolean mayHaveOthers(int ownPort) {
    return isEmpty()
        || configured.stream()
            .flatMap(each -> each.latest().stream())
            .anyMatch(address -> address.getPort() != ownPort || !isLocal(address));
  }

  private static boolean isLocal(HostAndPort address) {
    try {
      return NetworkInterface.getByInetAddress(InetAddresses.forString(address.getHost())) != null;
    } catch (SocketException | IllegalArgumentException unknown) {
      return false;
    }
  }

  public boolean isEmpty() {
    return configured.isEmpty();
  }

  /** This process's name in {@link #REPLICA}. */
  public String self() {
    return self;
  }

  /** Returns a reply for each address, and for each URL that did not resolve. It never fails. */
  public Future<List<PeerReply>> ask(String uri, Duration timeout) {
    Context context = vertx.getOrCreateContext();
    PeerRequest request = new PeerRequest(context, self, token.get(), uri, timeout);
    List<Future<List<HostAndPort>>> lookups =
        configured.stream().map(each -> each.resolve(context)).toList();
    return Future.join(lookups)
        .transform(unused -> Future.all(callAll(request, lookups)))
        .map(all -> all.<PeerReply>list());
  }

  private List<Future<PeerReply>> callAll(
      PeerRequest request, List<Future<List<HostAndPort>>> lookups) {
    List<Future<PeerReply>> replies = new ArrayList<>();
    Set<HostAndPort> asked = new HashSet<>();
    for (int i = 0; i < lookups.size(); i++) {
      String url = configured.get(i).url();
      Future<List<HostAndPort>> lookup = lookups.get(i);
      if (lookup.failed() || lookup.result().isEmpty()) {
        replies.add(
            failed(
                url,
                lookup.failed() ? "the name was not resolved in time" : "the host is unknown"));
        continue;
      }
      for (HostAndPort address : lookup.result()) {
        if (asked.size() >= ServerSettings.MAX_PEERS && !asked.contains(address)) {
          replies.add(failed(url, "only " + ServerSettings.MAX_PEERS + " addresses are asked"));
          break;
        }
        if (asked.add(address)) {
          replies.add(request.sendTo(address));
        }
      }
    }
    return replies;
  }

  private static Future<PeerReply> failed(String url, String error) {
    return Future.succeededFuture(new PeerReply.Failed(url, error));
  }

  @Override
  public void close() {
    resolver.shutdownNow();
  }
}
