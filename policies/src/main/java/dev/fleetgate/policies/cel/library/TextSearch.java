package dev.fleetgate.policies.cel.library;

import dev.fleetgate.policies.cel.runtime.Meter;

/**
 * Finds one string in another. The JDK's search is quadratic at worst and cannot be interrupted, so
 * it looks only for a short start of the needle, and each candidate is paid for.
 */
final class TextSearch {
  private static final int ANCHOR_LENGTH = 16;

  private TextSearch() {}

  static int first(String text, String needle, int from, Meter meter) {
    String anchor = anchor(needle);
    for (int at = text.indexOf(anchor, from); at >= 0; at = text.indexOf(anchor, at + 1)) {
      if (confirm(text, needle, at, meter)) {
        return at;
      }
    }
    return -1;
  }

  static int last(String text, String needle, int from, Meter meter) {
    String anchor = anchor(needle);
    for (int at = text.lastIndexOf(anchor, from); at >= 0; at = text.lastIndexOf(anchor, at - 1)) {
      if (confirm(text, needle, at, meter)) {
        return at;
      }
    }
    return -1;
  }

  private static String anchor(String needle) {
    return needle.substring(0, Math.min(ANCHOR_LENGTH, needle.length()));
  }

  private static boolean confirm(String text, String needle, int at, Meter meter) {
    meter.scan(10L + needle.length());
    return text.startsWith(needle, at);
  }
}
