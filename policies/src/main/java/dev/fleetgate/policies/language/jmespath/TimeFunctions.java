package dev.fleetgate.policies.language.jmespath;

import static dev.fleetgate.policies.language.jmespath.JmesPathType.STRING;

import dev.fleetgate.policies.language.jmespath.JmesPathFunction.Trait;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoDuration;
import dev.fleetgate.policies.support.golang.GoNumbers;
import dev.fleetgate.policies.support.golang.TimeLayout;
import dev.fleetgate.policies.support.golang.TimeParser;
import dev.fleetgate.policies.support.golang.TimeParser.Time;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Kyverno's functions of times, which are RFC 3339 texts. The local zone is UTC. */
public final class TimeFunctions {
  private static final TimeLayout RFC_3339 = TimeLayout.of("2006-01-02T15:04:05Z07:00");

  /** Go rounds times down to multiples of a duration since then. */
  private static final Instant YEAR_ONE = Instant.parse("0001-01-01T00:00:00Z");

  private static final Duration LONGEST = Duration.ofNanos(Long.MAX_VALUE);
  private static final Duration LONGEST_NEGATIVE = Duration.ofNanos(Long.MIN_VALUE);
  private static final int STEPS_PER_TIME = 60;

  private TimeFunctions() {}

  static void define(JmesPathFunctions table) {
    table.add("time_now", Trait.CLOCK, call -> format(call, call.context().now(), 0));
    table.add("time_now_utc", Trait.CLOCK, call -> format(call, call.context().now(), 0));
    table.add("time_since", Trait.CLOCK_BY_DEFAULT, TimeFunctions::since, STRING, STRING, STRING);
    table.add("time_parse", TimeFunctions::parse, STRING, STRING);
    table.add("time_utc", call -> format(call, instant(call, 0), 0), STRING);
    table.add("time_add", TimeFunctions::add, STRING, STRING);
    table.add("time_truncate", TimeFunctions::truncate, STRING, STRING);
    table.add("time_to_cron", TimeFunctions::toCron, STRING);
    table.add(
        "time_diff", call -> between(call, instant(call, 0), instant(call, 1)), STRING, STRING);
    table.add(
        "time_before",
        call -> BoolValue.of(instant(call, 0).isBefore(instant(call, 1))),
        STRING,
        STRING);
    table.add(
        "time_after",
        call -> BoolValue.of(instant(call, 0).isAfter(instant(call, 1))),
        STRING,
        STRING);
    table.add("time_between", TimeFunctions::isBetween, STRING, STRING, STRING);
  }

  private static Time time(JmesPathArguments call, int index, TimeLayout layout) {
    call.context().work(STEPS_PER_TIME);
    Time time = TimeParser.parse(layout, call.parsed(index), call.context());
    if (time == null) {
      throw call.error("argument #" + (index + 1) + " is not a time of the expected layout");
    }
    return time;
  }

  private static Instant instant(JmesPathArguments call, int index) {
    return time(call, index, RFC_3339).instant();
  }

  private static TimeLayout layout(JmesPathArguments call) {
    String layout = call.parsed(0);
    call.context().work(10L * layout.length());
    call.context().allocateItems(4L * layout.length());
    return TimeLayout.of(layout);
  }

  private static long duration(JmesPathArguments call) {
    call.context().work(10L * call.get(1).text().length());
    return GoDuration.parse(call.parsed(1)).orElseThrow(() -> call.error("invalid duration"));
  }

  private static Value since(JmesPathArguments call) {
    TimeLayout layout = call.get(0).text().isEmpty() ? RFC_3339 : layout(call);
    Instant start = time(call, 1, layout).instant();
    boolean untilNow = call.get(2).text().isEmpty();
    return between(call, start, untilNow ? call.context().now() : time(call, 2, layout).instant());
  }

  /** As in Go, a difference of more than 292 years is cut to that. */
  private static Value between(JmesPathArguments call, Instant start, Instant end) {
    Duration span =
        Duration.ofSeconds(
            end.getEpochSecond() - start.getEpochSecond(), end.getNano() - (long) start.getNano());
    long nanos =
        span.compareTo(LONGEST) >= 0
            ? Long.MAX_VALUE
            : span.compareTo(LONGEST_NEGATIVE) <= 0 ? Long.MIN_VALUE : span.toNanos();
    return call.text(GoDuration.format(nanos));
  }

  private static Value isBetween(JmesPathArguments call) {
    Instant time = instant(call, 0);
    Instant start = instant(call, 1);
    Instant end = instant(call, 2);
    return BoolValue.of(time.isAfter(start) && time.isBefore(end));
  }

  /** Any integer as the layout says that the text is seconds since 1970. */
  private static Value parse(JmesPathArguments call) {
    if (GoNumbers.parseInt(call.parsed(0)).isEmpty()) {
      Time time = time(call, 1, layout(call));
      return format(call, time.instant(), time.offset());
    }
    OptionalLong seconds = GoNumbers.parseInt(call.parsed(1));
    if (seconds.isEmpty() || Math.abs((double) seconds.getAsLong()) > 3e16) {
      throw call.error("argument #2 is not a number of seconds");
    }
    return format(call, Instant.ofEpochSecond(seconds.getAsLong()), 0);
  }

  private static Value add(JmesPathArguments call) {
    Time time = time(call, 0, RFC_3339);
    return format(call, time.instant().plusNanos(duration(call)), time.offset());
  }

  private static Value truncate(JmesPathArguments call) {
    Time time = time(call, 0, RFC_3339);
    Instant instant = time.instant();
    long unit = duration(call);
    BigInteger nanos =
        BigInteger.valueOf(instant.getEpochSecond() - YEAR_ONE.getEpochSecond())
            .multiply(BigInteger.valueOf(1_000_000_000))
            .add(BigInteger.valueOf(instant.getNano()));
    long surplus = unit <= 0 ? 0 : nanos.mod(BigInteger.valueOf(unit)).longValue();
    return format(call, instant.minusNanos(surplus), time.offset());
  }

  private static Value toCron(JmesPathArguments call) {
    Time time = time(call, 0, RFC_3339);
    return call.text(cron(time.instant(), time.offset()));
  }

  /** The schedule of that minute, in the time zone with this offset in seconds. */
  public static String cron(Instant time, int offset) {
    LocalDateTime local = local(time, offset);
    return IntStream.of(
            local.getMinute(),
            local.getHour(),
            local.getDayOfMonth(),
            local.getMonthValue(),
            local.getDayOfWeek().getValue() % 7)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining(" "));
  }

  private static LocalDateTime local(Instant time, int offset) {
    return LocalDateTime.ofEpochSecond(time.getEpochSecond() + offset, 0, ZoneOffset.UTC);
  }

  private static Value format(JmesPathArguments call, Instant time, int offset) {
    call.context().work(2 * STEPS_PER_TIME);
    LocalDateTime local = local(time, offset);
    int minutes = Math.abs(offset / 60);
    String zone =
        offset == 0
            ? "Z"
            : String.format(
                Locale.ROOT, "%s%02d:%02d", offset <= -60 ? "-" : "+", minutes / 60, minutes % 60);
    return call.text(
        String.format(
            Locale.ROOT,
            "%s%04d-%3$tm-%3$tdT%3$tT%4$s",
            local.getYear() < 0 ? "-" : "",
            Math.abs(local.getYear()),
            local,
            zone));
  }
}
