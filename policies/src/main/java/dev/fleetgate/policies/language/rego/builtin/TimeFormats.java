package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.TimeLayout;
import java.time.ZonedDateTime;
import java.util.Map;

/** Knows Go's time layouts by their names, and writes a time by a layout. */
final class TimeFormats {
  private static final int STEPS_PER_PIECE = 10;
  private static final int STEPS_PER_ABBREVIATION = 100;

  private static final Map<String, TimeLayout> NAMED =
      Map.of(
          "ANSIC", TimeLayout.of("Mon Jan _2 15:04:05 2006"),
          "UnixDate", TimeLayout.of("Mon Jan _2 15:04:05 MST 2006"),
          "RubyDate", TimeLayout.of("Mon Jan 02 15:04:05 -0700 2006"),
          "RFC822", TimeLayout.of("02 Jan 06 15:04 MST"),
          "RFC822Z", TimeLayout.of("02 Jan 06 15:04 -0700"),
          "RFC850", TimeLayout.of("Monday, 02-Jan-06 15:04:05 MST"),
          "RFC1123", TimeLayout.of("Mon, 02 Jan 2006 15:04:05 MST"),
          "RFC1123Z", TimeLayout.of("Mon, 02 Jan 2006 15:04:05 -0700"),
          "RFC3339", TimeLayout.of("2006-01-02T15:04:05Z07:00"),
          "RFC3339Nano", TimeLayout.of("2006-01-02T15:04:05.999999999Z07:00"));

  private TimeFormats() {}

  /** Pays for one use of it, too. */
  static TimeLayout layout(String nameOrLayout, RegoMeter meter) {
    TimeLayout layout = NAMED.get(nameOrLayout);
    if (layout == null) {
      meter.allocateItems(4L * nameOrLayout.length());
      meter.work(4L * nameOrLayout.length());
      layout = TimeLayout.of(nameOrLayout);
    }
    meter.work((long) STEPS_PER_PIECE * layout.pieces().size());
    return layout;
  }

  static Value format(TimeLayout layout, ZonedDateTime time, RegoMeter meter) {
    MeteredOutput out = new MeteredOutput(meter);
    for (TimeLayout.Piece piece : layout.pieces()) {
      meter.work(piece.field().equals("MST") ? STEPS_PER_ABBREVIATION : 0);
      out.add(piece.literal())
          .add(
              piece.isFraction()
                  ? fraction(time.getNano(), piece.field())
                  : format(time, piece.field()));
    }
    return out.toValue();
  }

  private static String format(ZonedDateTime time, String field) {
    return switch (field) {
      case "" -> "";
      case "January" -> name(time.getMonth());
      case "Jan" -> name(time.getMonth()).substring(0, 3);
      case "Monday" -> name(time.getDayOfWeek());
      case "Mon" -> name(time.getDayOfWeek()).substring(0, 3);
      case "MST" -> TimeZones.abbreviation(time);
      case "2006" -> pad(time.getYear(), field);
      case "06" -> pad(time.getYear() % 100, field);
      case "1", "01" -> pad(time.getMonthValue(), field);
      case "2", "02", "_2" -> pad(time.getDayOfMonth(), field);
      case "002", "__2" -> pad(time.getDayOfYear(), field);
      case "15" -> pad(time.getHour(), field);
      case "3", "03" -> pad((time.getHour() + 11) % 12 + 1, field);
      case "4", "04" -> pad(time.getMinute(), field);
      case "5", "05" -> pad(time.getSecond(), field);
      case "PM" -> time.getHour() < 12 ? "AM" : "PM";
      case "pm" -> time.getHour() < 12 ? "am" : "pm";
      default -> offset(time.getOffset().getTotalSeconds(), field);
    };
  }

  static String name(Enum<?> monthOrDay) {
    return monthOrDay.name().charAt(0) + Ascii.toLowerCase(monthOrDay.name().substring(1));
  }

  static String offset(int seconds, String field) {
    if (seconds == 0 && field.startsWith("Z")) {
      return "Z";
    }
    int size = Math.abs(seconds);
    String colon = field.contains(":") ? ":" : "";
    String whole =
        (seconds <= -60 ? "-" : "+")
            + pad(size / 3600, "00")
            + colon
            + pad(size / 60 % 60, "00")
            + colon
            + pad(size % 60, "00");
    return whole.substring(0, field.length());
  }

  private static String fraction(int nanos, String field) {
    String digits =
        Strings.padStart(Integer.toString(nanos), 9, '0')
            .substring(0, Math.min(9, field.length() - 1));
    if (field.endsWith("9")) {
      digits = CharMatcher.is('0').trimTrailingFrom(digits);
    }
    return digits.isEmpty() ? "" : field.charAt(0) + digits;
  }

  private static String pad(int number, String field) {
    return Strings.padStart(
        Integer.toString(number), field.length(), field.startsWith("_") ? ' ' : '0');
  }
}
