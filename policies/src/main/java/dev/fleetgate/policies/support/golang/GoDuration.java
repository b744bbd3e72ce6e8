package dev.fleetgate.policies.support.golang;

import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes a duration such as {@code 1h30m}, which is held in nanoseconds. */
public final class GoDuration {
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  /** Digits of a fraction past the eighteenth cannot change the number of nanoseconds. */
  private static final Pattern TERM =
      Pattern.compile("(?=\\.?\\d)0*+(\\d{0,19}+)(?:\\.(\\d{0,18}+)\\d*+)?(ns|[uµμ]s|ms|s|m|h)");

  private GoDuration() {}

  public static OptionalLong parse(String text) {
    boolean negative = text.startsWith("-");
    int at = negative || text.startsWith("+") ? 1 : 0;
    if (text.substring(at).equals("0")) {
      return OptionalLong.of(0);
    }
    if (!text.endsWith("s") && !text.endsWith("m") && !text.endsWith("h")) {
      return OptionalLong.empty();
    }
    Matcher term = TERM.matcher(text);
    BigInteger nanos = BigInteger.ZERO;
    do {
      if (!term.region(at, text.length()).lookingAt()) {
        return OptionalLong.empty();
      }
      nanos = nanos.add(nanosOf(term));
      at = term.end();
    } while (at < text.length());
    nanos = negative ? nanos.negate() : nanos;
    if (nanos.bitLength() > 63) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(nanos.longValue());
  }

  /** Such as {@code 1h0m0.5s}; below a second, in the largest unit that gives a whole part. */
  public static String format(long nanos) {
    String sign = nanos < 0 ? "-" : "";
    long seconds = Math.abs(nanos / NANOS_PER_SECOND);
    long rest = Math.abs(nanos % NANOS_PER_SECOND);
    if (seconds == 0 && rest > 0) {
      return sign
          + (rest < 1000
              ? rest + "ns"
              : rest < 1_000_000 ? decimal(rest, 3) + "µs" : decimal(rest, 6) + "ms");
    }
    return sign
        + (seconds >= 3600 ? seconds / 3600 + "h" : "")
        + (seconds >= 60 ? seconds / 60 % 60 + "m" : "")
        + decimal(seconds % 60 * NANOS_PER_SECOND + rest, 9)
        + "s";
  }

  private static String decimal(long digits, int scale) {
    return BigDecimal.valueOf(digits, scale).stripTrailingZeros().toPlainString();
  }

  private static BigInteger nanosOf(Matcher term) {
    long unit =
        switch (term.group(3)) {
          case "h" -> 3600 * NANOS_PER_SECOND;
          case "m" -> 60 * NANOS_PER_SECOND;
          case "s" -> NANOS_PER_SECOND;
          case "ms" -> 1_000_000;
          case "ns" -> 1;
          default -> 1000;
        };
    String fraction = Strings.nullToEmpty(term.group(2));
    double part = Double.parseDouble("0" + fraction) * (unit / Math.pow(10, fraction.length()));
    return new BigInteger("0" + term.group(1))
        .multiply(BigInteger.valueOf(unit))
        .add(BigInteger.valueOf((long) part));
  }
}
