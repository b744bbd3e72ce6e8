package dev.fleetgate.gateway.image.sigstore.verify;

import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Authority;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Log;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The authorities and logs that one verifier trusts, each from the source that it names. */
public record Services(
    List<Authority> authorities,
    List<Log> logs,
    List<Log> certificateLogs,
    List<Authority> timestampAuthorities) {

  /** The sources that the verifier depends on. A key that needs no log depends on none. */
  public static List<TrustSource> sources(Verifier verifier) {
    Trust trust = verifier.trust();
    // Each cache hit comes through here, so it uses no stream.
    List<TrustSource> sources = new ArrayList<>(0);
    for (TrustSource source :
        new TrustSource[] {
          authorities(verifier), trust.logs(), certificateLogs(verifier), timestamps(verifier)
        }) {
      if (source != null && !sources.contains(source)) {
        sources.add(source);
      }
    }
    return sources;
  }

  /** The function is asked only for the verifier's {@link #sources}. */
  public static Services of(Verifier verifier, Function<TrustSource, TrustedRoot> roots) {
    return new Services(
        part(authorities(verifier), roots.andThen(TrustedRoot::authorities)),
        part(verifier.trust().logs(), roots.andThen(TrustedRoot::logs)),
        part(certificateLogs(verifier), roots.andThen(TrustedRoot::certificateLogs)),
        part(timestamps(verifier), roots.andThen(TrustedRoot::timestampAuthorities)));
  }

  private static <T> List<T> part(
      @Nullable TrustSource source, Function<TrustSource, List<T>> services) {
    return source == null ? List.of() : services.apply(source);
  }

  private static @Nullable TrustSource authorities(Verifier verifier) {
    return verifier.signer() instanceof Signer.Keyless ? verifier.trust().authorities() : null;
  }

  private static @Nullable TrustSource certificateLogs(Verifier verifier) {
    Signer signer = verifier.signer();
    boolean hasChain =
        signer instanceof Signer.Keyless
            || signer instanceof Signer.IssuedBy
            || (signer instanceof Signer.Certificate pinned && !pinned.chain().isEmpty());
    return hasChain ? verifier.trust().certificateLogs() : null;
  }

  /** A CA that a policy gives inline has not been trusted to tell the time. */
  private static @Nullable TrustSource timestamps(Verifier verifier) {
    Trust trust = verifier.trust();
    if (trust.timestamps() != null) {
      return trust.timestamps();
    }
    TrustSource implied = trust.logs() == null ? authorities(verifier) : trust.logs();
    return implied instanceof TrustSource.Inline ? null : implied;
  }
}
