package dev.fleetgate.policies.dialect.kyverno.exception;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.support.golang.GoDuration;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the label that tells Kyverno's cleanup controller when to delete an object. */
final class TimeToLive {
  private static final String LABEL = "cleanup.kyverno.io/ttl";
  private static final int MAX_LABEL_LENGTH = 63;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HHmmss'Z'");
  private static final Pattern TERM = Pattern.compile("(\\d{1,9})([a-z]+)");

  /** A unit by its abbreviations, or by any word that starts with the last of its names. */
  private record Unit(Duration length, List<String> names) {
    boolean isCalled(String word) {
      return names.contains(word) || word.startsWith(names.get(names.size() - 1));
    }
  }

  private static final List<Unit> UNITS =
      List.of(
          new Unit(Duration.ofSeconds(1), List.of("s", "sec")),
          new Unit(Duration.ofMinutes(1), List.of("m", "min")),
          new Unit(Duration.ofHours(1), List.of("h", "hr", "hour")),
          new Unit(Duration.ofDays(1), List.of("d", "day")),
          new Unit(Duration.ofDays(7), List.of("w", "wk", "week")));

  private TimeToLive() {}

  /** Null without the label. */
  static @Nullable Instant expiry(Field metadata) {
    if (!metadata.get("labels").has(LABEL)) {
      return null;
    }
    Field label = metadata.get("labels").get(LABEL);
    String text = label.string();
    Duration duration = duration(text);
    if (duration != null) {
      return afterCreation(duration, metadata.get("creationTimestamp"), label);
    }
    try {
      LocalDateTime time =
          text.contains("T")
              ? LocalDateTime.parse(text, TIME)
              : LocalDate.parse(text).atStartOfDay();
      return time.toInstant(ZoneOffset.UTC);
    } catch (DateTimeParseException error) {
      label.error(
          "must be a date such as 2030-01-31, a time such as 2030-01-31T180000Z, or a duration such as 14d");
      return Instant.EPOCH;
    }
  }

  /** Counting from the load would start the time again at every restart. */
  private static Instant afterCreation(Duration duration, Field creation, Field label) {
    try {
      return OffsetDateTime.parse(creation.value().text()).toInstant().plus(duration);
    } catch (DateTimeException error) {
      label.error(
          "a duration counts from metadata.creationTimestamp, which is missing or is no time;"
              + " add it, or write a date such as 2030-01-31");
      return Instant.EPOCH;
    }
  }

  private static @Nullable Duration duration(String text) {
    OptionalLong nanos = GoDuration.parse(text);
    if (nanos.isPresent()) {
      return Duration.ofNanos(nanos.getAsLong());
    }
    if (text.length() > MAX_LABEL_LENGTH) {
      return null;
    }
    Matcher term = TERM.matcher(text.toLowerCase(Locale.ROOT));
    Duration sum = Duration.ZERO;
    int at = 0;
    do {
      if (!term.region(at, text.length()).lookingAt()) {
        return null;
      }
      Unit unit =
          UNITS.stream().filter(each -> each.isCalled(term.group(2))).findAny().orElse(null);
      if (unit == null) {
        return null;
      }
      sum = sum.plus(unit.length.multipliedBy(Long.parseLong(term.group(1))));
      at = term.end();
    } while (at < text.length());
    return sum;
  }
}
