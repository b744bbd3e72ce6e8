package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Section 6.1 of RFC 5280, for a caller who accepts any policy. Only whether the policy tree has a
 * leaf matters then, so just its last level is kept.
 */
final class PolicyValidation {
  private static final String ANY = "2.5.29.32.0";

  private final ResourceMeter meter;

  /** The policies that the next certificate may assert; null after one that asserted none. */
  private @Nullable Set<String> expected = Set.of(ANY);

  private long untilExplicit;
  private long untilNoMapping;
  private long untilNoAny;

  private PolicyValidation(int length, ResourceMeter meter) {
    this.meter = meter;
    untilExplicit = length;
    untilNoMapping = length;
    untilNoAny = length;
  }

  /** The chain has the leaf first, and the root, whose own policies do not count, last. */
  static boolean accepts(List<Certificate> chain, ResourceMeter meter) {
    PolicyValidation validation = new PolicyValidation(chain.size(), meter);
    for (int i = chain.size() - 2; i > 0; i--) {
      if (!validation.passAuthority(chain.get(i))) {
        return false;
      }
    }
    return chain.size() == 1 || validation.passLeaf(chain.get(0).extensions().policies());
  }

  private boolean passLeaf(CertificatePolicies policies) {
    Set<String> valid = valid(policies, untilNoAny > 0);
    boolean required = untilExplicit <= 1 || Objects.equals(policies.requireExplicit(), 0L);
    return !required || (valid != null && !valid.isEmpty());
  }

  private boolean passAuthority(Certificate authority) {
    CertificatePolicies policies = authority.extensions().policies();
    boolean selfIssued = authority.issuer().raw().equals(authority.subject().raw());
    expected = valid(policies, untilNoAny > 0 || selfIssued);
    if (expected != null && !map(expected, policies.mappings())) {
      return false;
    }
    int step = selfIssued ? 0 : 1;
    untilExplicit = lowered(untilExplicit - step, policies.requireExplicit());
    untilNoMapping = lowered(untilNoMapping - step, policies.inhibitMapping());
    untilNoAny = lowered(untilNoAny - step, policies.inhibitAny());
    return true;
  }

  private static long lowered(long count, @Nullable Long limit) {
    return limit == null || limit < 0 ? count : Math.min(count, limit);
  }

  private @Nullable Set<String> valid(CertificatePolicies policies, boolean mayAssertAny) {
    List<String> asserted = policies.asserted();
    if (expected == null || asserted == null || asserted.isEmpty()) {
      return null;
    }
    meter.work(10L * (expected.size() + asserted.size() + policies.mappings().size()));
    Set<String> valid = new HashSet<>();
    for (String policy : asserted) {
      if (policy.equals(ANY)) {
        valid.addAll(mayAssertAny ? expected : Set.of());
      } else if (expected.contains(policy) || expected.contains(ANY)) {
        valid.add(policy);
      }
    }
    return valid;
  }

  /** Puts the subject's policies in place of the issuer's. False if a mapping is illegal. */
  private boolean map(Set<String> valid, List<CertificatePolicies.Mapping> mappings) {
    Set<String> subjects = new HashSet<>();
    if (untilNoMapping > 0) {
      for (CertificatePolicies.Mapping mapping : mappings) {
        if (mapping.issuers().equals(ANY) || mapping.subjects().equals(ANY)) {
          return false;
        } else if (valid.contains(mapping.issuers()) || valid.contains(ANY)) {
          subjects.add(mapping.subjects());
        }
      }
    }
    mappings.forEach(mapping -> valid.remove(mapping.issuers()));
    valid.addAll(subjects);
    return true;
  }
}
