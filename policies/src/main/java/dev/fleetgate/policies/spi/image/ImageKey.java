package dev.fleetgate.policies.spi.image;

import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Sensitivity;
import dev.fleetgate.policies.spi.fact.Tenant;
import java.util.List;

/**
 * A fact that a registry answers. Its description quotes the image, so wrap it in {@link
 * FactKey.Computed} unless the name comes from a container's {@code image}.
 */
public interface ImageKey extends FactKey {
  ImageReference image();

  RegistryAccess access();

  /** All registries that the answer is read from. */
  default List<String> registries() {
    return List.of(image().registry());
  }

  /** Whether a fleet's policy names all of those in full. */
  default boolean isNamedByFleet() {
    return access().namedHosts().containsAll(registries());
  }

  @Override
  default boolean readableBy(Tenant tenant) {
    return access().isOf(tenant);
  }

  @Override
  default Sensitivity sensitivity() {
    return Sensitivity.KEY_MAY_HOLD_SECRET;
  }

  /**
   * The start of {@link #encode}. It leaves out the other named hosts, so that a replay with
   * further policies still finds the fact.
   */
  default MapValue.Builder encoded(String type) {
    RegistryAccess access = access();
    MapValue.Builder form = MapValue.builder().put("type", type).put("image", image().toString());
    if (!access.tenant().isEmpty()) {
      form.put(
          "tenant", ListValue.ofStrings(access.tenant().stream().map(NameGlob::pattern).toList()));
    }
    if (!access.secrets().isEmpty()) {
      form.put(
          "secrets", ListValue.ofStrings(access.secrets().stream().map(Object::toString).toList()));
    }
    if (isNamedByFleet()) {
      form.put("named", true);
    }
    return access.insecure() ? form.put("insecure", true) : form;
  }
}
