package dev.fleetgate.policies.load;

import com.google.common.hash.HashCode;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Stands in for the policies of a tenant's set that cannot be used. It is unknown which requests
 * those would validate or mutate, so this matches every request in the tenant's namespaces, and is
 * always unavailable.
 */
public abstract class UnavailablePolicy {
  private final String set;
  private final List<MatchRule> matchRules;

  private UnavailablePolicy(String set, LinkContext linkage, Set<Operation> operations) {
    this.set = set;
    MatchRule all =
        new MatchRule(
            operations, MatchRule.ALL, MatchRule.ALL, List.of("*/*"), MatchRule.ALL, "Namespaced");
    // An audit reports the set as skipped. It need not list every resource to learn that.
    this.matchRules = linkage.purpose() == LinkContext.Purpose.AUDIT ? List.of() : List.of(all);
  }

  /** The content to link in place of the set with this name. */
  public static PolicySet inPlaceOf(String set) {
    PolicyPart.Standalone checks = linkage -> Optional.of(new UnavailableValidator(set, linkage));
    PolicyPart.Standalone changes = linkage -> Optional.of(new UnavailableMutator(set, linkage));
    return new PolicySet(
        Map.of(),
        Stream.of(checks, changes)
            .map(
                part ->
                    new PolicySet.Entry<PolicyPart>(
                        part, set, Location.of(set), HashCode.fromInt(0)))
            .toList(),
        List.of(),
        List.of());
  }

  /** Quotes no error, since those who write in the namespaces need not see the files. */
  public String cause() {
    return "policy set \"" + set + "\" is unavailable: it could not be loaded";
  }

  public boolean mayApplyTo(Target target) {
    return true;
  }

  public String mismatchReason(Target target) {
    return cause();
  }

  public Location location() {
    return Location.of(set);
  }

  public List<MatchRule> matchRules() {
    return matchRules;
  }

  private static final class UnavailableValidator extends UnavailablePolicy implements Validator {
    UnavailableValidator(String set, LinkContext linkage) {
      super(set, linkage, EnumSet.allOf(Operation.class));
    }

    @Override
    public String name() {
      return "(checks)";
    }

    @Override
    public boolean canDeny(Target target) {
      return true;
    }

    @Override
    public Validation validate(Evaluation evaluation) {
      throw new MissingFact(cause());
    }
  }

  private static final class UnavailableMutator extends UnavailablePolicy implements Mutator {
    UnavailableMutator(String set, LinkContext linkage) {
      super(set, linkage, EnumSet.complementOf(EnumSet.of(Operation.DELETE)));
    }

    @Override
    public String name() {
      return "(mutators)";
    }

    @Override
    public Mutation mutate(Evaluation evaluation, MapValue object) {
      throw new MissingFact(cause());
    }
  }
}
