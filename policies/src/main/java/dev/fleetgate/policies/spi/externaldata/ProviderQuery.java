package dev.fleetgate.policies.spi.externaldata;

import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Sensitivity;
import dev.fleetgate.policies.spi.fact.Tenant;
import java.util.List;

/**
 * Asks a provider about some keys. The value is a {@link ProviderAnswer}.
 *
 * @param tenant the tenant's set that asks; empty for the fleet's sets
 * @param keys distinct, and at least one
 */
public record ProviderQuery(ExternalProvider provider, String tenant, List<String> keys, Use use)
    implements FactKey {
  /** What the answer is for. */
  public enum Use {
    /** Items may come from the cache. */
    VALIDATION,
    /** The answer is written into an object, so it never comes from the cache. */
    MUTATION,
    /**
     * As {@link #MUTATION}, for a mutator whose failure policy says what to do without an answer.
     * The provider's failure is then {@link ProviderAnswer#FAILED}, and not an unavailable fact.
     */
    OPTIONAL_MUTATION
  }

  @Override
  public String describe() {
    return "the answer of provider \"" + provider.name() + "\"";
  }

  /**
   * Without the CAs, timeout and address, so that a record outlasts a change of those, and without
   * the URL's query, which may hold a token.
   */
  @Override
  public MapValue encode() {
    return MapValue.builder()
        .put("type", "externalData")
        .put("provider", provider.name())
        .put("url", "https://" + provider.authority() + provider.url().getRawPath())
        .putUnlessEmpty("tenant", tenant)
        .put("use", EnumNames.of(use))
        .put("keys", ListValue.ofStrings(keys))
        .build();
  }

  /** A set is given a provider only if the configuration allows it. */
  @Override
  public boolean readableBy(Tenant reader) {
    return reader.set().equals(tenant);
  }

  @Override
  public Sensitivity sensitivity() {
    return Sensitivity.KEY_MAY_HOLD_SECRET;
  }
}
