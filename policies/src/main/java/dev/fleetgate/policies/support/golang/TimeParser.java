package dev.fleetgate.policies.support.golang;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a time by a Go layout. A zone's abbreviation is checked, and counts as UTC. */
public final class TimeParser {
  private static final String SIGNED_HOURS = "[-+](?=\\d)0*+(?:1\\d|2[0-3]|\\d)?+(?!\\d)";
  private static final Pattern ZONE =
      Pattern.compile(
          "UTC|ChST|MeST|GMT(?:"
              + SIGNED_HOURS
              + ")?|"
              + SIGNED_HOURS
              + "|(?:[A-Z]{3,4}T|WITA|[A-Z]{3})(?![A-Z])");
  private static final int NANO_DIGITS = 9;
  private static final int STEPS_FOR_STACK_TRACE = 500;

  private final String text;
  private int at;
  private int year;
  private int month = -1;
  private int day = -1;
  private int dayOfYear = -1;
  private int hour;
  private int minute;
  private int second;
  private int nanos;
  private int offset;
  private boolean hasOffset;
  private int offsetInZoneName;
  private boolean utc;
  private boolean morning;
  private boolean afternoon;

  private TimeParser(String text) {
    this.text = text;
  }

  /**
   * A time that was read.
   *
   * @param offset of the zone that it is shown in, in seconds; it may exceed Java's 18 hours
   */
  public record Time(Instant instant, int offset) {}

  /** Null if the text does not fit the layout. The caller pays for the length of both. */
  public static @Nullable Time parse(TimeLayout layout, String text, StepMeter meter) {
    try {
      return new TimeParser(text).read(layout.pieces());
    } catch (Misfit misfit) {
      return null;
    } catch (DateTimeException noSuchDay) {
      meter.work(STEPS_FOR_STACK_TRACE);
      return null;
    }
  }

  private Time read(List<TimeLayout.Piece> pieces) {
    for (int i = 0; i < pieces.size(); i++) {
      TimeLayout.Piece piece = pieces.get(i);
      literal(piece.literal());
      if (piece.isFraction()) {
        fraction(piece.field());
      } else if (!piece.field().isEmpty()) {
        field(piece.field(), pieces.get(i + 1).isFraction());
      }
    }
    require(at == text.length());
    return new Time(result(), utc ? 0 : hasOffset ? offset : offsetInZoneName);
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new Misfit();
    }
  }

  private static final class Misfit extends RuntimeException {
    Misfit() {
      super(null, null, false, false);
    }
  }

  /** A run of spaces matches any run of spaces, or the end. */
  private void literal(String literal) {
    for (int i = 0; i < literal.length(); i++) {
      char expected = literal.charAt(i);
      if (expected != ' ') {
        require(skip(expected));
      } else if (i == 0 || literal.charAt(i - 1) != ' ') {
        require(at == text.length() || text.charAt(at) == ' ');
        skipSpaces(Integer.MAX_VALUE);
      }
    }
  }

  private void field(String field, boolean fractionFollows) {
    int least = field.startsWith("0") ? field.length() : 1;
    skipSpaces(field.lastIndexOf('_') + 1);
    switch (field) {
      case "January", "Jan" -> month = name(Month.values(), field.length() == 3) + 1;
      case "Monday", "Mon" -> name(DayOfWeek.values(), field.length() == 3);
      case "MST" -> zone();
      case "2006" -> year = number(4, 4, 9999);
      case "06" -> year = (number(2, 2, 99) + 31) % 100 + 1969;
      case "1", "01" -> month = number(least, 2, 12);
      case "2", "02", "_2" -> day = number(least, 2, 99);
      case "002", "__2" -> dayOfYear = number(least, 3, 999);
      case "15" -> hour = number(1, 2, 23);
      case "3", "03" -> hour = number(least, 2, 12);
      case "4", "04" -> minute = number(least, 2, 59);
      case "5", "05" -> {
        second = number(least, 2, 59);
        if (!fractionFollows) {
          fraction(".9");
        }
      }
      case "PM", "pm" -> half(field);
      default -> offset(field);
    }
  }

  private void half(String field) {
    if (text.startsWith(field, at)) {
      afternoon = true;
    } else {
      require(text.startsWith(field.equals("PM") ? "AM" : "am", at));
      morning = true;
    }
    at += 2;
  }

  private int name(Enum<?>[] choices, boolean brief) {
    for (int i = 0; i < choices.length; i++) {
      String name = brief ? choices[i].name().substring(0, 3) : choices[i].name();
      if (Ascii.equalsIgnoreCase(
          name, text.substring(at, Math.min(text.length(), at + name.length())))) {
        at += name.length();
        return i;
      }
    }
    throw new Misfit();
  }

  private void zone() {
    Matcher zone = ZONE.matcher(text).region(at, text.length());
    require(text.length() - at >= 3 && zone.lookingAt());
    utc |= zone.group().equals("UTC");
    if (zone.group().startsWith("GMT") && zone.group().length() > 3) {
      offsetInZoneName = 3600 * Integer.parseInt(zone.group().substring(3));
    }
    at = zone.end();
  }

  private void offset(String field) {
    if (field.startsWith("Z") && skip('Z')) {
      utc = true;
      return;
    }
    boolean negative = skip('-');
    require(negative || skip('+'));
    int seconds = number(2, 2, 24) * 3600;
    boolean colons = field.contains(":");
    for (int read = 3, unit = 60; read < field.length(); read += colons ? 3 : 2, unit /= 60) {
      require(!colons || skip(':'));
      seconds += number(2, 2, 60) * unit;
    }
    hasOffset = true;
    offset = negative ? -seconds : seconds;
  }

  /** Zeros ask for exactly so many digits, and nines for any number or none. */
  private void fraction(String field) {
    boolean exact = field.endsWith("0");
    if (!isDigit(at + 1) || !(skip('.') || skip(','))) {
      require(!exact);
      return;
    }
    int start = at;
    while (isDigit(at) && (!exact || at - start < field.length() - 1)) {
      at++;
    }
    require(!exact || at - start == field.length() - 1);
    nanos =
        Integer.parseInt(
            Strings.padEnd(
                text.substring(start, Math.min(at, start + NANO_DIGITS)), NANO_DIGITS, '0'));
  }

  private int number(int minDigits, int maxDigits, int largest) {
    int start = at;
    while (at - start < maxDigits && isDigit(at)) {
      at++;
    }
    require(at - start >= minDigits);
    int number = Integer.parseInt(text, start, at, 10);
    require(number <= largest);
    return number;
  }

  private Instant result() {
    LocalDate date =
        dayOfYear < 0
            ? LocalDate.of(year, Math.abs(month), Math.abs(day))
            : LocalDate.ofYearDay(year, dayOfYear);
    require(
        (month < 0 || month == date.getMonthValue()) && (day < 0 || day == date.getDayOfMonth()));
    int hourOfDay = afternoon && hour < 12 ? hour + 12 : morning && hour == 12 ? 0 : hour;
    return date.atTime(hourOfDay, minute, second, nanos)
        .toInstant(ZoneOffset.UTC)
        .minusSeconds(utc ? 0 : offset);
  }

  private boolean isDigit(int position) {
    return position < text.length() && text.charAt(position) >= '0' && text.charAt(position) <= '9';
  }

  private void skipSpaces(int limit) {
    int skipped = 0;
    while (skipped < limit && skip(' ')) {
      skipped++;
    }
  }

  private boolean skip(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }
}
