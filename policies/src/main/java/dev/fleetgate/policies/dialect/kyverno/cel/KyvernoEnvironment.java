package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.STRING;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.StructTypeReference;
import dev.fleetgate.policies.dialect.shared.AdmissionEnvironment;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.language.cel.CallSite;
import dev.fleetgate.policies.language.cel.CelEnvironment;
import dev.fleetgate.policies.language.cel.CelVariable;
import dev.fleetgate.policies.language.cel.ExpressionCompiler;
import dev.fleetgate.policies.language.cel.library.CelLibrary;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The CEL environments of the kinds of {@code policies.kyverno.io}. */
final class KyvernoEnvironment {
  static final String EXCEPTIONS = "exceptions";

  private static final CelLibrary OWN =
      CelLibrary.of(
          library -> {
            ImageLibrary.define(library);
            ClockLibrary.define(library);
            DataLibrary.define(library);
            CelType strings = ListType.create(STRING);
            library.struct(
                "libs.Exception", Map.of("allowedImages", strings, "allowedValues", strings));
          });
  private static final CelLibrary IN_CLUSTER =
      CelLibrary.of(library -> ClusterLibrary.define(library, false));
  private static final CelLibrary IN_NAMESPACE =
      CelLibrary.of(library -> ClusterLibrary.define(library, true));
  private static final CelLibrary VERIFICATION = CelLibrary.of(RegistryLibrary::defineVerification);
  private static final CelEnvironment COMMON =
      AdmissionEnvironment.WITHOUT_AUTHORIZER.with(CelLibrary.EXTENSIONS).with(OWN);
  private static final Set<String> OWN_FUNCTIONS =
      Stream.of(CelLibrary.EXTENSIONS, OWN, IN_CLUSTER)
          .flatMap(CelLibrary::declarations)
          .map(function -> function.name())
          .collect(Collectors.toUnmodifiableSet());

  private KyvernoEnvironment() {}

  static Expressions validating(boolean namespaced) {
    CelVariable exceptions =
        new CelVariable(EXCEPTIONS, StructTypeReference.create("libs.Exception"));
    return new Expressions(
        ExpressionCompiler.withExactVariables(of(namespaced).with(exceptions)), true);
  }

  static Expressions imageValidating(boolean namespaced) {
    CelEnvironment environment =
        of(namespaced)
            .with(VERIFICATION)
            .with(
                new CelVariable(
                    ImageChecks.IMAGES, MapType.create(STRING, ListType.create(STRING))),
                new CelVariable(ImageChecks.ATTESTORS, MapType.create(STRING, SimpleType.DYN)),
                new CelVariable(ImageChecks.ATTESTATIONS, MapType.create(STRING, STRING)));
    return new Expressions(ExpressionCompiler.withExactVariables(environment), true);
  }

  static Expressions mutating(boolean namespaced) {
    return new Expressions(new ExpressionCompiler(of(namespaced).with(CelLibrary.PATCHES)), true);
  }

  static Expressions ofException() {
    return new Expressions(new ExpressionCompiler(of(false)), true);
  }

  /** A function that the API server lacks, in all that was compiled; empty if there is none. */
  static String ownFunctionIn(Expressions expressions) {
    return expressions.compiler().calls(OWN_FUNCTIONS::contains).stream()
        .map(CallSite::function)
        .sorted()
        .findFirst()
        .orElse("");
  }

  private static CelEnvironment of(boolean namespaced) {
    return COMMON.with(namespaced ? IN_NAMESPACE : IN_CLUSTER);
  }
}
