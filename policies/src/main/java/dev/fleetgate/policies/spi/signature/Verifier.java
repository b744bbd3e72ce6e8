package dev.fleetgate.policies.spi.signature;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a policy requires of a signature. Build it when the policy is compiled: it is hashed
 * once, and from then on compares by its fingerprint.
 */
public final class Verifier {
  /** Where signatures are looked for. */
  public enum Formats {
    /** The tags {@code sha256-HEX.sig} and {@code .att}. */
    LEGACY,
    /** Those tags, and legacy signatures among the referrers, as with Kyverno's cosignOCI11. */
    LEGACY_AND_REFERRERS,
    /** Sigstore bundles among the referrers. */
    BUNDLE,
    /** A valid signature in either format counts. */
    BOTH
  }

  /** The hash that an ECDSA or RSA key signs. */
  public enum Hash {
    /** SHA-256, or the hash that goes with a larger curve. */
    DEFAULT,
    SHA224,
    SHA256,
    SHA384,
    SHA512
  }

  private final Signer signer;
  private final Trust trust;
  private final Claim claim;
  private final Formats formats;
  private final Hash hash;
  private final Map<String, String> annotations;
  private final String tagPrefix;
  private final boolean cached;
  private final String fingerprint;

  private Verifier(Builder from) {
    signer = from.signer;
    trust = from.trust;
    claim = from.claim;
    formats = from.formats;
    hash = from.hash;
    annotations = Map.copyOf(from.annotations);
    tagPrefix = from.tagPrefix;
    cached = from.cached;
    MapValue.Builder sorted = MapValue.builder();
    new TreeMap<>(annotations).forEach(sorted::put);
    // Decision records hold the fingerprint: a new member must be left out at its default.
    MapValue whole =
        MapValue.builder()
            .put("signer", signer.encode())
            .put("trust", trust.encode())
            .put("claim", claim.encode())
            .put("formats", formats.name())
            .put("hash", hash.name())
            .put("annotations", sorted.build())
            .put("tagPrefix", tagPrefix)
            .put("cached", cached)
            .build();
    fingerprint = Hashing.sha256().hashBytes(Json.bytes(whole)).toString();
  }

  /** Starts from cosign's defaults: a signature in either format, in a transparency log. */
  public static Builder of(Signer signer) {
    return new Builder(signer);
  }

  /** Why it can verify nothing, such as a malformed key. It parses, so call it at load. */
  public Optional<String> problem() {
    try {
      signer.validate();
      trust.validate();
      if (!tagPrefix.matches("(\\w[\\w.-]{0,49})?")) {
        return Optional.of("the tag prefix cannot start a tag");
      }
      return Optional.empty();
    } catch (IllegalArgumentException invalid) {
      return Optional.ofNullable(invalid.getMessage());
    }
  }

  public Signer signer() {
    return signer;
  }

  public Trust trust() {
    return trust;
  }

  public Claim claim() {
    return claim;
  }

  public Formats formats() {
    return formats;
  }

  public Hash hash() {
    return hash;
  }

  public Map<String, String> annotations() {
    return annotations;
  }

  public String tagPrefix() {
    return tagPrefix;
  }

  public boolean cached() {
    return cached;
  }

  public String fingerprint() {
    return fingerprint;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Verifier verifier && fingerprint.equals(verifier.fingerprint);
  }

  @Override
  public int hashCode() {
    return fingerprint.hashCode();
  }

  @Override
  public String toString() {
    return fingerprint;
  }

  public static final class Builder {
    private final Signer signer;
    private Trust trust = Trust.DEFAULT;
    private Claim claim = Claim.SIGNATURE;
    private Formats formats = Formats.BOTH;
    private Hash hash = Hash.DEFAULT;
    private Map<String, String> annotations = Map.of();
    private String tagPrefix = "";
    private boolean cached = true;

    private Builder(Signer signer) {
      this.signer = signer;
    }

    public Builder trust(Trust value) {
      trust = value;
      return this;
    }

    public Builder claim(Claim value) {
      claim = value;
      return this;
    }

    public Builder formats(Formats value) {
      formats = value;
      return this;
    }

    public Builder hash(Hash value) {
      hash = value;
      return this;
    }

    /** One signature must have signed all of them, as {@code cosign sign -a} does. */
    public Builder annotations(Map<String, String> value) {
      annotations = value;
      return this;
    }

    /** Goes before the tags of the legacy format. */
    public Builder tagPrefix(String value) {
      tagPrefix = value;
      return this;
    }

    /** If false, a success is kept as briefly as a failure: long enough for a retry. */
    public Builder cached(boolean value) {
      cached = value;
      return this;
    }

    public Verifier build() {
      return new Verifier(this);
    }
  }
}
