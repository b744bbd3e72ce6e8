package dev.fleetgate.policies.dialect.kyverno.cel;

import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;
import static java.util.Objects.requireNonNull;

import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.fleetgate.policies.dialect.kyverno.image.ImageData;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageExtractor;
import dev.fleetgate.policies.dialect.kyverno.variable.ImageField;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.language.cel.library.CallArguments;
import dev.fleetgate.policies.language.cel.library.Definitions;
import dev.fleetgate.policies.language.cel.runtime.EvaluationException;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.signature.Claim;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Kyverno's functions that ask a registry, through facts. */
final class RegistryLibrary {
  static final String METADATA = "image.GetMetadata";
  static final String PAYLOAD = "extractPayload";

  private RegistryLibrary() {}

  /** For every kind of policy. */
  static void defineMetadata(Definitions library) {
    library.function(METADATA, STRING).returns(DYN).runs(failing(RegistryLibrary::metadata));
  }

  /** For an ImageValidatingPolicy. */
  static void defineVerification(Definitions library) {
    CelType attestors = ListType.create(DYN);
    library
        .function("verifyImageSignatures", STRING, attestors)
        .returns(INT)
        .runs(failing(call -> count(call, ImageAttestor.SIGNATURE)));
    library
        .function("verifyAttestationSignatures", STRING, STRING, attestors)
        .returns(INT)
        .runs(failing(call -> count(call, checks(call).claimOf(call.text(1)))));
    library
        .function(PAYLOAD, STRING, STRING)
        .returns(DYN)
        .runs(failing(call -> checks(call).payload(call.text(0), call.text(1))));
    library
        .function("getImageData", STRING)
        .returns(DYN)
        .runs(failing(call -> checks(call).data(call.text(0), KyvernoInputs.of(call))));
  }

  private static ImageChecks checks(CallArguments call) {
    return KyvernoInputs.of(call).imageChecks();
  }

  private static Value count(CallArguments call, Claim claim) {
    List<Value> attestors = call.list(call.count() - 1).items();
    return new IntValue(checks(call).count(call.text(0), claim, attestors, KyvernoInputs.of(call)));
  }

  private static Value metadata(CallArguments call) {
    KyvernoInputs inputs = KyvernoInputs.of(call);
    String image = call.text(0);
    try {
      return askAlongWith(
          image,
          () -> fromSameRegistry(image, inputs),
          each -> ImageData.read(each, inputs.images(), inputs.evaluation()).asMetadata(),
          inputs.evaluation());
    } catch (ImageException absent) {
      throw new ImageException("failed to get image data: " + absent.getMessage());
    }
  }

  /** The workload's images. The policy may want nothing of another registry, which may be slow. */
  private static List<String> fromSameRegistry(String image, KyvernoInputs inputs) {
    AdmissionRequest request = inputs.evaluation().request();
    String registry = ImageReader.parse(image, inputs.evaluation()).registry();
    return ImageExtractor.findAll(
            ImageExtractor.standard(request.target().type().kind()),
            request.object(),
            inputs.jmesPathContext())
        .stream()
        .map(ImageField::image)
        .filter(each -> ImageReader.parse(each, inputs.evaluation()).registry().equals(registry))
        .toList();
  }

  /**
   * A loop in CEL stops at the first fact that is not at hand. So the same question is then put for
   * the object's other images, and all are fetched in one round.
   */
  static <T> T askAlongWith(
      String image, Supplier<List<String>> others, Function<String, T> ask, Evaluation evaluation) {
    try {
      return ask.apply(image);
    } catch (MissingFact missing) {
      try {
        evaluation.forEach(others.get(), other -> requireNonNull(ask.apply(other)));
      } catch (MissingFact | ImageException | VariableException ofAnother) {
        // The policy meets it again if it does ask for that image.
        throw missing;
      }
      throw missing;
    }
  }

  /** An image that does not exist is an error of the expression, as in Kyverno. */
  private static Function<CallArguments, Value> failing(Function<CallArguments, Value> body) {
    return call -> {
      try {
        return body.apply(call);
      } catch (ImageException failure) {
        throw new EvaluationException(String.valueOf(failure.getMessage()));
      }
    };
  }
}
