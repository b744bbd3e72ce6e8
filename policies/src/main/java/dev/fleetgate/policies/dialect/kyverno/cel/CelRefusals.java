package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.language.cel.CelSyntax;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.export.NotExportableException;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses by name what an expression asks of services outside the cluster, or would create. */
final class CelRefusals {
  private static final Set<String> EXPRESSION_KEYS =
      Set.of("expression", "messageExpression", "valueExpression");

  private CelRefusals() {}

  static void refuse(Manifest manifest, Field at, String feature, String reason) {
    at.refuse(new Refusal(manifest.toString(), "", feature, reason));
  }

  /** True after a refusal. The compiler would call these functions undeclared. */
  static boolean refuseOutsideCalls(Manifest manifest, Field field) {
    boolean refused = false;
    if (field.value() instanceof ListValue) {
      for (Field item : field.list()) {
        refused |= refuseOutsideCalls(manifest, item);
      }
    } else if (field.value() instanceof MapValue map) {
      for (String key : map.keys()) {
        refused |=
            EXPRESSION_KEYS.contains(key)
                ? refuseIn(manifest, field.get(key))
                : refuseOutsideCalls(manifest, field.get(key));
      }
    }
    return refused;
  }

  private static boolean refuseIn(Manifest manifest, Field expression) {
    boolean refused = calls(expression.value().text(), "http", "Get", "Post", "Client");
    if (refused) {
      refuse(manifest, expression, "http", "Fleetgate calls no service outside the cluster");
    }
    return refused;
  }

  private static boolean calls(String source, String library, String... functions) {
    try {
      return source.contains(library)
          && Stream.of(functions).anyMatch(source::contains)
          && CelSyntax.of(source).reads(library);
    } catch (NotExportableException unparsable) {
      // The compiler says where.
      return false;
    }
  }

  /** The calls that read the cluster, in all that {@code expressions} has compiled. */
  static ClusterCalls clusterCalls(
      Manifest manifest, Field spec, Expressions expressions, String namespace) {
    ClusterCalls calls =
        new ClusterCalls(
            expressions.compiler().calls(ClusterLibrary.FUNCTIONS::contains), namespace);
    if (calls.mayCreateObjects()) {
      refuse(
          manifest,
          spec,
          ClusterLibrary.POST,
          "Fleetgate creates no objects, so resource.Post must name the subjectaccessreviews of"
              + " authorization.k8s.io/v1");
    }
    return calls;
  }
}
