package dev.fleetgate.policies.model.kubernetes;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.util.HexFormat;

/**
 * The parts of an image reference. Every image of every review is parsed, and a regular expression
 * took a quarter of a cached verification's time. {@code ImageInfoTest} has that expression.
 */
public final class ImageGrammar {
  private static final int MAX_TAG_LENGTH = 128;
  private static final int ALGORITHM_LENGTH = "sha256:".length();
  private static final CharMatcher IPV6 = CharMatcher.anyOf("0123456789abcdefABCDEF:");

  private ImageGrammar() {}

  public static boolean isTag(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!isAlphanumeric(c) && c != '_' && (i == 0 || (c != '.' && c != '-'))) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_TAG_LENGTH;
  }

  public static boolean isDigest(String text) {
    String algorithm =
        switch (text.length() - ALGORITHM_LENGTH) {
          case 64 -> "sha256:";
          case 96 -> "sha384:";
          case 128 -> "sha512:";
          default -> null;
        };
    if (algorithm == null || !text.startsWith(algorithm)) {
      return false;
    }
    for (int i = ALGORITHM_LENGTH; i < text.length(); i++) {
      char c = text.charAt(i);
      // HexFormat looks in a table, whereas comparisons would mispredict on random digits.
      if (!HexFormat.isHexDigit(c) || Ascii.isUpperCase(c)) {
        return false;
      }
    }
    return true;
  }

  /** A name or a bracketed IPv6 address, with an optional port. */
  static boolean isHost(String text) {
    int end = text.length();
    while (end > 0 && isDigit(text.charAt(end - 1))) {
      end--;
    }
    boolean hasPort = end > 0 && end < text.length() && text.charAt(end - 1) == ':';
    String host = hasPort ? text.substring(0, end - 1) : text;
    boolean bracketed = host.length() > 2 && host.startsWith("[") && host.endsWith("]");
    return bracketed
        ? IPV6.matchesAllOf(host.substring(1, host.length() - 1))
        : isJoined(host, false);
  }

  static boolean isPath(String text) {
    return isJoined(text, true);
  }

  /** Whether it is words with one separator between each two. */
  private static boolean isJoined(String text, boolean inPath) {
    char last = 0;
    int separators = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isAlphanumeric(c) && !(inPath && Ascii.isUpperCase(c))) {
        separators = 0;
      } else {
        boolean fits =
            separators == 0
                ? i > 0 && (c == '.' || c == '-' || (inPath && (c == '_' || c == '/')))
                : c == last && (c == '-' || (c == '_' && separators == 1));
        if (!fits) {
          return false;
        }
        separators++;
      }
      last = c;
    }
    return !text.isEmpty() && separators == 0;
  }

  private static boolean isAlphanumeric(char c) {
    return Ascii.isLowerCase(c) || isDigit(c) || Ascii.isUpperCase(c);
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }
}
