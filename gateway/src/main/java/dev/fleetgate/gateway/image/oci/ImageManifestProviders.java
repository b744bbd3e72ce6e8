package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads manifests and indexes, and images' configurations. */
public final class ImageManifestProviders implements FactProviderFactory<ImageManifest> {
  @Override
  public Class<ImageManifest> keyType() {
    return ImageManifest.class;
  }

  @Override
  public Duration timeout() {
    return Registries.TIMEOUT;
  }

  @Override
  public FactProvider<ImageManifest> forCluster(
      String cluster, FactRouter clusterFacts, ProviderContext context) {
    return Registries.of(context).provider(cluster, clusterFacts, new Query());
  }

  @Override
  public Lookup<Value> inTest(ImageManifest key, List<MapValue> inventory) {
    return StatedImages.manifest(key, inventory);
  }

  private static final class Query implements RegistryQuery<ImageManifest> {
    private static final Set<String> IMAGE_CONFIGS =
        Set.of(
            "application/vnd.oci.image.config.v1+json",
            "application/vnd.docker.container.image.v1+json");

    @Override
    public Future<Answer> read(ImageManifest key, RegistryClient client) {
      return client
          .manifest(key.image())
          .compose(
              found ->
                  found.isEmpty()
                      ? Future.succeededFuture(Answer.ABSENT)
                      : withConfig(key, found.get(), client)
                          .map(content -> Answer.lasting(content.encode())));
    }

    private static Future<ImageManifest.Content> withConfig(
        ImageManifest key, OciManifest manifest, RegistryClient client) {
      Optional<OciDescriptor> config =
          manifest.config().filter(each -> IMAGE_CONFIGS.contains(each.mediaType()));
      if (config.isEmpty()) {
        return Future.succeededFuture(new ImageManifest.Content(manifest.json(), null));
      }
      return client
          .jsonBlob(key.image(), config.get())
          .map(found -> found.orElseThrow(() -> incomplete(key)))
          .map(found -> new ImageManifest.Content(manifest.json(), found));
    }

    private static RemoteFailure incomplete(ImageManifest key) {
      return new RemoteFailure(
          RemoteFailure.Reason.CORRUPT,
          key.image().registry() + " has the image's manifest, but not its configuration");
    }
  }
}
