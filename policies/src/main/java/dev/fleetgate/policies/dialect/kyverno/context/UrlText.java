package dev.fleetgate.policies.dialect.kyverno.context;

import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.Percent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A piece of a URL with variables in it. It is cut into its parts before any variable is
 * substituted, so that no value can add a part.
 *
 * @param literals the texts around the variables, so one more than those
 */
record UrlText(List<String> literals, List<VariableTemplate> variables) {
  /** Before a variable, it makes the result a string, in which other types are JSON. */
  private static final String PREFIX = ":";

  /** Gives a variable's text in place, from the literals before and after it. */
  @FunctionalInterface
  interface Escape {
    String apply(String before, String value, String after);
  }

  /** Throws {@link ContextException}. */
  static UrlText parse(String text) {
    List<String> literals = new ArrayList<>();
    List<VariableTemplate> variables = new ArrayList<>();
    int start = 0;
    for (int open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", start)) {
      literals.add(text.substring(start, open));
      start = endOfVariable(text, open);
      variables.add(VariableTemplate.compile(PREFIX + text.substring(open, start)));
    }
    literals.add(text.substring(start));
    return new UrlText(List.copyOf(literals), List.copyOf(variables));
  }

  private static int endOfVariable(String text, int open) {
    int depth = 0;
    for (int at = open; at < text.length(); at++) {
      depth += text.charAt(at) == '{' ? 1 : text.charAt(at) == '}' ? -1 : 0;
      if (depth == 0) {
        return at + 1;
      }
    }
    throw ContextException.invalid("a variable lacks its closing braces");
  }

  /** Cuts at a character of the literals, into at most so many parts. */
  List<UrlText> split(char separator, int limit) {
    List<UrlText> parts = new ArrayList<>();
    List<String> texts = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < literals.size(); i++) {
      String rest = literals.get(i);
      for (int at = rest.indexOf(separator);
          at >= 0 && parts.size() < limit - 1;
          at = rest.indexOf(separator)) {
        texts.add(rest.substring(0, at));
        parts.add(new UrlText(List.copyOf(texts), variables.subList(first, i)));
        texts.clear();
        first = i;
        rest = rest.substring(at + 1);
      }
      texts.add(rest);
    }
    parts.add(new UrlText(List.copyOf(texts), variables.subList(first, variables.size())));
    return parts;
  }

  /** With a slash and the other text after it. */
  UrlText slash(UrlText next) {
    List<String> texts = new ArrayList<>(literals);
    texts.add(texts.remove(texts.size() - 1) + "/" + next.literals.get(0));
    texts.addAll(next.literals.subList(1, next.literals.size()));
    return new UrlText(
        List.copyOf(texts), Stream.concat(variables.stream(), next.variables.stream()).toList());
  }

  /** With the escapes of its literals decoded. In a query, a plus sign is a space. */
  UrlText decoded(boolean query) {
    return new UrlText(literals.stream().map(text -> decode(text, query)).toList(), variables);
  }

  static String decode(String text, boolean query) {
    if (Percent.firstBadEscape(text) >= 0) {
      throw ContextException.invalid("a % must have two hexadecimal digits after it");
    }
    return Percent.decodeText(query ? text.replace('+', ' ') : text);
  }

  /** Null if it has a variable. */
  @Nullable String constant() {
    return variables.isEmpty() ? literals.get(0) : null;
  }

  boolean is(String text) {
    return text.equals(constant());
  }

  /** With the same word for each variable, to check the rest at load. */
  String outline() {
    return String.join("x", literals);
  }

  String render(Function<VariableTemplate, Value> scope) {
    return render(scope, (before, value, after) -> value);
  }

  String render(Function<VariableTemplate, Value> scope, Escape escape) {
    StringBuilder text = new StringBuilder(literals.get(0));
    for (int i = 0; i < variables.size(); i++) {
      String value = scope.apply(variables.get(i)).text().substring(PREFIX.length());
      // A variable next to another has that one as its neighbour, and not the end of the text.
      String before = (i > 0 ? "x" : "") + literals.get(i);
      String after = literals.get(i + 1) + (i + 1 < variables.size() ? "x" : "");
      text.append(escape.apply(before, value, after)).append(literals.get(i + 1));
    }
    return text.toString();
  }
}
