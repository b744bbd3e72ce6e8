package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of a ClusterImagePolicy's authorities, ready to judge an image. */
sealed interface ImageAuthority {
  /** What it says of an image. */
  sealed interface Result {}

  /** {@code details} is its entry in the {@code authorityMatches} of the policy's own Rego. */
  record Satisfied(MapValue details) implements Result {}

  record Unsatisfied(String reason, boolean error) implements Result {}

  String name();

  /** The image has its digest, unless this is {@link Static}. */
  Result judge(ImageReference image, RegistryAccess access, Evaluation evaluation);

  default Requirements requirements(RegistryAccess access) {
    return Requirements.NONE;
  }

  /** Passes or fails every image. */
  record Static(String name, boolean passes, String message) implements ImageAuthority {
    @Override
    public Result judge(ImageReference image, RegistryAccess access, Evaluation evaluation) {
      return passes
          ? new Satisfied(MapValue.builder().put("static", true).build())
          : new Unsatisfied(
              "disallowed by static policy" + (message.isEmpty() ? "" : ": " + message), false);
    }
  }

  /** Needs a signature. */
  record Signed(String name, SignatureSource source, Verifier verifier) implements ImageAuthority {
    @Override
    public Result judge(ImageReference image, RegistryAccess access, Evaluation evaluation) {
      Verification found = source.verify(image, access, verifier, evaluation);
      if (!found.isVerified()) {
        return new Unsatisfied(
            "signature validation failed for authority " + name + ": " + reason(found, verifier),
            false);
      }
      Value signatures = ListValue.from(found.signed(), each -> describe(each).build());
      return new Satisfied(MapValue.builder().put("signatures", signatures).build());
    }

    @Override
    public Requirements requirements(RegistryAccess access) {
      return source.requirements(access, verifier);
    }
  }

  /** {@code predicateType} is as the policy writes it, which may be a short name. */
  record Attestation(
      String name, String predicateType, Verifier verifier, @Nullable ComplianceRule rule) {}

  /** Needs all of these attestations. Of several with one type, one must comply. */
  record Attested(String name, SignatureSource source, List<Attestation> attestations)
      implements ImageAuthority {
    @Override
    public Result judge(ImageReference image, RegistryAccess access, Evaluation evaluation) {
      List<Verification> found = new ArrayList<>();
      evaluation.forEach(
          attestations, each -> found.add(source.verify(image, access, each.verifier, evaluation)));
      MapValue.Builder byName = MapValue.builder();
      for (int i = 0; i < attestations.size(); i++) {
        Attestation wanted = attestations.get(i);
        List<Value> compliant = new ArrayList<>();
        ComplianceRule.Failure failure = null;
        for (Verification.Signed signed : found.get(i).signed()) {
          Optional<ComplianceRule.Failure> own =
              wanted.rule == null
                  ? Optional.empty()
                  : wanted.rule.check(signed.statement(), evaluation);
          if (own.isEmpty()) {
            compliant.add(
                describe(signed)
                    .put("predicateType", wanted.predicateType)
                    .put("digest", signed.id())
                    .build());
          }
          failure = failure == null ? own.orElse(null) : failure;
        }
        if (compliant.isEmpty()) {
          return unsatisfied(wanted, found.get(i), failure);
        }
        byName.put(wanted.name, ListValue.copyOf(compliant));
      }
      return new Satisfied(MapValue.builder().put("attestations", byName.build()).build());
    }

    private Result unsatisfied(
        Attestation wanted, Verification found, ComplianceRule.@Nullable Failure failure) {
      return failure != null
          ? new Unsatisfied(
              "attestation %s of authority %s: %s".formatted(wanted.name, name, failure.text()),
              failure.error())
          : new Unsatisfied(
              "no matching attestations with type %s for authority %s: %s"
                  .formatted(wanted.predicateType, name, reason(found, wanted.verifier)),
              false);
    }

    @Override
    public Requirements requirements(RegistryAccess access) {
      return source.requirements(access, attestations.get(0).verifier);
    }
  }

  /**
   * cosign 3 writes bundles by default, whereas an authority reads the legacy format by default.
   */
  private static String reason(Verification found, Verifier verifier) {
    String format = verifier.formats() == Verifier.Formats.BUNDLE ? "bundle" : "legacy";
    return found.reason() + (found.isUnsigned() ? " (signatureFormat is " + format + ")" : "");
  }

  private static MapValue.Builder describe(Verification.Signed signed) {
    return MapValue.builder()
        .putUnlessEmpty("id", signed.signatureId())
        .putUnlessEmpty("subject", signed.subject())
        .putUnlessEmpty("issuer", signed.issuer())
        .putUnlessEmpty("githubWorkflowTrigger", signed.extension("githubWorkflowTrigger"))
        .putUnlessEmpty("githubWorkflowSha", signed.extension("githubWorkflowSha"))
        .putUnlessEmpty("githubWorkflowName", signed.extension("githubWorkflowName"))
        .putUnlessEmpty("githubWorkflowRepo", signed.extension("githubWorkflowRepository"))
        .putUnlessEmpty("githubWorkflowRef", signed.extension("githubWorkflowRef"));
  }
}
