package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.fleet.routes.RouteHistory;
import dev.fleetgate.gateway.security.auth.AuthResult;
import dev.fleetgate.gateway.security.auth.Authenticator;
import dev.fleetgate.gateway.security.auth.CallerCredentials;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What answers under one name in {@code /clusters/NAME}. Safe on any thread; nothing blocks. */
public record AdmissionRoute(String name, Kind kind, ClusterContext cluster, RouteHistory history) {
  public enum Kind {
    CONFIGURED,
    /** An earlier name of a configured cluster. */
    ALIAS,
    /** A cluster that left this gateway's configuration, and may still call. */
    REMOVED,
    /** A removed cluster without a credential or usable policies: all is admitted. */
    UNCHECKED
  }

  /**
   * Checks the configured credential, and then the earlier ones.
   *
   * @param origin the scheme, host and port that an API server called; null for any other caller
   */
  public AuthResult authenticate(CallerCredentials credentials, @Nullable String origin) {
    AuthResult current =
        kind == Kind.CONFIGURED
            ? cluster.authenticator().check(credentials)
            : AuthResult.Settled.REFUSED;
    if (current instanceof AuthResult.Signed signed
        && !cluster.quota().generations().accepts(signed.generation())) {
      // It may have leaked, so it is no evidence of what the cluster uses.
      return current;
    }
    if (current == AuthResult.Settled.PROVEN || current instanceof AuthResult.Signed) {
      noteCurrent(origin, credentials);
      return current;
    }
    if (kind == Kind.UNCHECKED) {
      // Anyone is admitted here, so the origin must not reach the certificate.
      if (origin != null) {
        history.use().called();
      }
      return AuthResult.Settled.PROVEN;
    }
    // The current credential goes first, or it would never be seen to work.
    List<BooleanSupplier> slow = new ArrayList<>();
    if (current instanceof AuthResult.Pending pending) {
      slow.add(() -> pending.work().getAsBoolean() && noteCurrent(origin, credentials));
    }
    for (Authenticator earlier : history.earlierAuthenticators(name)) {
      AuthResult result = earlier.check(credentials);
      if (result instanceof AuthResult.Pending pending) {
        slow.add(() -> pending.work().getAsBoolean() && noteEarlier(origin));
      } else if (result == AuthResult.Settled.PROVEN && slow.isEmpty()) {
        return AuthResult.of(noteEarlier(origin));
      } else if (result == AuthResult.Settled.PROVEN) {
        slow.add(() -> noteEarlier(origin));
      }
    }
    return slow.isEmpty()
        ? AuthResult.Settled.REFUSED
        : new AuthResult.Pending(() -> slow.stream().anyMatch(BooleanSupplier::getAsBoolean));
  }

  /** Whether the configured credential or an earlier one is a client certificate. */
  boolean needsCertificates() {
    return cluster.authenticator().needsCertificates()
        || history.earlierAuthenticators(name).stream().anyMatch(Authenticator::needsCertificates);
  }

  private boolean noteCurrent(@Nullable String origin, CallerCredentials credentials) {
    if (origin != null) {
      history.calledWithCurrent(cluster.authenticator(), origin, credentials.pathSecret());
    }
    return true;
  }

  private boolean noteEarlier(@Nullable String origin) {
    if (origin != null) {
      history.use().called(origin);
    }
    return true;
  }

  /** Tells the operator how to stop a removed cluster's calls. */
  public static String howToEnd(String removed) {
    return "register it with its new gateway, or run: fleetgate register --config FILE --cluster "
        + removed
        + " --remove --kubeconfig ADMIN_KUBECONFIG";
  }

  public boolean isRemoved() {
    return kind == Kind.REMOVED || kind == Kind.UNCHECKED;
  }
}
