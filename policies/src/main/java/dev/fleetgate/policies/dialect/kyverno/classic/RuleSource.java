package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Refusal;

/**
 * The rule that a reader is reading. {@link VariableLint} reports the mistakes in its variables.
 *
 * @param object its policy, as messages name it
 * @param namespace empty for a ClusterPolicy
 */
record RuleSource(String object, String namespace, String rule) {
  void refuse(Field at, String feature, String reason) {
    at.refuse(new Refusal(object, rule, feature, reason));
  }

  VariableTemplate template(Field field) {
    return VariableTemplate.compile(field.value());
  }

  /** The {@code list} of a {@code foreach}. */
  VariableQuery query(Field field) {
    VariableQuery query = VariableQuery.compile(field.requiredString());
    query.refusals().forEach(reason -> refuse(field, "JMESPath", reason));
    if (field.present()) {
      query.syntaxErrors().forEach(error -> field.warn(error + "; no element is ever looked at"));
    }
    return query;
  }

  Conditions conditions(Field field) {
    return Conditions.read(field, this::template);
  }
}
