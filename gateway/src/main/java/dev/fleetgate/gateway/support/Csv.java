package dev.fleetgate.gateway.support;

import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** Writes CSV that is safe in a terminal, and in a spreadsheet. */
public final class Csv {
  /** Matches a cell that a spreadsheet would run as a formula. */
  private static final Pattern FORMULA = Pattern.compile("^\\s*[=+@-]");

  private Csv() {}

  /** With its line end. */
  public static String row(List<String> cells) {
    return cells.stream()
        .map(text -> CharMatcher.javaIsoControl().replaceFrom(text, ' '))
        .map(text -> FORMULA.matcher(text).find() ? "'" + text : text)
        .map(StringEscapeUtils::escapeCsv)
        .collect(Collectors.joining(",", "", "\r\n"));
  }
}
