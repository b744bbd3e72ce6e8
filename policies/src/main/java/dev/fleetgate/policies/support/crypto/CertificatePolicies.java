package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a certificate says of policies.
 *
 * @param asserted null if it has no such extension; so are the three counts
 */
public record CertificatePolicies(
    @Nullable List<String> asserted,
    List<Mapping> mappings,
    @Nullable Long requireExplicit,
    @Nullable Long inhibitMapping,
    @Nullable Long inhibitAny) {
  public record Mapping(String issuers, String subjects) {}

  static CertificatePolicies parse(Map<String, Extension> all, ResourceMeter meter) {
    List<String> asserted =
        Extension.items(all.get(Extension.POLICIES), meter).stream()
            .map(policy -> policy.fields().next().anyOid())
            .toList();
    Malformed.unless(new HashSet<>(asserted).size() == asserted.size());
    List<Mapping> mappings =
        Extension.items(all.get(Extension.POLICY_MAPPINGS), meter).stream()
            .map(Der::fields)
            .map(pair -> new Mapping(pair.next().anyOid(), pair.next().anyOid()))
            .toList();
    Der.Fields constraints =
        new Der.Fields(
            new ArrayDeque<>(Extension.items(all.get(Extension.POLICY_CONSTRAINTS), meter)));
    Extension inhibitAny = all.get(Extension.INHIBIT_ANY_POLICY);
    return new CertificatePolicies(
        all.containsKey(Extension.POLICIES) ? asserted : null,
        mappings,
        count(constraints.optional(Der.IMPLICIT)),
        count(constraints.optional(Der.IMPLICIT + 1)),
        inhibitAny == null ? null : count(inhibitAny.content(meter).as(Der.INTEGER)));
  }

  private static @Nullable Long count(@Nullable Der element) {
    return element == null ? null : element.smallInteger();
  }
}
