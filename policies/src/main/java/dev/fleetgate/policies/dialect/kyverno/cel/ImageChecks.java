package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.image.Attestor;
import dev.fleetgate.policies.dialect.kyverno.image.ImageData;
import dev.fleetgate.policies.dialect.kyverno.image.ImageException;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run of an ImageValidatingPolicy's validations: its own variables, and what its functions have
 * found so far. Its methods throw {@link ImageException}.
 */
final class ImageChecks {
  static final String IMAGES = "images";
  static final String ATTESTORS = "attestors";
  static final String ATTESTATIONS = "attestations";

  private final ImagePolicyBody body;

  /** Null in a run that asks no registry. */
  private final @Nullable ImageReader reader;

  /** The images of the object that the policy matches. */
  private final Set<String> ofObject;

  private final Set<String> toPin;
  private final Value images;
  private final Map<String, ImageReference> resolved = new LinkedHashMap<>();
  private final Map<List<Object>, Value> statements = new HashMap<>();
  private final IdentityHashMap<Expression, String> computedKeys = new IdentityHashMap<>(2);
  private boolean computesKey;

  /** {@code toPin} are the images whose digests the caller writes into the object. */
  ImageChecks(
      ImagePolicyBody body,
      @Nullable ImageReader reader,
      ImageLists lists,
      Set<String> toPin,
      Steps steps) {
    this.body = body;
    this.reader = reader;
    this.ofObject = lists.distinct();
    ofObject.removeIf(image -> !body.images().matches(image, steps));
    this.toPin = toPin;
    this.images = lists.asVariable(body, ofObject::contains);
  }

  /** For a run in which each question to a registry is an error. */
  static ImageChecks offline(ImagePolicyBody body, ImageLists lists, Steps steps) {
    return new ImageChecks(body, null, lists, Set.of(), steps);
  }

  ImageReader reader() {
    if (reader == null) {
      throw new ImageException("this run asks no registry");
    }
    return reader;
  }

  /** Whether the policy has nothing to say, since it skips all these images. */
  boolean skipsAll() {
    return body.images().skipsOthers() && ofObject.isEmpty();
  }

  @Nullable Value variable(String name) {
    return switch (name) {
      case IMAGES -> images;
      case ATTESTORS ->
          byName(body.attestors().keySet(), key -> MapValue.builder().put("name", key).build());
      case ATTESTATIONS -> byName(body.attestations().keySet(), StringValue::new);
      default -> null;
    };
  }

  private static Value byName(Set<String> names, Function<String, Value> value) {
    MapValue.Builder map = MapValue.builder();
    names.forEach(name -> map.put(name, value.apply(name)));
    return map.build();
  }

  /** The images that the result rests on, as they are written, each with its digest. */
  Map<String, ImageReference> resolved() {
    return resolved;
  }

  Claim claimOf(String attestation) {
    Claim claim = body.attestations().get(attestation);
    if (claim == null) {
      throw new ImageException("attestation not found in policy: " + Excerpts.shorten(attestation));
    }
    return claim;
  }

  /** How many of the attestors make the claim; none for an image that the policy does not match. */
  long count(String image, Claim claim, List<Value> attestors, KyvernoInputs inputs) {
    return askAlongWithOthers(image, inputs, each -> countOne(each, claim, attestors, inputs));
  }

  private long countOne(String image, Claim claim, List<Value> attestors, KyvernoInputs inputs) {
    Evaluation evaluation = inputs.evaluation();
    if (!ofObject.contains(image) && !body.images().matches(image, evaluation.steps())) {
      return 0;
    }
    ImageReference byDigest = resolve(image, evaluation);
    List<Verification> vouching = new ArrayList<>();
    evaluation.forEach(
        attestors,
        named -> {
          evaluation.steps().take(10);
          ImageAttestor attestor = body.attestors().get(named.at("name").text());
          if (attestor == null) {
            throw new ImageException("an attestor must be one of the variable attestors");
          }
          Attestor signer = attestor.of(claim, source -> computeKey(source, inputs));
          Verification found =
              readerOf(image).with(attestor.pullSecrets()).verify(byDigest, signer, evaluation);
          if (found.isVerified()) {
            vouching.add(found);
          }
        });
    if (!vouching.isEmpty()) {
      // As in Kyverno, the last one counts.
      List<Verification.Signed> last = vouching.get(vouching.size() - 1).signed();
      statements.put(List.of(image, claim), last.get(last.size() - 1).statement());
    }
    return vouching.size();
  }

  private String computeKey(Expression source, KyvernoInputs inputs) {
    if (computedKeys.containsKey(source)) {
      return computedKeys.get(source);
    } else if (computesKey) {
      throw new ImageException("an attestor's key cannot depend on a verification");
    }
    computesKey = true;
    try {
      CelResult result =
          new Activation(inputs, Activation.POLICY_BUDGET, inputs.evaluation().steps())
              .evaluate(source);
      if (!(result instanceof CelResult.Ok ok && ok.value() instanceof StringValue text)) {
        throw new ImageException(
            "failed to compute an attestor's key as text: " + result.message());
      }
      computedKeys.put(source, text.value());
      return text.value();
    } finally {
      computesKey = false;
    }
  }

  /** The in-toto statement that an earlier {@link #count} has verified. */
  Value payload(String image, String attestation) {
    Value statement = statements.get(List.of(image, claimOf(attestation)));
    if (statement == null) {
      throw new ImageException(
          "failed to get payload: intoto attestation payload cannot be fetch before verifying"
              + " intoto attestation");
    }
    return statement;
  }

  Value data(String image, KyvernoInputs inputs) {
    return askAlongWithOthers(
        image,
        inputs,
        each -> {
          resolve(each, inputs.evaluation());
          return ImageData.read(each, readerOf(each), inputs.evaluation()).asMetadata();
        });
  }

  private <T> T askAlongWithOthers(String image, KyvernoInputs inputs, Function<String, T> ask) {
    return RegistryLibrary.askAlongWith(
        image, () -> List.copyOf(ofObject), ask, inputs.evaluation());
  }

  private ImageReference resolve(String image, Evaluation evaluation) {
    ImageReference known = resolved.get(image);
    if (known == null) {
      try {
        known = readerOf(image).resolve(ImageReader.parse(image, evaluation), evaluation);
      } catch (ImageException absent) {
        throw new ImageException("failed to get imagedata: " + absent.getMessage());
      }
      resolved.put(image, known);
    }
    return known;
  }

  private ImageReader readerOf(String image) {
    return ofObject.contains(image)
        ? reader().pinning(toPin.contains(image))
        : reader().forComputedNames();
  }
}
