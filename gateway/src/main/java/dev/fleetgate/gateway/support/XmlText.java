package dev.fleetgate.gateway.support;

import java.util.regex.Pattern;

/** Makes any text fit for an XML writer, which escapes markup but passes other characters on. */
public final class XmlText {
  /** What XML 1.0 cannot hold, not even escaped. */
  private static final Pattern UNWRITABLE =
      Pattern.compile("[^\\t\\n\\r\\x20-\\x{D7FF}\\x{E000}-\\x{FFFD}\\x{10000}-\\x{10FFFF}]");

  private XmlText() {}

  public static String writable(String text) {
    return UNWRITABLE.matcher(text).replaceAll(" ");
  }
}
