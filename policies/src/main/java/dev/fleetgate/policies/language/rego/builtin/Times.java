package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.support.golang.GoDuration;
import dev.fleetgate.policies.support.golang.GoText;
import dev.fleetgate.policies.support.golang.TimeParser;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code time.*}. A time is nanoseconds since 1970, or that and a zone. */
final class Times {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final int STEPS_PER_TIME = 20;
  private static final Pattern LONG_UNIT =
      Pattern.compile("(?<![\\d.])(\\d++\\.?+\\d*+|\\.\\d++)([dwy])");

  private Times() {}

  /** The evaluation's time, in nanoseconds since 1970. */
  static Value now(FactReader facts) {
    return IntValue.of(ChronoUnit.NANOS.between(Instant.EPOCH, facts.now()));
  }

  static void define(BuiltinTable table) {
    table.addImpure("time.now_ns", 0, (arguments, meter, facts) -> now(facts));
    table.add(
        "time.parse_ns", (layout, text, meter) -> parse(Operands.string(layout), text, meter));
    table.add("time.parse_rfc3339_ns", (text, meter) -> parse("RFC3339", text, meter));
    table.add("time.parse_duration_ns", Times::parseDuration);
    table.add("time.format", Times::format);
    table.add("time.add_date", 4, Times::addDate);
    table.add("time.diff", Times::difference);
    define(
        table,
        "time.date",
        at -> Results.integers(at.getYear(), at.getMonthValue(), at.getDayOfMonth()));
    define(
        table, "time.clock", at -> Results.integers(at.getHour(), at.getMinute(), at.getSecond()));
    define(table, "time.weekday", at -> new StringValue(TimeFormats.name(at.getDayOfWeek())));
  }

  private static void define(
      BuiltinTable table, String name, Function<ZonedDateTime, Value> reading) {
    table.add(name, (time, meter) -> reading.apply(time(time, meter)));
  }

  private static ZonedDateTime time(Value value, RegoMeter meter) {
    meter.work(STEPS_PER_TIME);
    meter.allocateItems(4);
    List<Value> parts = value instanceof ListValue ? value.items() : List.of(value);
    Undefined.unless(!parts.isEmpty() && (parts.size() < 3 || parts.get(2) instanceof StringValue));
    BigInteger nanos = Operands.bigInteger(parts.get(0), meter);
    Undefined.unless(nanos.bitLength() < Long.SIZE);
    ZoneId zone = TimeZones.find(parts.size() < 2 ? "" : Operands.scanned(parts.get(1), meter));
    return Instant.ofEpochSecond(0, nanos.longValue()).atZone(zone);
  }

  private static Value nanos(long seconds, int fraction) {
    BigInteger nanos =
        BigInteger.valueOf(seconds)
            .multiply(BigInteger.valueOf(NANOS_PER_SECOND))
            .add(BigInteger.valueOf(fraction));
    Undefined.unless(nanos.bitLength() < Long.SIZE);
    return Numbers.of(nanos);
  }

  private static Value parse(String layout, Value text, RegoMeter meter) {
    Instant time =
        Undefined.ifNull(
                TimeParser.parse(
                    TimeFormats.layout(layout, meter), Operands.parsed(text, meter), meter))
            .instant();
    return nanos(time.getEpochSecond(), time.getNano());
  }

  private static Value format(Value value, RegoMeter meter) {
    ZonedDateTime time = time(value, meter);
    String layout = value.items().size() > 2 ? value.items().get(2).text() : "";
    return TimeFormats.format(
        TimeFormats.layout(layout.isEmpty() ? "RFC3339Nano" : layout, meter), time, meter);
  }

  /** OPA adds days, weeks and years of 365 days to Go's units, by turning them into hours. */
  private static Value parseDuration(Value value, RegoMeter meter) {
    String text = Operands.string(value);
    meter.work(STEPS_PER_TIME + 10L * text.length());
    Matcher terms = LONG_UNIT.matcher(text);
    String inHours =
        terms.replaceAll(
            term -> {
              int days = term.group(2).equals("d") ? 1 : term.group(2).equals("w") ? 7 : 365;
              double hours = Double.parseDouble(term.group(1)) * (24 * days);
              Undefined.unless(Double.isFinite(hours));
              return GoText.shortest(hours).toPlainString() + "h";
            });
    return IntValue.of(GoDuration.parse(inHours).orElseThrow(Undefined::new));
  }

  /** A day past the end of its month runs on into the next. */
  private static Value addDate(Value[] arguments, RegoMeter meter) {
    ZonedDateTime time = time(arguments[0], meter);
    try {
      long local =
          time.toLocalDateTime()
              .withDayOfMonth(1)
              .plusYears(Operands.integer(arguments[1]))
              .plusMonths(Operands.integer(arguments[2]))
              .plusDays(Operands.integer(arguments[3]))
              .plusDays(time.getDayOfMonth() - 1L)
              .toEpochSecond(ZoneOffset.UTC);
      // Where the clocks change, Go settles on the offset that two guesses lead to.
      long guess = local - offsetAt(local, time.getZone());
      return nanos(local - offsetAt(guess, time.getZone()), time.getNano());
    } catch (DateTimeException | ArithmeticException outOfRange) {
      throw Undefined.after(meter);
    }
  }

  private static int offsetAt(long second, ZoneId zone) {
    return zone.getRules().getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
  }

  /** Subtracts field by field, in the first time's zone, borrowing the earlier month's days. */
  private static Value difference(Value left, Value right, RegoMeter meter) {
    ZonedDateTime first = time(left, meter);
    ZonedDateTime second = time(right, meter).withZoneSameInstant(first.getZone());
    ZonedDateTime early = first.isAfter(second) ? second : first;
    long[] from = fields(early);
    long[] difference = fields(first.isAfter(second) ? first : second);
    int[] radix = {0, 12, early.toLocalDate().lengthOfMonth(), 24, 60, 60};
    for (int i = from.length - 1; i >= 0; i--) {
      difference[i] -= from[i];
      if (i > 0 && difference[i] < 0) {
        difference[i] += radix[i];
        difference[i - 1]--;
      }
    }
    return Results.integers(difference);
  }

  private static long[] fields(ZonedDateTime at) {
    return new long[] {
      at.getYear(),
      at.getMonthValue(),
      at.getDayOfMonth(),
      at.getHour(),
      at.getMinute(),
      at.getSecond()
    };
  }
}
