package dev.fleetgate.gateway.git;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one ref of a repository.
 *
 * @param tip the last commit that this process fetched
 * @param refusal why the ref cannot be used, as when it was deleted; or empty
 * @param failure why the last attempt to fetch failed; or empty
 * @param fetchedAt when the ref was last fetched, by this process or by an earlier one
 */
public record RefState(
    @Nullable Tip tip, String refusal, String failure, @Nullable Instant fetchedAt) {
  /**
   * A commit of which there is a local copy.
   *
   * @param seen when the server was asked; it also tells one copy of the commit from the next
   */
  public record Tip(String commit, Instant seen) {}

  /** Whether an attempt to fetch has ended. */
  public boolean isKnown() {
    return tip != null || !refusal.isEmpty() || !failure.isEmpty();
  }

  RefState failed(String why) {
    return new RefState(tip, refusal, why, fetchedAt);
  }

  RefState refused(String why) {
    return new RefState(tip, why, "", fetchedAt);
  }
}
