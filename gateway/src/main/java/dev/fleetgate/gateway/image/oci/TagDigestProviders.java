package dev.fleetgate.gateway.image.oci;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.StatedImages;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** Resolves tags to digests. */
public final class TagDigestProviders implements FactProviderFactory<TagDigest> {
  @Override
  public Class<TagDigest> keyType() {
    return TagDigest.class;
  }

  @Override
  public Duration timeout() {
    return Registries.TIMEOUT;
  }

  @Override
  public FactProvider<TagDigest> forCluster(
      String cluster, FactRouter clusterFacts, ProviderContext context) {
    return Registries.of(context).provider(cluster, clusterFacts, new Query());
  }

  @Override
  public Lookup<Value> inTest(TagDigest key, List<MapValue> inventory) {
    return StatedImages.digest(key, inventory);
  }

  private static final class Query implements RegistryQuery<TagDigest> {
    /** An audit admits nothing, so the clusters that it visits can share an older answer. */
    private static final Duration BACKGROUND_AGE = Duration.ofMinutes(1);

    @Override
    public Future<Answer> read(TagDigest key, RegistryClient client) {
      return client
          .digest(key.image())
          .map(found -> found.map(StringValue::new).map(Answer::lasting).orElse(Answer.ABSENT));
    }

    @Override
    public Duration maxAge(TagDigest key, RegistrySettings settings, boolean background) {
      if (background) {
        return life(settings);
      }
      return key.pinned() ? settings.tagTtl() : Duration.ZERO;
    }

    @Override
    public Duration life(RegistrySettings settings) {
      return Comparators.max(settings.tagTtl(), BACKGROUND_AGE);
    }
  }
}
