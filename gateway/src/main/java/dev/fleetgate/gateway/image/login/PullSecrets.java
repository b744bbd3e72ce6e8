package dev.fleetgate.gateway.image.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.support.Futures;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.image.RegistryAccess.PullSecret;
import dev.fleetgate.policies.support.budget.Steps;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The logins in the Secrets that a policy names. A Secret never runs a credential helper. */
public final class PullSecrets {
  public static final PullSecrets NONE = new PullSecrets(List.of(), List.of());

  private static final int MAX_SECRETS = 32;
  private static final List<String> ENTRIES = List.of(".dockerconfigjson", ".dockercfg");

  /** By identity, for as long as a cluster's cache holds the Secret. */
  private static final Map<Value, Parsed> PARSED =
      CacheBuilder.newBuilder().weakKeys().maximumSize(4096).<Value, Parsed>build().asMap();

  private record Parsed(DockerConfig config, HashCode content) {}

  private final List<Parsed> found;
  private final List<PullSecret> missing;

  private PullSecrets(List<Parsed> found, List<PullSecret> missing) {
    this.found = found;
    this.missing = missing;
  }

  /** Null unless the cluster's caches hold them all, and all are well formed. */
  public static @Nullable PullSecrets cached(
      List<PullSecret> names, FactRouter cluster, Steps steps) {
    if (names.isEmpty()) {
      return NONE;
    }
    List<Fact> facts = new ArrayList<>();
    for (PullSecret name : names) {
      Fact fact = cluster.cached(key(name), steps);
      if (fact == null || facts.size() == MAX_SECRETS) {
        return null;
      }
      facts.add(fact);
    }
    try {
      return of(names, facts);
    } catch (RemoteFailure reportedByFetch) {
      return null;
    }
  }

  /** Reads one at a time, to leave the cluster's slots to others. Skips those that do not exist. */
  public static Future<PullSecrets> fetch(
      List<PullSecret> names, FactRouter cluster, long arrival) {
    if (names.size() > MAX_SECRETS) {
      return Future.failedFuture(
          new RemoteFailure(
              Reason.TOO_LARGE, "more than " + MAX_SECRETS + " pull Secrets are named"));
    }
    List<Fact> facts = new ArrayList<>();
    return Futures.inSequence(names, name -> read(key(name), cluster, arrival).map(facts::add))
        .map(unused -> of(names, facts));
  }

  private static Future<Fact> read(FactKey key, FactRouter cluster, long arrival) {
    Fact cached = cluster.cached(key, Steps.unlimited());
    return cached != null ? Future.succeededFuture(cached) : cluster.fetch(key, arrival);
  }

  private static FactKey key(PullSecret name) {
    return new FactKey.Named(ObjectType.SECRET, name.namespace(), name.name());
  }

  private static PullSecrets of(List<PullSecret> names, List<Fact> facts) {
    List<Parsed> found = new ArrayList<>();
    List<PullSecret> missing = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      PullSecret name = names.get(i);
      if (facts.get(i) instanceof Fact.Unavailable unavailable) {
        throw new RemoteFailure(
            Reason.UNREACHABLE, key(name).describe() + " cannot be read: " + unavailable.cause());
      }
      Parsed parsed =
          facts.get(i) instanceof Fact.Found secret
              ? PARSED.computeIfAbsent(secret.value(), object -> parse(name, object))
              : null;
      if (parsed != null) {
        found.add(parsed);
      } else {
        missing.add(name);
      }
    }
    return new PullSecrets(found, missing);
  }

  /** Null for a Secret of another type, which the kubelet skips too. */
  private static @Nullable Parsed parse(PullSecret name, Value secret) {
    String title = key(name).describe();
    for (String entry : ENTRIES) {
      // A snapshot's Secret may be written with stringData.
      Value plain = secret.at("stringData").at(entry);
      Value encoded = secret.at("data").at(entry);
      if (!plain.isNull() || !encoded.isNull()) {
        String text = plain.isNull() ? decoded(encoded.text()) : plain.text();
        return DockerConfig.parse(text, "the login in " + title)
            .map(config -> new Parsed(config, Hashing.sha256().hashString(text, UTF_8)))
            .orElseThrow(
                () -> new RemoteFailure(Reason.REFUSED, title + " holds no valid " + entry));
      }
    }
    return null;
  }

  private static String decoded(String base64) {
    try {
      return new String(Base64.getMimeDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException malformed) {
      return "";
    }
  }

  /** Leaves out the Secrets that have no login for any of these hosts. */
  public PullSecrets forHosts(List<String> hosts) {
    return new PullSecrets(
        found.stream().filter(each -> hosts.stream().anyMatch(each.config::hasLoginAt)).toList(),
        missing);
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  /** Changes with their content. */
  public List<HashCode> fingerprint() {
    return found.stream().map(Parsed::content).toList();
  }

  public Optional<RegistryLogin> find(String host, String repository) {
    return found.stream()
        .flatMap(each -> each.config.loginFor(host, repository).stream())
        .findFirst();
  }

  /** Those that do not exist, or are no pull Secrets. */
  public List<PullSecret> missing() {
    return missing;
  }
}
