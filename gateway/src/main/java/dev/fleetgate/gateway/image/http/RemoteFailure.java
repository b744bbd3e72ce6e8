package dev.fleetgate.gateway.image.http;

import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Why a service gave no usable answer. It never makes a fact absent. The message quotes no
 * credential, and of a URL only its host.
 */
public final class RemoteFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** What went wrong. */
  public enum Reason {
    /** The host is unknown, down or slow, or answers with an error. */
    UNREACHABLE,
    THROTTLED,
    UNAUTHORIZED,
    /** The gateway may not call the address. */
    REFUSED,
    TOO_LARGE,
    /** The content is malformed. */
    CORRUPT,
    /** The registry answers, but not with the content that a digest names. */
    MISMATCH
  }

  private final Reason reason;
  private final Duration retryAfter;

  public RemoteFailure(Reason reason, String message) {
    this(reason, message, Duration.ZERO);
  }

  public RemoteFailure(Reason reason, String message, Duration retryAfter) {
    super(message, null, false, false);
    this.reason = reason;
    this.retryAfter = retryAfter;
  }

  /** For a job that a worker's lane may have refused. */
  public static <T> Future<T> unlessFull(@Nullable Future<T> job) {
    return job != null
        ? job
        : Future.failedFuture(new RemoteFailure(Reason.THROTTLED, "too many lookups are waiting"));
  }

  /** Both causes, for when the next server that was tried has failed too. */
  public Throwable followedBy(Throwable later) {
    return later instanceof RemoteFailure next
        ? new RemoteFailure(next.reason, getMessage() + "; " + next.getMessage(), next.retryAfter)
        : later;
  }

  public Reason reason() {
    return reason;
  }

  public <V> Lookup<V> toLookup() {
    boolean retryIsUseless = reason != Reason.UNREACHABLE && reason != Reason.THROTTLED;
    return new Lookup.Unavailable<>(String.valueOf(getMessage()), retryAfter, retryIsUseless);
  }
}
