package dev.fleetgate.policies.value;

/** Shortens users' text. */
public final class Texts {
  private static final String MORE = "...";

  private Texts() {}

  /** Never within a character, as strict JSON readers refuse half of one. */
  public static String cut(String text, int longest) {
    if (text.length() <= longest) {
      return text;
    }
    int end = longest - MORE.length();
    return text.substring(0, Character.isLowSurrogate(text.charAt(end)) ? end - 1 : end) + MORE;
  }
}
