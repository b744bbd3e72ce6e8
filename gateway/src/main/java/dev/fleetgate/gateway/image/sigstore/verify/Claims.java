package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks that signed content is about the image, and says what the verifier asks for. */
public final class Claims {
  /** The predicate type of a plain signature in the bundle format. */
  public static final String SIGNATURE_TYPE = "https://sigstore.dev/cosign/sign/v1";

  static final String OTHER_IMAGE = "it is for another image";

  private Claims() {}

  /** Whether a statement of this type can meet the claim. */
  public static boolean admits(Claim claim, String predicateType) {
    if (claim instanceof Claim.Attestation wanted) {
      return wanted.predicateType().isEmpty()
          ? !predicateType.equals(SIGNATURE_TYPE)
          : wanted.predicateType().equals(predicateType);
    }
    return predicateType.equals(SIGNATURE_TYPE)
        || (claim instanceof Claim.Signature signature && signature.orBundledAttestation());
  }

  /** Returns the answer's members on the content. Null if it is a claim of another kind. */
  static @Nullable MapValue check(Content content, String digest, Verifier verifier) {
    if (content instanceof Content.Envelope envelope) {
      return statement(ProtoJson.parse(envelope.payload(), "its statement"), digest, verifier);
    }
    if (verifier.claim() instanceof Claim.Attestation) {
      return null;
    }
    Value annotations = MapValue.EMPTY;
    if (content instanceof Content.SimpleSigning simple) {
      Value payload = ProtoJson.parse(simple.payload(), "its payload");
      Rejection.unless(
          payload.at("critical").at("image").at("docker-manifest-digest").text().equals(digest),
          OTHER_IMAGE);
      annotations = payload.at("optional");
    }
    requireAnnotations(List.of(annotations), verifier);
    return MapValue.EMPTY;
  }

  private static @Nullable MapValue statement(Value statement, String digest, Verifier verifier) {
    String type = statement.at("predicateType").text();
    if (!admits(verifier.claim(), type)) {
      return null;
    }
    String[] parts = digest.split(":", 2);
    List<Value> subjects =
        statement.at("subject").items().stream()
            .filter(subject -> subject.at("digest").at(parts[0]).text().equals(parts[1]))
            .toList();
    Rejection.unless(!subjects.isEmpty(), OTHER_IMAGE);
    requireAnnotations(subjects.stream().map(each -> each.at("annotations")).toList(), verifier);
    MapValue.Builder members = MapValue.builder().put("predicateType", type);
    if (verifier.claim() instanceof Claim.Attestation wanted && wanted.withStatement()) {
      members.put("statement", statement);
    }
    return members.build();
  }

  private static void requireAnnotations(List<Value> candidates, Verifier verifier) {
    Rejection.unless(
        candidates.stream()
            .anyMatch(
                signed ->
                    verifier.annotations().entrySet().stream()
                        .allMatch(
                            each ->
                                signed.at(each.getKey()).equals(new StringValue(each.getValue())))),
        "it lacks the required annotations");
  }
}
