package dev.fleetgate.policies.spi.image;

import com.google.common.collect.ImmutableSet;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The registries that a manifest names in full. Those that a fleet's set names may be at private
 * addresses.
 */
public record NamedRegistries(Set<String> hosts) implements PolicyPart.Setting {
  /** A star may follow a port, since it is then meant for the path. */
  private static final Pattern HOST =
      Pattern.compile("([A-Za-z0-9.-]++|\\[[0-9A-Fa-f:]++])(?:(:\\d++)(?:[/*]|$)|/)");

  /** Reads images, repositories or globs. One with a wildcard in its host names nothing. */
  public static NamedRegistries in(Collection<String> patterns) {
    ImmutableSet.Builder<String> hosts = ImmutableSet.builder();
    for (String pattern : patterns) {
      Matcher start = HOST.matcher(pattern);
      if (start.lookingAt()) {
        String host = start.group(1) + (start.group(2) == null ? "" : start.group(2));
        if (host.contains(".") || host.contains(":") || host.equals("localhost")) {
          hosts.add(ImageReference.canonicalRegistry(host));
        }
      }
    }
    return new NamedRegistries(hosts.build());
  }

  /** What the fleet's sets that are visible from here name. A tenant's own set adds nothing. */
  static NamedRegistries ofFleet(LinkContext context) {
    List<NamedRegistries> parts = new ArrayList<>(context.visible(NamedRegistries.class));
    if (!context.tenant().isEmpty()) {
      // One at a time, as a fleet's set may hold an equal part.
      context.inSet(NamedRegistries.class).forEach(parts::remove);
    }
    return new NamedRegistries(
        parts.stream().flatMap(part -> part.hosts.stream()).collect(ImmutableSet.toImmutableSet()));
  }
}
