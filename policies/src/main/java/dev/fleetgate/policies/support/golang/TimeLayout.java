package dev.fleetgate.policies.support.golang;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Go time layout: the reference time, Mon Jan 2 15:04:05 MST 2006, written as wanted. */
public record TimeLayout(List<Piece> pieces) {
  private static final Pattern FIELD =
      Pattern.compile(
          "January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|__2|_2(?!006)|[1-5]"
              + "|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0++|9++)(?!\\d)");

  /** Literal text and the field after it, which is empty in the last piece only. */
  public record Piece(String literal, String field) {
    public boolean isFraction() {
      return field.startsWith(".") || field.startsWith(",");
    }
  }

  public static TimeLayout of(String layout) {
    List<Piece> pieces = new ArrayList<>();
    int copied = 0;
    for (Matcher field = FIELD.matcher(layout); field.find(); copied = field.end()) {
      pieces.add(new Piece(layout.substring(copied, field.start()), field.group()));
    }
    pieces.add(new Piece(layout.substring(copied), ""));
    return new TimeLayout(pieces);
  }
}
