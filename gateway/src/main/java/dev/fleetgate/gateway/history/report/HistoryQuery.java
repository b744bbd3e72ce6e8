package dev.fleetgate.gateway.history.report;

import com.google.common.collect.Maps;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/**
 * A period, which excludes {@code to}, and the values to keep.
 *
 * @param filters a row has one of the values of each
 */
public record HistoryQuery(Instant from, Instant to, Map<Filter, List<String>> filters) {
  private static final Duration DEFAULT_LENGTH = Duration.ofDays(30);
  private static final int MAX_VALUES = 1000;
  private static final List<String> ACTIONS =
      List.of("deny", "warn", "audit", "shadow", "exempted");

  public enum Filter {
    CLUSTER,
    NAMESPACE,
    SET,
    POLICY,
    OWNER,
    ACTION,
    KIND,
    NAME
  }

  /** An empty time takes its default. A date stands for the whole day, in UTC. */
  public static HistoryQuery parse(
      String from, String to, Map<Filter, List<String>> filters, Instant now)
      throws InvalidQueryException {
    Instant start = from.isEmpty() ? null : time("from", from, 0);
    Instant latest = start != null && start.isAfter(now) ? start : now;
    Instant end =
        to.isEmpty() ? latest.truncatedTo(ChronoUnit.MILLIS).plusMillis(1) : time("to", to, 1);
    if (start != null && !start.isBefore(end)) {
      throw new InvalidQueryException("from must lie before to");
    }
    HistoryQuery query =
        new HistoryQuery(
            start == null ? end.minus(DEFAULT_LENGTH) : start,
            end,
            Map.copyOf(Maps.filterValues(filters, values -> !values.isEmpty())));
    if (!ACTIONS.containsAll(query.values(Filter.ACTION))) {
      throw new InvalidQueryException("action must be one of " + String.join(", ", ACTIONS));
    }
    if (filters.values().stream().anyMatch(values -> values.size() > MAX_VALUES)) {
      throw new InvalidQueryException("a filter may have " + MAX_VALUES + " values at most");
    }
    return query;
  }

  private static Instant time(String name, String text, int daysToAdd)
      throws InvalidQueryException {
    try {
      if (text.matches("\\d{4}-\\d\\d-\\d\\d")) {
        return LocalDate.parse(text).plusDays(daysToAdd).atStartOfDay().toInstant(ZoneOffset.UTC);
      } else if (text.matches("\\d{4}-.*")) {
        // In a URL, an offset's plus sign arrives as a space.
        String strict = text.replaceFirst(" (\\d\\d:\\d\\d)$", "+$1").replace(' ', 'T');
        return OffsetDateTime.parse(strict).toInstant().truncatedTo(ChronoUnit.MILLIS);
      }
    } catch (DateTimeException malformed) {
      throw invalidTime(name);
    }
    throw invalidTime(name);
  }

  private static InvalidQueryException invalidTime(String name) {
    return new InvalidQueryException(
        name
            + " must be a date, such as 2026-11-01, or a time with a zone, such as 2026-11-01T08:00:00Z");
  }

  List<String> values(Filter filter) {
    return filters.getOrDefault(filter, List.of());
  }

  boolean has(Filter filter) {
    return filters.containsKey(filter);
  }

  boolean accepts(Filter filter, String value) {
    return !has(filter) || values(filter).contains(value);
  }

  /** Whether something that held from {@code start} to {@code end} touches the period. */
  boolean overlaps(Instant start, Instant end) {
    return start.isBefore(to) && !end.isBefore(from);
  }
}
