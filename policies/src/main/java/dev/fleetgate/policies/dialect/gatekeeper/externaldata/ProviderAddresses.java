package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.net.InternetDomainName;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.HashMap;
import java.util.Map;

/** A set's {@code providerAddresses}: where the gateway reaches each of the set's Providers. */
public record ProviderAddresses(Map<String, String> byName) implements Dialect.SetOption {
  public static final String KEY = "providerAddresses";

  public static ProviderAddresses read(Field mapping) {
    Map<String, String> addresses = new HashMap<>();
    mapping.forEachMember(
        (name, field) -> {
          String address = field.requiredString();
          if (!address.isBlank() && !isAddress(address.replace(ExternalProvider.CLUSTER, "a"))) {
            field.error(
                "must be a host with an optional port, such as images.{cluster}.example.com:8090");
          }
          addresses.put(name, address);
        });
    return new ProviderAddresses(Map.copyOf(addresses));
  }

  private static boolean isAddress(String text) {
    try {
      HostAndPort address = HostAndPort.fromString(text);
      return address.getPortOrDefault(1) > 0
          && (InetAddresses.isInetAddress(address.getHost())
              || InternetDomainName.isValid(address.getHost()));
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }

  /** What the set that defines the Provider gives for it; empty if it gives nothing. */
  static String of(ProviderSpec spec, LinkContext linkage) {
    return linkage
        .optionOf(spec, ProviderAddresses.class)
        .map(addresses -> addresses.byName.get(spec.provider().name()))
        .orElse("");
  }
}
