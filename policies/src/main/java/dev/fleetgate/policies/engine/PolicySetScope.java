package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Tenant;
import dev.fleetgate.policies.spi.policy.Dialect;
import java.util.List;
import java.util.Set;

/**
 * The settings with which a policy set runs.
 *
 * @param namespaces the tenant's namespaces; none if the set is not confined
 * @param options what the configuration tells the set's dialects
 * @param mayExempt other sets to whose policies this one's exemptions apply
 * @param noNewViolations an UPDATE is not denied for what was wrong before it
 */
public record PolicySetScope(
    String set,
    Mode mode,
    List<NameGlob> namespaces,
    Set<Dialect.SetOption> options,
    Set<String> mayExempt,
    boolean noNewViolations,
    SetContact contact) {
  /** For a set that names no owner and no help URL. */
  public PolicySetScope(
      String set,
      Mode mode,
      List<NameGlob> namespaces,
      Set<Dialect.SetOption> options,
      Set<String> mayExempt,
      boolean noNewViolations) {
    this(set, mode, namespaces, options, mayExempt, noNewViolations, SetContact.NONE);
  }

  public static PolicySetScope everywhere(String set) {
    return new PolicySetScope(set, Mode.ENFORCE, List.of(), Set.of(), Set.of(), false);
  }

  /** A set that is not enforced, or a tenant's, must not change what the other sets do. */
  public boolean mayAffect(PolicySetScope other) {
    return set.equals(other.set) || (mode == Mode.ENFORCE && namespaces.isEmpty());
  }

  public boolean canExempt(PolicySetScope other) {
    return mayAffect(other) || (mode == Mode.ENFORCE && mayExempt.contains(other.set));
  }

  public boolean covers(AdmissionRequest request) {
    return namespaces.isEmpty() || (request.namespaced() && tenant().owns(request.namespace()));
  }

  boolean mayRead(FactKey key) {
    return namespaces.isEmpty() || key.readableBy(tenant());
  }

  private Tenant tenant() {
    return new Tenant(set, namespaces);
  }
}
