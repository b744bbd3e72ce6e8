package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An authority as it is written. Its verifiers are made when its set is linked, since they depend
 * on TrustRoots and on the controller's ConfigMap.
 */
record AuthoritySpec(String name, Field field, SignatureSource source, List<Wanted> attestations) {
  /** cosign's short names. */
  private static final Map<String, String> PREDICATE_TYPES =
      Map.of(
          "custom", "https://cosign.sigstore.dev/attestation/v1",
          "slsaprovenance", "https://slsa.dev/provenance/v0.2",
          "slsaprovenance02", "https://slsa.dev/provenance/v0.2",
          "slsaprovenance1", "https://slsa.dev/provenance/v1",
          "spdx", "https://spdx.dev/Document",
          "spdxjson", "https://spdx.dev/Document",
          "cyclonedx", "https://cyclonedx.org/bom",
          "link", "https://in-toto.io/Link/v1",
          "vuln", "https://cosign.sigstore.dev/attestation/vuln/v1",
          "openvex", "https://openvex.dev/ns");

  private static final List<String> SIGNERS = List.of("key", "keyless", "static");
  private static final List<String> NOT_WITH_STATIC =
      List.of("attestations", "source", "ctlog", "rfc3161timestamp");

  /** An item of {@code attestations}. */
  record Wanted(String name, String predicateType, ComplianceRule.@Nullable Source rule) {}

  static AuthoritySpec read(Field field, int index, Manifest manifest) {
    field.keys(
        "name",
        "key",
        "keyless",
        "static",
        "source",
        "ctlog",
        "rfc3161timestamp",
        "attestations",
        "signatureFormat");
    if (SIGNERS.stream().filter(key -> field.get(key).present()).count() != 1) {
      field.error("needs exactly one of key, keyless and static");
    } else if (field.get("static").present()) {
      Field fixed = field.get("static").keys("action", "message");
      fixed.get("action").required().oneOf(List.of("pass", "fail"));
      fixed.get("message").string();
      NOT_WITH_STATIC.stream()
          .map(field::get)
          .filter(other -> other.present() && !other.value().equals(ListValue.EMPTY))
          .forEach(other -> other.error("has no use beside static"));
    } else {
      AuthoritySigner.check(field, manifest);
    }
    field.get("signatureFormat").oneOf(List.of("legacy", "bundle"));
    String name = field.get("name").string();
    return new AuthoritySpec(
        name.isEmpty() ? "authority-" + index : name,
        field,
        SignatureSource.read(field.get("source")),
        field.get("attestations").list().stream().map(item -> wanted(item, manifest)).toList());
  }

  private static Wanted wanted(Field item, Manifest manifest) {
    item.keys("name", "predicateType", "policy");
    return new Wanted(
        item.get("name").requiredString(),
        item.get("predicateType").requiredString(),
        ComplianceRule.read(
            item.get("policy").keys("type", "data", "configMapRef", "remote"), manifest));
  }

  boolean isStatic() {
    return field.get("static").present();
  }

  /** {@code everyMatch} is set if the policy's own Rego looks at what the authority found. */
  ImageAuthority link(boolean everyMatch, LinkContext context) {
    Field linked = field.reportingTo(context.problems());
    if (isStatic()) {
      Field fixed = linked.get("static");
      return new ImageAuthority.Static(
          name, fixed.get("action").string().equals("pass"), fixed.get("message").string());
    }
    Verifier.Builder verifier =
        AuthoritySigner.verifier(linked, everyMatch, context).tagPrefix(source.tagPrefix());
    Verifier plain = verifier.build();
    plain.problem().ifPresent(linked::error);
    if (attestations.isEmpty()) {
      return new ImageAuthority.Signed(name, source, plain);
    }
    List<ImageAuthority.Attestation> all = new ArrayList<>();
    for (Wanted wanted : attestations) {
      String type = PREDICATE_TYPES.getOrDefault(wanted.predicateType, wanted.predicateType);
      Claim claim = new Claim.Attestation(type, everyMatch || wanted.rule != null);
      all.add(
          new ImageAuthority.Attestation(
              wanted.name,
              wanted.predicateType,
              verifier.claim(claim).build(),
              wanted.rule == null ? null : wanted.rule.link(context)));
    }
    return new ImageAuthority.Attested(name, source, List.copyOf(all));
  }
}
