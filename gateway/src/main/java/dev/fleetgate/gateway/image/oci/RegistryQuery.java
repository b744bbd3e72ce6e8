package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.gateway.config.RegistrySettings;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageKey;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one kind of fact is read from a registry. {@link Registries} shares and keeps its answers.
 */
@FunctionalInterface
public interface RegistryQuery<K extends ImageKey> {
  /** As {@link #maxAge}, it accepts whatever the cache holds. */
  Duration ANY_AGE = Duration.ofDays(3650);

  /**
   * What the registry's content amounts to.
   *
   * @param value null if the fact is absent
   * @param maxLife shortens the life of a lasting answer
   */
  record Answer(@Nullable Value value, boolean lasting, Duration maxLife) {
    public static final Answer ABSENT = new Answer(null, false, ANY_AGE);

    /** It is kept for {@code cacheTtl}. */
    public static Answer lasting(Value value) {
      return lasting(value, ANY_AGE);
    }

    /** The same, but for no longer than this. */
    public static Answer lasting(Value value, Duration maxLife) {
      return new Answer(value, true, maxLife);
    }

    /** The next push may change it, so it is kept only for as long as a retry needs. */
    public static Answer brief(Value value) {
      return new Answer(value, false, ANY_AGE);
    }
  }

  /** Must not block. A failed future makes the fact unavailable. */
  Future<Answer> read(K key, RegistryClient client);

  /** All that the answer depends on, apart from the key's class, image and access. */
  default Object identity(K key) {
    return "";
  }

  /**
   * How long before a request a lookup may have started, and still answer it.
   *
   * @param background whether an audit or a replay asks
   */
  default Duration maxAge(K key, RegistrySettings settings, boolean background) {
    return ANY_AGE;
  }

  /** How long a lasting answer is kept. */
  default Duration life(RegistrySettings settings) {
    return settings.cacheTtl();
  }
}
