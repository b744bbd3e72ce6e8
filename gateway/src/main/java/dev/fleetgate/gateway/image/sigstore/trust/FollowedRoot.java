package dev.fleetgate.gateway.image.sigstore.trust;

import com.google.common.base.Ascii;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import io.vertx.core.Future;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the root of one origin current for as long as it is used. Safe on any thread. */
final class FollowedRoot {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedRoot.class);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofSeconds(2);

  private final RootOrigin origin;
  private final InstantSource clock;
  private final Function<Callable<TrustedRoot>, Future<TrustedRoot>> worker;

  private volatile RootOrigin.@Nullable Loaded loaded;
  private volatile Instant pausedUntil = Instant.MIN;
  private volatile Instant readAt = Instant.MIN;
  private volatile String lastFailure = "";
  private @Nullable Future<TrustedRoot> lastRead;

  FollowedRoot(
      RootOrigin origin,
      InstantSource clock,
      Function<Callable<TrustedRoot>, Future<TrustedRoot>> worker) {
    this.origin = origin;
    this.clock = clock;
    this.worker = worker;
  }

  /** Null if the root must be read first. */
  @Nullable TrustedRoot current() {
    RootOrigin.Loaded known = loaded;
    Instant now = clock.instant();
    if (known == null || !now.isBefore(known.expiry())) {
      return null;
    }
    if (isDue(known.refreshAt(), now)) {
      read();
    }
    return known.root();
  }

  /** Fails with a {@link RemoteFailure}. */
  Future<TrustedRoot> get() {
    TrustedRoot known = current();
    return known == null ? read() : Future.succeededFuture(known);
  }

  private synchronized Future<TrustedRoot> read() {
    if (lastRead == null || (lastRead.isComplete() && isDue(pausedUntil, clock.instant()))) {
      readAt = clock.instant();
      lastRead = worker.apply(this::load);
    }
    return lastRead;
  }

  /** A clock that was set back must not put off the next read. */
  private boolean isDue(Instant time, Instant now) {
    return !now.isBefore(time) || now.isBefore(readAt);
  }

  private TrustedRoot load() {
    RootOrigin.Loaded previous = loaded;
    try {
      RootOrigin.Loaded next = origin.load(clock.instant(), previous);
      loaded = next;
      lastFailure = "";
      return next.root();
    } catch (IOException | RuntimeException error) {
      String failure =
          "cannot read the trusted root from %s: %s".formatted(origin.describe(), cause(error));
      RootOrigin.Loaded kept =
          previous == null ? null : origin.afterFailure(clock.instant(), previous);
      if (!failure.equals(lastFailure)) {
        lastFailure = failure;
        LOG.warn("{}{}", failure, kept == null ? "" : "; the last one stays in use");
      }
      loaded = kept;
      if (kept == null) {
        pausedUntil = clock.instant().plus(PAUSE_AFTER_FAILURE);
        throw new RemoteFailure(RemoteFailure.Reason.UNREACHABLE, failure);
      }
      return kept.root();
    }
  }

  private static String cause(Exception error) {
    String message = error.getMessage() == null ? error.toString() : error.getMessage();
    return Ascii.truncate(message.replaceAll("\\s+", " "), 300, "...");
  }
}
