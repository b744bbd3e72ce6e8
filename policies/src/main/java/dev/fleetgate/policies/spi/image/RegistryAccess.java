package dev.fleetgate.policies.spi.image;

import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.fact.Tenant;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Who asks a registry, and with which rights. It holds no credential.
 *
 * @param tenant the namespaces that the policy is confined to; none for a fleet's policy
 * @param namedHosts the hosts that may be at private addresses
 * @param secrets in the calling cluster; the first with a login for the registry is used, and
 *     otherwise the gateway's own login
 * @param insecure whether plain HTTP may be tried after HTTPS has failed
 */
public record RegistryAccess(
    List<NameGlob> tenant, Set<String> namedHosts, List<PullSecret> secrets, boolean insecure) {
  /** A Secret of the type {@code kubernetes.io/dockerconfigjson} or {@code dockercfg}. */
  public record PullSecret(String namespace, String name) {
    @Override
    public String toString() {
      return namespace + "/" + name;
    }
  }

  /** For a policy that is being linked. */
  public static RegistryAccess of(LinkContext context) {
    NamedRegistries named = context.shared(NamedRegistries.class, NamedRegistries::ofFleet);
    return new RegistryAccess(context.tenant(), named.hosts(), List.of(), false);
  }

  public RegistryAccess withSecrets(List<PullSecret> others) {
    return new RegistryAccess(tenant, namedHosts, List.copyOf(others), insecure);
  }

  public RegistryAccess withInsecure(boolean allowed) {
    return new RegistryAccess(tenant, namedHosts, secrets, allowed);
  }

  /** The reads of its Secrets. An empty namespace or name stands for any. */
  public Requirements requirements() {
    return Requirements.reading(
        secrets.stream()
            .map(secret -> Read.ofProvidersSecret(secret.namespace, secret.name))
            .collect(Collectors.toUnmodifiableSet()));
  }

  boolean isOf(Tenant asking) {
    return tenant.equals(asking.namespaces())
        && secrets.stream().allMatch(secret -> asking.owns(secret.namespace));
  }
}
