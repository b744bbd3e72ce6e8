package dev.fleetgate.gateway.externaldata;

import com.google.common.net.HostAndPort;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import java.util.List;

/**
 * Who calls which provider. No answer, call in flight or pause is shared between two of these.
 *
 * @param tenant empty for the fleet's sets
 */
record ProviderCaller(String cluster, String tenant, ExternalProvider provider) {
  static ProviderCaller of(String cluster, ProviderQuery query) {
    return new ProviderCaller(cluster, query.tenant(), query.provider());
  }

  HostAndPort address() {
    return provider.addressFor(cluster);
  }

  /** Who is charged for memory and turns. A tenant has one share, in however many clusters. */
  Object owner() {
    return tenant.isEmpty() ? List.of("cluster", cluster) : List.of("tenant", tenant);
  }
}
