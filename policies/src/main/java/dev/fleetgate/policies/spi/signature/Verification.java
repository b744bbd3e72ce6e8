package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view of the answer to a verification. Decision records hold its value. */
public record Verification(Value value) {
  private static final String VERIFIED = "verified";
  private static final String REASON = "reason";
  private static final String UNSIGNED = "unsigned";

  /** An absent fact reads as an image without signatures. */
  public static Verification of(@Nullable Value fact) {
    return fact == null ? unsigned("no signatures found") : new Verification(fact);
  }

  public static Verification verified(List<Signed> signed) {
    return new Verification(
        MapValue.builder().put(VERIFIED, ListValue.from(signed, Signed::value)).build());
  }

  /** The registry has nothing of the kind that was asked for. */
  public static Verification unsigned(String reason) {
    return new Verification(MapValue.builder().put(REASON, reason).put(UNSIGNED, true).build());
  }

  public static Verification rejected(String reason) {
    return new Verification(MapValue.builder().put(REASON, reason).build());
  }

  public boolean isVerified() {
    return !value.at(VERIFIED).items().isEmpty();
  }

  public boolean isUnsigned() {
    return !value.at(UNSIGNED).isNull();
  }

  /** The first valid signature or attestation, or all of them if {@link Claim#wantsAll}. */
  public List<Signed> signed() {
    return value.at(VERIFIED).items().stream().map(Signed::new).toList();
  }

  /** Why nothing was verified, for a denial; empty if something was. */
  public String reason() {
    return value.at(REASON).text();
  }

  /** A signature or attestation that met all of the verifier's requirements. */
  public record Signed(Value value) {
    /** The digest of the layer that holds it. */
    public String id() {
      return value.at("id").text();
    }

    /** Tells signatures apart, since those of the legacy format share their layer. */
    public String signatureId() {
      return value.at("signatureId").text();
    }

    /** Empty unless it was verified by the certificate that it carries; so is the issuer. */
    public String subject() {
      return value.at("subject").text();
    }

    public String issuer() {
      return value.at("issuer").text();
    }

    /** By a name in {@link Identity#EXTENSIONS}; empty if the certificate has none. */
    public String extension(String name) {
      return value.at("extensions").at(name).text();
    }

    /** Empty for a legacy signature. */
    public String predicateType() {
      return value.at("predicateType").text();
    }

    /** The whole in-toto statement; {@link NullValue} unless the claim asked for it. */
    public Value statement() {
      return value.at("statement");
    }
  }
}
