package dev.fleetgate.policies.dialect.kyverno.condition;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An {@code any} and an {@code all}, which must both hold, or a bare list, which is an older form.
 */
public final class Conditions {
  public static final Conditions ALWAYS = new Conditions(null, List.of(), "");

  private static final List<String> OPERATIONS = List.of("CREATE", "UPDATE", "DELETE", "CONNECT");

  private record Clause(
      VariableTemplate key, ConditionOperator operator, VariableTemplate value, String message) {
    boolean holds(RuleVariables variables) {
      return operator.test(
          substitute(key, "key", variables),
          substitute(value, "value", variables),
          variables.evaluation().steps());
    }
  }

  /** Null if there is none. An empty one never holds. */
  private final @Nullable List<Clause> any;

  private final List<Clause> all;
  private final String separator;

  private Conditions(@Nullable List<Clause> any, List<Clause> all, String separator) {
    this.any = any;
    this.all = all;
    this.separator = separator;
  }

  /** {@code templates} compiles a key or a value, and reports what is wrong with its variables. */
  public static Conditions read(Field field, Function<Field, VariableTemplate> templates) {
    if (!field.present()) {
      return ALWAYS;
    } else if (field.value() instanceof ListValue) {
      return new Conditions(null, clauses(field, templates), ";");
    }
    field.keys("any", "all");
    Field any = field.get("any");
    return new Conditions(
        any.present() ? clauses(any, templates) : null, clauses(field.get("all"), templates), "; ");
  }

  private static List<Clause> clauses(Field list, Function<Field, VariableTemplate> templates) {
    return list.list().stream().map(item -> clause(item, templates)).toList();
  }

  private static Clause clause(Field item, Function<Field, VariableTemplate> templates) {
    item.keys("key", "operator", "value", "message");
    Field key = item.get("key").required();
    Field value = item.get("value");
    if (!item.has("value")) {
      value.required();
    }
    if (key.value().text().replace(" ", "").equals("{{request.operation}}")) {
      checkOperations(value);
    }
    return new Clause(
        templates.apply(key),
        ConditionOperator.read(item.get("operator")),
        templates.apply(value),
        item.get("message").string());
  }

  /** A misspelt operation would turn a rule off in silence. */
  private static void checkOperations(Field value) {
    for (Field operation : value.value() instanceof ListValue ? value.list() : List.of(value)) {
      if (!operation.value().text().contains("{{") && !Wildcard.isIn(operation.value().text())) {
        operation.oneOf(OPERATIONS);
      }
    }
  }

  /** Whether there is nothing to test, so that they always hold. */
  public boolean isEmpty() {
    return any == null && all.isEmpty();
  }

  /** What the keys and the values read. */
  public VariableReads reads() {
    return Stream.concat(any == null ? Stream.empty() : any.stream(), all.stream())
        .map(clause -> clause.key.reads().plus(clause.value.reads()))
        .reduce(VariableReads.NONE, VariableReads::plus);
  }

  /**
   * Throws {@link VariableException}. Each list stops at the condition that decides it, but {@code
   * all} is tried even after {@code any} has failed, so an error in it still counts.
   */
  public ConditionResult evaluate(RuleVariables variables) {
    StringJoiner met = new StringJoiner(separator);
    StringJoiner unmet = new StringJoiner(separator);
    boolean anyHolds = any == null || someGives(true, any, variables, met, unmet);
    boolean allHold = !someGives(false, all, variables, met, unmet);
    return anyHolds && allHold
        ? new ConditionResult(true, met.toString())
        : new ConditionResult(false, unmet.toString());
  }

  private static boolean someGives(
      boolean wanted,
      List<Clause> clauses,
      RuleVariables variables,
      StringJoiner met,
      StringJoiner unmet) {
    for (Clause clause : clauses) {
      boolean holds = clause.holds(variables);
      if (!clause.message.isEmpty()) {
        (holds ? met : unmet).add(clause.message);
      }
      if (holds == wanted) {
        return true;
      }
    }
    return false;
  }

  private static Value substitute(VariableTemplate template, String part, RuleVariables variables) {
    try {
      return template.substitute(variables);
    } catch (VariableException failure) {
      throw failure.after("failed to substitute variables in condition " + part + ": ");
    }
  }
}
