package dev.fleetgate.policies.dialect.kyverno.variable;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.policies.language.jmespath.JmesPath;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoText;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One expression, compiled. One that does not parse fails when it is evaluated, as in Kyverno. */
final class VariableExpression {
  /** Expressions that are put together at run time mostly recur. The weight is in characters. */
  private static final Cache<String, VariableExpression> RECENT =
      CacheBuilder.newBuilder()
          .maximumWeight(200_000)
          .<String, VariableExpression>weigher((source, expression) -> 20 + source.length())
          .build();

  private static final int STEPS_PER_CHARACTER = 5;

  private final String source;
  private final @Nullable JmesPath compiled;
  private final @Nullable JmesPathException problem;
  private final VariableReads reads;
  private final boolean readsRoles;
  private final boolean namesImages;

  private VariableExpression(
      String source, @Nullable JmesPath compiled, @Nullable JmesPathException problem) {
    this.source = source;
    this.compiled = compiled;
    this.problem = problem;
    this.reads = new VariableReads(Set.of(source), compiled == null ? Set.of() : compiled.paths());
    this.readsRoles = reads.roles();
    this.namesImages = reads.names("images");
  }

  static VariableExpression compile(String source) {
    try {
      return new VariableExpression(source, JmesPath.compile(GoText.trim(source)), null);
    } catch (JmesPathException problem) {
      return new VariableExpression(source, null, problem);
    }
  }

  /** Costs the same whether or not it is cached, so that no verdict depends on earlier requests. */
  static VariableExpression cached(String source, JmesPathContext context) {
    context.work(20 + (long) STEPS_PER_CHARACTER * source.length());
    VariableExpression expression = RECENT.getIfPresent(source);
    if (expression == null) {
      expression = compile(source);
      RECENT.put(source, expression);
    }
    return expression;
  }

  Value search(Value data, JmesPathContext context) {
    if (compiled == null) {
      throw VariableException.of(incorrectQuery(), Objects.requireNonNull(problem));
    }
    try {
      return compiled.search(data, context);
    } catch (JmesPathException failure) {
      throw VariableException.of("JMESPath query failed: ", failure);
    }
  }

  private String incorrectQuery() {
    return "incorrect query " + Excerpts.shorten(source) + ": ";
  }

  String source() {
    return source;
  }

  VariableReads reads() {
    return reads;
  }

  boolean readsRoles() {
    return readsRoles;
  }

  boolean namesImages() {
    return namesImages;
  }

  boolean parses() {
    return compiled != null;
  }

  ExpressionSummary summary() {
    return new ExpressionSummary(
        reads,
        compiled == null ? List.of() : compiled.refusals(),
        problem == null ? List.of() : List.of(incorrectQuery() + problem.getMessage()));
  }
}
