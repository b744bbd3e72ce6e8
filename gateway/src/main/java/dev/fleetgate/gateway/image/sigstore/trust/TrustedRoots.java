package dev.fleetgate.gateway.image.sigstore.trust;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.fleetgate.gateway.config.SigstoreSettings;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.oci.Registries;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.spi.signature.TrustSource;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The trusted roots that can change while the policies do not: the configured one, and those in TUF
 * repositories. Nothing is read before a policy needs it. Safe on any thread, and never blocks.
 */
public final class TrustedRoots {
  private static final int MAX_ORIGINS = 64;

  private final ProviderContext context;
  private final RootFolder folder;
  private final WorkerPool workers;
  private final InstantSource clock;

  /** By the path of a file, or by a {@link TrustSource.Tuf}. */
  private final LoadingCache<Object, FollowedRoot> followed =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(MAX_ORIGINS)
          .build(CacheLoader.from(this::follow));

  public TrustedRoots(ProviderContext context, InstantSource clock) {
    this.context = context;
    this.folder =
        new RootFolder(context.settings().stateDir().resolve("sigstore"), context.ownsStateDir());
    this.workers = context.newWorkers("trusted-roots", 4, 1);
    this.clock = clock;
  }

  /** Whether the source's root is here, and not in the source itself. */
  public static boolean follows(TrustSource source) {
    return source instanceof TrustSource.Configured || source instanceof TrustSource.Tuf;
  }

  /** Null if it must be read first. */
  public @Nullable TrustedRoot current(TrustSource source) {
    return of(source).current();
  }

  /** Fails with a {@link RemoteFailure}. */
  public Future<TrustedRoot> get(TrustSource source) {
    return of(source).get();
  }

  private FollowedRoot of(TrustSource source) {
    if (source instanceof TrustSource.Tuf) {
      return followed.getUnchecked(source);
    }
    SigstoreSettings configured = context.settings().providers().sigstore();
    Path file = configured.trustedRoot();
    return followed.getUnchecked(file == null ? configured.tuf() : file);
  }

  private FollowedRoot follow(Object place) {
    RootOrigin origin =
        place instanceof TrustSource.Tuf tuf
            ? new TufRepository(tuf, mirror -> Registries.of(context).open(mirror), folder)
            : new RootFile((Path) place);
    // Its reads never overlap, so the lane cannot be full.
    WorkerPool.Lane lane = workers.lane(2);
    return new FollowedRoot(
        origin,
        clock,
        job -> Objects.requireNonNull(lane.submit(context.vertx().getOrCreateContext(), job)));
  }
}
