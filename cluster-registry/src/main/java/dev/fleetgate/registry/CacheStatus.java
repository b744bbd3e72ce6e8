package dev.fleetgate.registry;

/**
 * The state of one kind's cache.
 *
 * @param detail why it is not synced, such as the missing permission; otherwise empty
 */
public record CacheStatus(Kind kind, State state, int objects, String detail) {
  /** In every state but {@code SYNCED}, requests are served by direct lookups. */
  public enum State {
    SYNCING,
    SYNCED,
    STALE,
    FORBIDDEN,
    UNREACHABLE,
    NOT_SERVED,
    TOO_LARGE,
    /** {@code maxStaleness} is zero. */
    DISABLED
  }
}
