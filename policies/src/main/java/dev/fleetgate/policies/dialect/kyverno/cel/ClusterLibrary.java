package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.STRING;

import dev.cel.common.types.CelType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.OpaqueType;
import dev.fleetgate.policies.dialect.kyverno.context.ContextException;
import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.language.cel.runtime.OpaqueValue;
import dev.fleetgate.policies.language.cel.runtime.TypeValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Kyverno's {@code resource} and {@code globalContext} functions, which read facts. Those of a
 * namespaced policy take no namespace.
 */
final class ClusterLibrary {
  static final String GET = "resource.Get";
  static final String LIST = "resource.List";
  static final String POST = "resource.Post";
  static final String TO_GVR = "resource.ToGVR";
  static final String GLOBAL = "globalContext.Get";
  static final Set<String> FUNCTIONS =
      Set.of(GET, LIST, POST, TO_GVR, GLOBAL, RegistryLibrary.METADATA);

  private static final TypeValue GVR_TYPE = new TypeValue("schema.GroupVersionResource");
  private static final CelType GVR = OpaqueType.create(GVR_TYPE.name());
  private static final CelType OBJECT = MapType.create(STRING, DYN);
  private static final CelType LABELS = MapType.create(STRING, STRING);

  private record Gvr(String apiVersion, String resource) implements OpaqueValue {
    @Override
    public TypeValue type() {
      return GVR_TYPE;
    }
  }

  /** The collection that a call names, and the position of the argument after it. */
  private record Collection(String apiVersion, String resource, String namespace, int rest) {
    static Collection of(CallArguments call, boolean takesNamespace) {
      Gvr gvr = call.get(0) instanceof Gvr given ? given : new Gvr(call.text(0), call.text(1));
      int next = call.get(0) instanceof Gvr ? 1 : 2;
      return takesNamespace
          ? new Collection(gvr.apiVersion, gvr.resource, call.text(next), next + 1)
          : new Collection(gvr.apiVersion, gvr.resource, KyvernoInputs.of(call).namespace(), next);
    }
  }

  @FunctionalInterface
  private interface Body {
    Value run(CallArguments call, Collection collection, KyvernoInputs inputs);
  }

  private ClusterLibrary() {}

  static void define(Definitions library, boolean namespaced) {
    for (List<CelType> type : List.of(List.<CelType>of(STRING, STRING), List.of(GVR))) {
      define(library, GET, type, !namespaced, List.of(STRING), ClusterLibrary::get);
      define(library, LIST, type, !namespaced, List.of(), ClusterLibrary::list);
      define(library, LIST, type, !namespaced, List.of(LABELS), ClusterLibrary::list);
    }
    for (boolean takesNamespace : namespaced ? List.of(false) : List.of(false, true)) {
      define(
          library,
          POST,
          List.of(STRING, STRING),
          takesNamespace,
          List.of(OBJECT),
          ClusterLibrary::post);
    }
    RegistryLibrary.defineMetadata(library);
    library.function(TO_GVR, STRING, STRING).returns(GVR).runs(failing(ClusterLibrary::toGvr));
    library.function(GLOBAL, STRING).returns(DYN).runs(failing(ClusterLibrary::global));
    library.function(GLOBAL, STRING, STRING).returns(DYN).runs(failing(ClusterLibrary::global));
  }

  private static void define(
      Definitions library,
      String name,
      List<CelType> type,
      boolean takesNamespace,
      List<CelType> rest,
      Body body) {
    List<CelType> parameters = new ArrayList<>(type);
    if (takesNamespace) {
      parameters.add(STRING);
    }
    parameters.addAll(rest);
    library
        .function(name, parameters.toArray(CelType[]::new))
        .returns(OBJECT)
        .runs(
            failing(
                call ->
                    body.run(call, Collection.of(call, takesNamespace), KyvernoInputs.of(call))));
  }

  /** What the cluster says is not there is an error of the expression, as in Kyverno. */
  private static Function<CallArguments, Value> failing(Function<CallArguments, Value> body) {
    return call -> {
      try {
        return body.apply(call);
      } catch (ContextException failure) {
        throw new EvaluationException(String.valueOf(failure.getMessage()));
      }
    };
  }

  private static Value get(CallArguments call, Collection of, KyvernoInputs inputs) {
    return inputs
        .cluster()
        .get(inputs.evaluation(), of.apiVersion, of.resource, of.namespace, call.text(of.rest));
  }

  private static Value list(CallArguments call, Collection of, KyvernoInputs inputs) {
    Map<String, String> labels = new TreeMap<>();
    if (of.rest < call.count() && call.json(of.rest) instanceof MapValue given) {
      given.forEach(
          (key, value) -> {
            if (!(value instanceof StringValue)) {
              throw new EvaluationException("the value of a label must be a string");
            }
            labels.put(key, value.text());
          });
    }
    return inputs
        .cluster()
        .list(inputs.evaluation(), of.apiVersion, of.resource, of.namespace, labels);
  }

  private static Value post(CallArguments call, Collection of, KyvernoInputs inputs) {
    return inputs
        .cluster()
        .post(inputs.evaluation(), of.apiVersion, of.resource, of.namespace, call.json(of.rest));
  }

  private static Value toGvr(CallArguments call) {
    KyvernoInputs inputs = KyvernoInputs.of(call);
    return new Gvr(
        call.text(0), inputs.cluster().resourceOf(inputs.evaluation(), call.text(0), call.text(1)));
  }

  private static Value global(CallArguments call) {
    KyvernoInputs inputs = KyvernoInputs.of(call);
    Evaluation evaluation = inputs.evaluation();
    return inputs
        .globalContext()
        .get(evaluation, evaluation.steps(), call.text(0), call.count() > 1 ? call.text(1) : "");
  }
}
