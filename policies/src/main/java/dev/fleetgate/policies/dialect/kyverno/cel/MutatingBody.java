package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.dialect.shared.Patcher;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.export.NamedExpression;
import java.util.List;

/**
 * The expressions of a MutatingPolicy.
 *
 * @param ownFunction one that it calls and that the API server lacks; empty if there is none
 */
record MutatingBody(
    MatchConditions conditions,
    List<NamedExpression> variables,
    List<Patcher> patchers,
    ClusterCalls calls,
    String ownFunction) {
  static MutatingBody read(Manifest manifest, CelPolicyHead head, Field spec) {
    Expressions expressions = KyvernoEnvironment.mutating(head.identity().namespaced());
    spec.get("variables").list().forEach(expressions::declare);
    MatchConditions conditions = MatchConditions.read(spec.get("matchConditions"), expressions);
    List<Patcher> patchers =
        spec.get("mutations").list().stream()
            .flatMap(field -> Patcher.read(field, expressions).stream())
            .toList();
    return new MutatingBody(
        conditions,
        NamedExpression.listOf(spec.get("variables")),
        patchers,
        CelRefusals.clusterCalls(manifest, spec, expressions, head.identity().namespace()),
        KyvernoEnvironment.ownFunctionIn(expressions));
  }

  /** Kyverno's autogen rewrites neither variables nor JSON patches. */
  static Field rewrite(Field spec, CelAutogen template) {
    Field mutations = spec.get("mutations");
    String merged = "applyConfiguration";
    List<Field> rewritten =
        mutations.list().stream()
            .map(
                each ->
                    each.has(merged)
                        ? each.with(merged, each.get(merged).mapText(template::inMutation))
                        : each)
            .toList();
    return spec.with("matchConditions", spec.get("matchConditions").mapText(template::inMutation))
        .with("mutations", mutations.withItems(rewritten));
  }
}
