package dev.fleetgate.policies.support.golang;

import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A glob of go-wildcard, which Kyverno uses: {@code *} is any text, {@code ?} is one code point,
 * and nothing can be escaped. Each part between stars is taken at its leftmost place, so a match
 * never backtracks. Only a search for a part that holds {@code ?} can read a character more than a
 * fixed number of times, and it pays for each try.
 */
public final class Wildcard {
  /** The JDK's search is quadratic at worst, so it gets no longer needle than this. */
  private static final int SHORT_NEEDLE = 16;

  private final String glob;

  /** The texts before, between and after the stars. Only the first and the last can be empty. */
  private final String[] parts;

  private final boolean hasQuestionMark;

  private Wildcard(String glob) {
    this.glob = glob;
    this.hasQuestionMark = glob.indexOf('?') >= 0;
    List<String> found = new ArrayList<>();
    int start = 0;
    for (int star = glob.indexOf('*'); star >= 0; star = glob.indexOf('*', start)) {
      if (start == 0 || star > start) {
        found.add(glob.substring(start, star));
      }
      start = star + 1;
    }
    found.add(glob.substring(start));
    this.parts = found.toArray(String[]::new);
  }

  public static Wildcard of(String glob) {
    return new Wildcard(glob);
  }

  /** Whether the text has a star or a question mark. */
  public static boolean isIn(String text) {
    return text.indexOf('*') >= 0 || text.indexOf('?') >= 0;
  }

  public static boolean anyMatches(List<Wildcard> globs, String text, StepMeter meter) {
    for (Wildcard glob : globs) {
      if (glob.matches(text, meter)) {
        return true;
      }
    }
    return false;
  }

  /** For a glob that is used once. */
  public static boolean matches(String glob, String text, StepMeter meter) {
    meter.work(1 + glob.length() / 4);
    return isIn(glob) ? of(glob).matches(text, meter) : glob.equals(text);
  }

  public boolean matches(String text, StepMeter meter) {
    meter.work(parts.length + glob.length() / 10);
    if (parts.length == 1 && !hasQuestionMark) {
      return glob.equals(text);
    }
    int at = endOfMatch(parts[0], text, 0);
    if (at < 0 || parts.length == 1) {
      return at == text.length();
    }
    if (parts.length > 2) {
      meter.work(text.length() / 10);
    }
    for (int i = 1; i < parts.length - 1 && at >= 0; i++) {
      at = endOfFirst(parts[i], text, at, meter);
    }
    return at >= 0 && endsWith(parts[parts.length - 1], text, at);
  }

  /** Where the part ends if it stands at this place, or else -1. */
  private static int endOfMatch(String part, String text, int start) {
    int at = start;
    for (int i = 0; i < part.length(); i++) {
      char wanted = part.charAt(i);
      if (at == text.length() || (wanted != '?' && wanted != text.charAt(at))) {
        return -1;
      }
      at += wanted == '?' ? Character.charCount(text.codePointAt(at)) : 1;
    }
    return at;
  }

  private static boolean endsWith(String part, String text, int earliest) {
    int at = text.length();
    for (int i = part.length() - 1; i >= 0; i--) {
      char wanted = part.charAt(i);
      if (at <= earliest || (wanted != '?' && wanted != text.charAt(at - 1))) {
        return false;
      }
      at -= wanted == '?' ? Character.charCount(text.codePointBefore(at)) : 1;
    }
    return true;
  }

  private int endOfFirst(String part, String text, int from, StepMeter meter) {
    if (!hasQuestionMark || part.indexOf('?') < 0) {
      int start =
          part.length() <= SHORT_NEEDLE ? text.indexOf(part, from) : search(part, text, from);
      return start < 0 ? -1 : start + part.length();
    }
    for (int at = from;
        at + part.length() <= text.length();
        at += Character.charCount(text.codePointAt(at))) {
      meter.work(1 + part.length() / 10);
      int end = endOfMatch(part, text, at);
      if (end >= 0) {
        return end;
      }
    }
    return -1;
  }

  /** Knuth, Morris and Pratt's search. */
  private static int search(String needle, String text, int from) {
    int[] borders = new int[needle.length()];
    for (int i = 1; i < needle.length(); i++) {
      borders[i] = advance(needle, borders, borders[i - 1], needle.charAt(i));
    }
    int matched = 0;
    for (int at = from; at < text.length(); at++) {
      matched = advance(needle, borders, matched, text.charAt(at));
      if (matched == needle.length()) {
        return at + 1 - matched;
      }
    }
    return -1;
  }

  private static int advance(String needle, int[] borders, int matched, char next) {
    int length = matched;
    while (length > 0 && needle.charAt(length) != next) {
      length = borders[length - 1];
    }
    return needle.charAt(length) == next ? length + 1 : 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Wildcard wildcard && wildcard.glob.equals(glob);
  }

  @Override
  public int hashCode() {
    return glob.hashCode();
  }

  @Override
  public String toString() {
    return glob;
  }
}
