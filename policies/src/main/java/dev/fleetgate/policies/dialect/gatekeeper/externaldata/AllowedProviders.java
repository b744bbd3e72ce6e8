package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.policy.Dialect;
import java.util.Set;
import java.util.stream.Collectors;

/** A tenant's {@code allowedProviders}: the Providers of the fleet's sets that it may call. */
public record AllowedProviders(Set<String> names) implements Dialect.SetOption {
  public static final String KEY = "allowedProviders";

  public static AllowedProviders read(Field list) {
    return new AllowedProviders(
        list.list().stream().map(Field::requiredString).collect(Collectors.toUnmodifiableSet()));
  }
}
