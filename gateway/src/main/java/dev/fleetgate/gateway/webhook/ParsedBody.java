package dev.fleetgate.gateway.webhook;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.evaluation.RequestMemory;
import dev.fleetgate.gateway.fleet.quota.ClusterQuota;
import dev.fleetgate.gateway.fleet.quota.ParsedMemory;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.model.value.ParsedSize;
import io.vertx.core.Context;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Holds the memory that a body takes once parsed, until it is released. A large body gets it before
 * it is parsed. A small one is measured only if it must wait or is recorded, since an event loop
 * has just one at a time of those that are answered at once.
 */
final class ParsedBody implements RequestMemory {
  private final RequestBody body;
  private final ClusterQuota quota;
  private @Nullable ParsedSize size;
  private long taken;

  ParsedBody(RequestBody body, ClusterQuota quota) {
    this.body = body;
    this.quota = quota;
  }

  /** For a large body. The future may fail with a refusal. */
  Future<Void> reserve(Context context, Deadline deadline) {
    return requireNonNull(quota.parsing().submit(context, () -> ParsedSize.of(body.bytes())))
        .compose(
            measured -> {
              size = measured;
              return take(context, ParsedMemory.charge(measured), deadline);
            });
  }

  private Future<Void> take(Context context, long bytes, Deadline deadline) {
    long max = quota.parsed().largestRequest();
    if (bytes > max) {
      String cause = "parsed, the body would take %d MiB, and this gateway's heap allows %d MiB";
      return Future.failedFuture(new HttpError(413, cause.formatted((bytes >> 20) + 1, max >> 20)));
    }
    return quota
        .parsed()
        .takeLarge(context, bytes, deadline.millisLeft() / 2)
        .compose(
            granted -> {
              if (!granted) {
                return Future.failedFuture(
                    new HttpError(503, "there is no room to parse the body"));
              }
              taken = bytes;
              return Future.succeededFuture();
            });
  }

  private ParsedSize size() {
    if (size == null) {
      size = ParsedSize.of(body.bytes());
    }
    return size;
  }

  @Override
  public long parsedSize() {
    return size().kept();
  }

  /** It does not read the body. */
  long parsedSizeAtMost() {
    return (size != null ? size : ParsedSize.ofDensest(body.bytes().length)).kept();
  }

  @Override
  public boolean retain() {
    if (taken == 0) {
      long bytes = ParsedMemory.charge(size());
      taken = quota.parsed().tryTakeSmall(bytes) ? bytes : 0;
    }
    return taken > 0;
  }

  @Override
  public boolean isWanted() {
    return body.isLarge() && quota.parsed().isAwaited();
  }

  @Override
  public void yieldSlot() {
    body.yieldSlot();
  }

  void release() {
    if (taken > 0 && body.isLarge()) {
      quota.parsed().releaseLarge(taken);
    } else if (taken > 0) {
      quota.parsed().releaseSmall(taken);
    }
    taken = 0;
  }
}
