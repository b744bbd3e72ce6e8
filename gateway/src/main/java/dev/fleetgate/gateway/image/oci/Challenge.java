package dev.fleetgate.gateway.image.oci;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A way to log in that a WWW-Authenticate header offers. Its names are in lower case. */
record Challenge(String scheme, Map<String, String> parameters) {
  /** A scheme, or a parameter with its quoted or bare value. */
  private static final Pattern PART =
      Pattern.compile("([\\w-]++)(?:\\s*+=\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\s,]*+)))?");

  /** Bearer before Basic. Empty if neither is offered. */
  static Optional<Challenge> best(List<String> headers) {
    List<Challenge> offered = new ArrayList<>();
    Matcher part = PART.matcher(String.join(", ", headers));
    while (part.find()) {
      String name = Ascii.toLowerCase(part.group(1));
      String value =
          part.group(2) != null ? part.group(2).replaceAll("\\\\(.)", "$1") : part.group(3);
      if (value == null) {
        offered.add(new Challenge(name, new HashMap<>()));
      } else if (!offered.isEmpty()) {
        offered.get(offered.size() - 1).parameters.putIfAbsent(name, value);
      }
    }
    return offered.stream()
        .filter(each -> each.isBearer() || each.scheme.equals("basic"))
        .min(Comparator.comparing(each -> !each.isBearer()));
  }

  boolean isBearer() {
    return scheme.equals("bearer");
  }

  /** Empty if it is not given. */
  String parameter(String name) {
    return parameters.getOrDefault(name, "");
  }
}
