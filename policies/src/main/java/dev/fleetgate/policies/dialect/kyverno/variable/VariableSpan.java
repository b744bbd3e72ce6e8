package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.support.golang.GoText;
import java.util.ArrayList;
import java.util.List;

/**
 * A variable in a text.
 *
 * @param end after its closing braces
 * @param shallow true for {@code {{- }}}, whose result is not scanned again
 */
record VariableSpan(int start, int end, String expression, boolean shallow) {
  /**
   * The innermost variables, which may hold single braces one level deep. As in Kyverno, one that
   * directly follows another is found only by the next scan.
   */
  static List<VariableSpan> findAll(String text) {
    List<VariableSpan> spans = new ArrayList<>();
    int at = text.indexOf("{{");
    while (at >= 0) {
      int end = at > 0 && text.charAt(at - 1) == '\\' ? -1 : endOf(text, at + 2);
      if (end >= 0) {
        String inner = GoText.trim(text.substring(at, end).replace("{{", "").replace("}}", ""));
        boolean shallow = inner.startsWith("-");
        spans.add(
            new VariableSpan(at, end, shallow ? GoText.trim(inner.substring(1)) : inner, shallow));
      }
      at = text.indexOf("{{", Math.max(at, end) + 1);
    }
    return spans;
  }

  private static int endOf(String text, int from) {
    boolean inBraces = false;
    for (int i = from; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next == '{' && inBraces) {
        return -1;
      } else if (next == '}' && !inBraces) {
        return text.startsWith("}}", i) ? i + 2 : -1;
      } else if (next == '{' || next == '}') {
        inBraces = !inBraces;
      }
    }
    return -1;
  }

  static String unescape(String text) {
    return text.replace("\\{{", "{{");
  }

  boolean covers(String text) {
    return start == 0 && end == text.length();
  }

  /** The expression that is evaluated for it at this place, and for this kind of request. */
  String source(DocumentPath path, boolean delete) {
    String source = expression.equals("@") ? path.inObject() : expression;
    return delete ? source.replace("request.object", "request.oldObject") : source;
  }
}
