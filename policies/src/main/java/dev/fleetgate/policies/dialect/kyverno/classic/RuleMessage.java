package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.pattern.PatternResult;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;

/** A validate rule's {@code message}, and the texts that Kyverno builds around it. */
record RuleMessage(String rule, String text, VariableTemplate template) {
  private static final String PREFIX = "validation error: ";

  static RuleMessage read(Field message, RuleSource source) {
    return new RuleMessage(
        source.rule(), message.string(), VariableTemplate.compile(message.string()));
  }

  String ofPattern(PatternResult result, RuleVariables variables) {
    String sentence;
    try {
      sentence = sentence(variables);
    } catch (VariableException error) {
      return unsubstituted(result.message());
    }
    String failure =
        result.path().isEmpty()
            ? " execution error: " + result.message()
            : " failed at path " + result.path();
    return PREFIX + sentence + "rule " + rule + failure;
  }

  String ofAnyPattern(List<PatternResult> results, RuleVariables variables) {
    List<String> failures = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      PatternResult result = results.get(i);
      if (result.outcome() != PatternResult.Outcome.SKIP) {
        String where =
            result.path().isEmpty() ? ": " + result.message() : " at path " + result.path();
        failures.add("rule " + rule + "[" + i + "] failed" + where);
      }
    }
    try {
      return PREFIX + sentence(variables) + String.join(" ", failures);
    } catch (VariableException error) {
      return unsubstituted(String.join(" ", failures));
    }
  }

  /**
   * @param ofConditions the messages of the conditions that held, with their variables still in
   *     them
   */
  String ofDenial(String ofConditions, RuleVariables variables) {
    if (text.isEmpty() && ofConditions.isEmpty()) {
      return PREFIX + "rule " + rule + " failed";
    }
    VariableTemplate whole = template;
    if (!ofConditions.isEmpty()) {
      variables.evaluation().steps().take(text.length() + (long) ofConditions.length());
      whole = VariableTemplate.compile(text.isEmpty() ? ofConditions : text + "; " + ofConditions);
    }
    try {
      return whole.substitute(variables) instanceof StringValue message
          ? message.value()
          : "the produced message didn't resolve to a string, check your policy definition.";
    } catch (VariableException error) {
      return ofConditions;
    }
  }

  /** Empty, or with a full stop and a space at its end. */
  private String sentence(RuleVariables variables) {
    if (text.isEmpty()) {
      return "";
    }
    Value value = template.substitute(variables);
    String message = value instanceof StringValue string ? string.value() : Json.text(value);
    return message + (message.endsWith(".") ? " " : ". ");
  }

  private String unsubstituted(String failure) {
    return PREFIX + "variables substitution error in rule " + rule + " execution error: " + failure;
  }
}
