package dev.fleetgate.policies.dialect.vap;

import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.Patcher;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;
import java.util.Optional;

/**
 * A MutatingAdmissionPolicy.
 *
 * @param reinvoked its {@code reinvocationPolicy} is IfNeeded
 */
record MutatingDefinition(PolicySpec spec, List<Patcher> patchers, boolean reinvoked)
    implements PolicyPart.Definition {
  static final String KIND = "MutatingAdmissionPolicy";

  static MutatingDefinition read(String name, Field spec) {
    spec.keys(
        "matchConstraints",
        "paramKind",
        "matchConditions",
        "variables",
        "mutations",
        "failurePolicy",
        "reinvocationPolicy");
    refuseDelete(spec.get("matchConstraints"));
    Expressions expressions = Expressions.ofPolicy(spec);
    Field reinvocation = spec.get("reinvocationPolicy");
    return new MutatingDefinition(
        PolicySpec.read(name, spec, expressions),
        spec.get("mutations").nonEmptyList().stream()
            .flatMap(field -> Patcher.read(field, expressions).stream())
            .toList(),
        reinvocation.required().oneOf(List.of("IfNeeded", "Never")).equals("IfNeeded"));
  }

  static void refuseDelete(Field matchResources) {
    for (Field rule : matchResources.get("resourceRules").list()) {
      for (Field operation : rule.get("operations").list()) {
        if (operation.value().text().equals(Operation.DELETE.name())) {
          operation.error("a DELETE has no object to mutate");
        }
      }
    }
  }

  @Override
  public PolicyPart.Id id() {
    return new PolicyPart.Id(KIND, spec.name());
  }

  @Override
  public Optional<ObjectType> paramType() {
    return Optional.ofNullable(spec.paramType());
  }
}
