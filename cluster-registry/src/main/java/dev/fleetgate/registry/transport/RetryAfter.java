package dev.fleetgate.registry.transport;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a Retry-After header, which holds seconds or a date. */
public final class RetryAfter {
  /** So that one answer cannot suspend a cluster's caches or audits for long. */
  public static final Duration MAX_WAIT = Duration.ofMinutes(1);

  private static final Pattern SECONDS = Pattern.compile("[0-9]+");
  private static final int MAX_DIGITS = 18;

  private RetryAfter() {}

  /** Between zero and {@link #MAX_WAIT}. Zero for a header that is missing or malformed. */
  static Duration parse(@Nullable String header, Instant now) {
    return parse(header, now, MAX_WAIT);
  }

  /** The same, up to another limit. */
  public static Duration parse(@Nullable String header, Instant now, Duration limit) {
    Duration asked = header == null ? Duration.ZERO : asked(header.strip(), now, limit);
    if (asked.isNegative()) {
      return Duration.ZERO;
    }
    return asked.compareTo(limit) > 0 ? limit : asked;
  }

  private static Duration asked(String text, Instant now, Duration limit) {
    if (SECONDS.matcher(text).matches()) {
      return text.length() > MAX_DIGITS ? limit : Duration.ofSeconds(Long.parseLong(text));
    }
    try {
      return Duration.between(now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
    } catch (DateTimeParseException malformed) {
      return Duration.ZERO;
    }
  }
}
