package dev.fleetgate.policies.support.crypto;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** ASN.1's strings and times. */
public final class DerText {
  private static final int UTF8 = 12;
  private static final int NUMERIC = 18;
  private static final int PRINTABLE = 19;
  private static final int T61 = 20;
  private static final int IA5 = 22;
  private static final int UTC_TIME = 23;
  private static final int GENERALIZED_TIME = 24;
  private static final int BMP = 30;

  private static final Pattern NUMERIC_TEXT = Pattern.compile("[0-9 ]*+");
  private static final Pattern PRINTABLE_TEXT = Pattern.compile("[a-zA-Z0-9 '()+,./:=?*&-]*+");
  private static final CharMatcher NO_CHARACTER =
      CharMatcher.inRange('\ud800', '\udfff')
          .or(CharMatcher.inRange('\ufdd0', '\ufdef'))
          .or(CharMatcher.inRange('\ufffe', '\uffff'));

  private static final Pattern UTC = Pattern.compile("(\\d{10})(\\d\\d)?(Z|[+-](?!0000)\\d{4})");
  private static final Pattern GENERALIZED = Pattern.compile("\\d{14}(Z|[+-](?!0000)\\d{4})");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssXX", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private DerText() {}

  /** Null if the element is of no string type that Go knows. */
  public static @Nullable String string(Der element) {
    return switch (element.tag()) {
      case UTF8 -> {
        Malformed.unless(Utf8.isWellFormed(element.content()));
        yield new String(element.content(), UTF_8);
      }
      case NUMERIC -> matching(NUMERIC_TEXT, element).group();
      case PRINTABLE -> matching(PRINTABLE_TEXT, element).group();
      case T61 -> new String(element.content(), ISO_8859_1);
      case IA5 -> element.ascii();
      case BMP -> {
        String text = ByteBuffer.wrap(element.content()).asCharBuffer().toString();
        Malformed.unless(NO_CHARACTER.matchesNoneOf(text));
        yield text.endsWith("\0") ? text.substring(0, text.length() - 1) : text;
      }
      default -> null;
    };
  }

  static OffsetDateTime time(Der element) {
    String text;
    if (element.tag() == UTC_TIME) {
      Matcher parts = matching(UTC, element);
      String century = parts.group(1).charAt(0) < '5' ? "20" : "19";
      text = century + parts.group(1) + requireNonNullElse(parts.group(2), "00") + parts.group(3);
    } else {
      text = matching(GENERALIZED, element.as(GENERALIZED_TIME)).group();
    }
    try {
      return OffsetDateTime.parse(text, TIME);
    } catch (DateTimeParseException invalid) {
      throw new Malformed();
    }
  }

  private static Matcher matching(Pattern pattern, Der element) {
    Matcher matcher = pattern.matcher(element.ascii());
    Malformed.unless(matcher.matches());
    return matcher;
  }
}
