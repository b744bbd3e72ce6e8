package dev.fleetgate.policies.dialect.vap;

import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.Params;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What validating and mutating policies have in common. */
record PolicySpec(
    String name,
    MatchResources match,
    @Nullable ObjectType paramType,
    MatchConditions conditions,
    List<NamedExpression> variables,
    boolean ignoreErrors,
    Set<RequiredAccess> requiredAccess,
    Location location) {

  /** Also declares the policy's variables to {@code expressions}. */
  static PolicySpec read(String name, Field spec, Expressions expressions) {
    Field constraints = spec.get("matchConstraints").required();
    if (constraints.present()) {
      constraints.get("resourceRules").nonEmptyList();
    }
    MatchConditions conditions = MatchConditions.read(spec.get("matchConditions"), expressions);
    spec.get("variables").list().forEach(expressions::declare);
    return new PolicySpec(
        name,
        MatchResources.read(constraints),
        Params.readType(spec.get("paramKind")),
        conditions,
        NamedExpression.listOf(spec.get("variables")),
        CelChecks.ignoresErrors(spec),
        CelChecks.requiredAccess(spec),
        spec.location());
  }
}
