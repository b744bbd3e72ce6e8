package dev.fleetgate.policies.dialect.shared;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;
import static dev.cel.common.types.SimpleType.TIMESTAMP;

import com.google.common.base.Splitter;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.StructTypeReference;
import dev.fleetgate.policies.language.cel.CelEnvironment;
import dev.fleetgate.policies.language.cel.CelVariable;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.language.cel.library.CelLibrary;
import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.spi.analysis.AbstractValue;
import dev.fleetgate.policies.spi.analysis.Assumptions;
import java.util.HashMap;
import java.util.Map;

/** The CEL environment of Kubernetes' admission policies. {@link PolicyInputs} gives its values. */
public final class AdmissionEnvironment {
  static final String AUTHORIZER = "authorizer";
  static final String REQUEST_RESOURCE = "authorizer.requestResource";
  private static final CelType STRINGS = ListType.create(STRING);

  public static final CelEnvironment WITH_PARAMS =
      CelEnvironment.BASE
          .with(CelLibrary.of(AuthorizerLibrary::define))
          .with(CelLibrary.of(AdmissionEnvironment::defineRequest))
          .with(CelLibrary.of(AdmissionEnvironment::defineNamespace))
          .with(
              new CelVariable("object", DYN, Assumptions::object),
              new CelVariable("oldObject", DYN, Assumptions::oldObject),
              new CelVariable("params", DYN),
              new CelVariable(
                  "namespaceObject", StructTypeReference.create("kubernetes.Namespace")),
              variable(
                  "request",
                  StructTypeReference.create("kubernetes.AdmissionRequest"),
                  AbstractValue.Kind.REQUEST),
              variable(AUTHORIZER, AuthorizerLibrary.AUTHORIZER, AbstractValue.Kind.USER),
              variable(
                  REQUEST_RESOURCE, AuthorizerLibrary.RESOURCE_CHECK, AbstractValue.Kind.USER));
  public static final CelEnvironment WITHOUT_PARAMS = WITH_PARAMS.without("params");

  public static final CelEnvironment WITHOUT_AUTHORIZER =
      WITHOUT_PARAMS.without(AUTHORIZER, REQUEST_RESOURCE);

  public static final ExpressionKind MATCH_CONDITION = ExpressionKind.BOOL.without("variables");
  public static final ExpressionKind MESSAGE =
      ExpressionKind.returning("string").without(AUTHORIZER, REQUEST_RESOURCE);
  public static final ExpressionKind AUDIT_ANNOTATION =
      ExpressionKind.returning("string", "null_type");

  private AdmissionEnvironment() {}

  private static CelVariable variable(String name, CelType type, AbstractValue.Kind kind) {
    return new CelVariable(name, type, assumptions -> AbstractValue.of(kind));
  }

  private static void defineRequest(Definitions library) {
    CelType kind =
        library.struct("kubernetes.GroupVersionKind", fields("group version kind", STRING));
    CelType resource =
        library.struct("kubernetes.GroupVersionResource", fields("group version resource", STRING));
    Map<String, CelType> user = fields("username uid", STRING);
    user.putAll(Map.of("groups", STRINGS, "extra", MapType.create(STRING, STRINGS)));
    Map<String, CelType> request =
        fields("subResource requestSubResource name namespace operation", STRING);
    request.putAll(fields("kind requestKind", kind));
    request.putAll(fields("resource requestResource", resource));
    request.put("userInfo", library.struct("kubernetes.UserInfo", user));
    request.putAll(Map.of("dryRun", BOOL, "options", DYN));
    library.struct("kubernetes.AdmissionRequest", request);
  }

  private static void defineNamespace(Definitions library) {
    Map<String, CelType> metadata =
        fields("name generateName namespace UID resourceVersion", STRING);
    metadata.put("finalizers", STRINGS);
    metadata.putAll(fields("labels annotations", MapType.create(STRING, STRING)));
    metadata.putAll(fields("creationTimestamp deletionTimestamp", TIMESTAMP));
    metadata.putAll(fields("deletionGracePeriodSeconds generation", INT));
    Map<String, CelType> condition = fields("status type message reason", STRING);
    condition.put("lastTransitionTime", TIMESTAMP);
    Map<String, CelType> status = fields("phase", STRING);
    status.put(
        "conditions", ListType.create(library.struct("kubernetes.NamespaceCondition", condition)));
    library.struct(
        "kubernetes.Namespace",
        Map.of(
            "metadata", library.struct("kubernetes.NamespaceMetadata", metadata),
            "spec", library.struct("kubernetes.NamespaceSpec", fields("finalizers", STRINGS)),
            "status", library.struct("kubernetes.NamespaceStatus", status)));
  }

  private static Map<String, CelType> fields(String names, CelType type) {
    Map<String, CelType> fields = new HashMap<>();
    Splitter.on(' ').split(names).forEach(name -> fields.put(name, type));
    return fields;
  }
}
