package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.image.ImageReference;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;

/**
 * Reads registries for one lookup, with its credentials and within its limits. A result is empty
 * only if the registry answered 404. All other trouble fails the future with a {@code
 * RemoteFailure}. Safe on any thread.
 */
public interface RegistryClient {
  /** The digest that a tag points to. */
  Future<Optional<String>> digest(ImageReference image);

  /** The manifest or index at a tag or digest, checked against that digest. */
  Future<Optional<OciManifest>> manifest(ImageReference image);

  /** A blob of the image's repository, checked against the descriptor's digest. */
  Future<Optional<byte[]>> blob(ImageReference repository, OciDescriptor blob);

  /** The same, parsed as a JSON object. */
  Future<Optional<MapValue>> jsonBlob(ImageReference repository, OciDescriptor blob);

  /**
   * The manifests whose subject is this digest, from the referrers API or else from the fallback
   * tag. They are not filtered, since some clients write a wrong {@code artifactType}.
   */
  Future<List<OciDescriptor>> referrers(ImageReference subject);

  /** Counts memory that the lookup keeps. Throws a {@code RemoteFailure} if there is no room. */
  void reserve(long bytes);
}
