package dev.fleetgate.gateway.webhook;

import dev.fleetgate.policies.engine.Phase;
import org.jspecify.annotations.Nullable;

/**
 * What the URL of a review says.
 *
 * @param secret the segment after the cluster's name, if there is one
 * @param timeout the query parameter
 */
record ReviewUrl(String cluster, @Nullable String secret, Phase phase, @Nullable String timeout) {
  private static final String PREFIX = "/clusters/";
  private static final String TIMEOUT = "?timeout=";

  /**
   * The fast path of routing, for a URL as an API server writes it. Null if it needs decoding or
   * normalizing, or has any other form: the router then decides.
   */
  static @Nullable ReviewUrl ofPlain(String uri) {
    if (!uri.startsWith(PREFIX)) {
      return null;
    }
    int clusterEnd = endOfWord(uri, PREFIX.length());
    if (!uri.startsWith("/", clusterEnd)) {
      return null;
    }
    int secondEnd = endOfWord(uri, clusterEnd + 1);
    boolean hasSecret = uri.startsWith("/", secondEnd);
    int phaseStart = (hasSecret ? secondEnd : clusterEnd) + 1;
    int pathEnd = hasSecret ? endOfWord(uri, phaseStart) : secondEnd;
    Phase phase = pathEnd < 0 ? null : phase(uri.substring(phaseStart, pathEnd));
    boolean hasTimeout =
        uri.startsWith(TIMEOUT, pathEnd)
            && endOfWord(uri, pathEnd + TIMEOUT.length()) == uri.length();
    if (phase == null || !(hasTimeout || pathEnd == uri.length())) {
      return null;
    }
    return new ReviewUrl(
        uri.substring(PREFIX.length(), clusterEnd),
        hasSecret ? uri.substring(clusterEnd + 1, secondEnd) : null,
        phase,
        hasTimeout ? uri.substring(pathEnd + TIMEOUT.length()) : null);
  }

  private static @Nullable Phase phase(String segment) {
    return switch (segment) {
      case "validate" -> Phase.VALIDATE;
      case "mutate" -> Phase.MUTATE;
      default -> null;
    };
  }

  /** Negative if no word starts here. None starts with a dot, as a dot segment does. */
  private static int endOfWord(String uri, int start) {
    int end = start;
    while (end < uri.length() && isPlain(uri.charAt(end))) {
      end++;
    }
    return end == start || uri.charAt(start) == '.' ? -1 : end;
  }

  private static boolean isPlain(char next) {
    return (next >= 'a' && next <= 'z')
        || (next >= '0' && next <= '9')
        || (next >= 'A' && next <= 'Z')
        || next == '-'
        || next == '_'
        || next == '.';
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "the URL of " + cluster;
  }
}
