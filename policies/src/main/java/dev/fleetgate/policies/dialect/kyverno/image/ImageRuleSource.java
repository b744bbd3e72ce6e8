package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Refusal;

/**
 * The {@code verifyImages} rule that is being read.
 *
 * @param namespace empty for a ClusterPolicy
 */
public record ImageRuleSource(Manifest policy, String namespace, String rule) {
  void refuse(Field at, String feature, String reason) {
    at.refuse(new Refusal(policy.toString(), rule, feature, reason));
  }

  static Conditions conditions(Field field) {
    return Conditions.read(field, part -> VariableTemplate.compile(part.value()));
  }
}
