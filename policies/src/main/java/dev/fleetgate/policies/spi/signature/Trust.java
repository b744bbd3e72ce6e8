package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The services that vouch for a signature. Each one that is not null is required.
 *
 * @param authorities issue the certificates of {@link Signer.Keyless}; other signers ignore it
 * @param logs the signature must be in one of these transparency logs
 * @param certificateLogs a certificate that is checked against an authority needs an SCT from one
 * @param timestamps the signature needs an RFC 3161 timestamp from one of these authorities.
 *     Without it, a timestamp is still used where a log gives no time, and is checked against the
 *     trusted root of the logs.
 */
public record Trust(
    TrustSource authorities,
    @Nullable TrustSource logs,
    @Nullable TrustSource certificateLogs,
    @Nullable TrustSource timestamps) {
  /** What cosign requires by default. */
  public static final Trust DEFAULT =
      new Trust(TrustSource.CONFIGURED, TrustSource.CONFIGURED, TrustSource.CONFIGURED, null);

  /** Requires no log and no timestamp. */
  public static final Trust SIGNATURE_ONLY = new Trust(TrustSource.CONFIGURED, null, null, null);

  public boolean namesTufRepository() {
    return Stream.of(authorities, logs, certificateLogs, timestamps)
        .anyMatch(TrustSource.Tuf.class::isInstance);
  }

  void validate() {
    for (TrustSource source : new TrustSource[] {authorities, logs, certificateLogs, timestamps}) {
      if (source instanceof TrustSource.Tuf tuf && !TrustSource.Tuf.isMirror(tuf.mirror())) {
        throw new IllegalArgumentException(
            "a TUF mirror must be an https, http or file URL without user, query or fragment");
      }
    }
    for (TrustSource source : new TrustSource[] {authorities, timestamps}) {
      if (source instanceof TrustSource.Inline inline) {
        PemText.certificates(inline.pem());
      }
    }
    for (TrustSource source : new TrustSource[] {logs, certificateLogs}) {
      if (source instanceof TrustSource.Inline inline) {
        PemText.publicKeys(inline.pem());
      }
    }
  }

  Value encode() {
    return ListValue.of(
        authorities.encode(), encode(logs), encode(certificateLogs), encode(timestamps));
  }

  private static Value encode(@Nullable TrustSource source) {
    return source == null ? ListValue.ofStrings(List.of("none")) : source.encode();
  }
}
