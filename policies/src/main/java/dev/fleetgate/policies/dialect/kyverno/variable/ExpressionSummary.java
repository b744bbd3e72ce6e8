package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What is known at load about some expressions. */
record ExpressionSummary(VariableReads reads, List<String> refusals, List<String> syntaxErrors) {
  static final ExpressionSummary NONE =
      new ExpressionSummary(VariableReads.NONE, List.of(), List.of());

  /** Stands for substituted text. It is a valid name, and valid inside any string. */
  static final String PLACEHOLDER = "_substituted_";

  /** Of an expression that holds placeholders, and so is complete only at run time. */
  static ExpressionSummary ofIncomplete(String source) {
    String number = "7046029254386353";
    for (String standIn : List.of(PLACEHOLDER, number)) {
      VariableExpression guess = VariableExpression.compile(source.replace(PLACEHOLDER, standIn));
      if (guess.parses()) {
        VariableReads names = new VariableReads(Set.of(source), Set.of());
        return new ExpressionSummary(
            guess.reads().endingBefore(standIn).plus(names), guess.summary().refusals, List.of());
      }
    }
    return new ExpressionSummary(
        new VariableReads(Set.of(source), dottedWords(source)), List.of(), List.of());
  }

  /** Takes everything that looks like a path for one. */
  private static Set<List<String>> dottedWords(String source) {
    Set<List<String>> paths = new HashSet<>();
    CharMatcher separators =
        CharMatcher.forPredicate(Character::isLetterOrDigit).or(CharMatcher.anyOf("._")).negate();
    for (String word : Splitter.on(separators).split(source.replace("\"", ""))) {
      List<String> path =
          Splitter.on('.')
              .splitToStream(word)
              .takeWhile(key -> !key.isEmpty() && !key.contains(PLACEHOLDER))
              .toList();
      if (!path.isEmpty()) {
        paths.add(path);
      }
    }
    return paths;
  }

  ExpressionSummary plus(ExpressionSummary other) {
    return sum(List.of(this, other));
  }

  static ExpressionSummary sum(List<ExpressionSummary> all) {
    return new ExpressionSummary(
        VariableReads.sum(all.stream().map(ExpressionSummary::reads).toList()),
        all.stream().flatMap(each -> each.refusals.stream()).distinct().toList(),
        all.stream().flatMap(each -> each.syntaxErrors.stream()).distinct().toList());
  }
}
