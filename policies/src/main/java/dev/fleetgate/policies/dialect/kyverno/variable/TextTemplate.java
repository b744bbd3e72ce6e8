package dev.fleetgate.policies.dialect.kyverno.variable;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A string with variables, whose expressions are compiled as far as they are known at load. */
final class TextTemplate {
  private final String text;
  private final DocumentPath path;
  private final List<VariableSpan> spans;

  /** By the text between the braces. */
  private final Map<String, VariableExpression> compiled = new HashMap<>();

  private final Map<String, VariableExpression> compiledForDelete = new HashMap<>();
  private final ExpressionSummary summary;

  /** The text with a placeholder for each variable. */
  private final String outline;

  TextTemplate(String text, DocumentPath path) {
    this.text = text;
    this.path = path;
    this.spans = VariableSpan.findAll(text);
    Map<String, ExpressionSummary> all = new LinkedHashMap<>();
    String rest = text;
    List<VariableSpan> found = spans;
    for (int scan = 0; !found.isEmpty() && scan < Substitution.MAX_SCANS; scan++) {
      StringBuilder next = new StringBuilder();
      int copied = 0;
      for (VariableSpan span : found) {
        all.computeIfAbsent(span.expression(), first -> compile(span));
        next.append(rest, copied, span.start()).append(ExpressionSummary.PLACEHOLDER);
        copied = span.end();
      }
      rest = next.append(rest, copied, rest.length()).toString();
      found = found.get(found.size() - 1).shallow() ? List.of() : VariableSpan.findAll(rest);
    }
    this.summary = ExpressionSummary.sum(List.copyOf(all.values()));
    this.outline = VariableSpan.unescape(rest);
  }

  private ExpressionSummary compile(VariableSpan span) {
    String source = span.source(path, false);
    if (source.contains(ExpressionSummary.PLACEHOLDER)) {
      return ExpressionSummary.ofIncomplete(source);
    }
    VariableExpression expression = VariableExpression.compile(source);
    String forDelete = span.source(path, true);
    compiled.put(span.expression(), expression);
    compiledForDelete.put(
        span.expression(),
        forDelete.equals(source) ? expression : VariableExpression.compile(forDelete));
    return expression.summary();
  }

  String text() {
    return text;
  }

  DocumentPath path() {
    return path;
  }

  /** Those that the first scan finds. */
  List<VariableSpan> spans() {
    return spans;
  }

  @Nullable VariableExpression compiled(VariableSpan span, boolean delete) {
    return (delete ? compiledForDelete : compiled).get(span.expression());
  }

  ExpressionSummary summary() {
    return summary;
  }

  String outline() {
    return outline;
  }
}
