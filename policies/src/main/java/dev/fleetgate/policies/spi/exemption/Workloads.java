package dev.fleetgate.policies.spi.exemption;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workloads that an exemption names, and whose controllers' objects it therefore covers.
 *
 * @param controllerUsers the users that run kube-controller-manager, beyond the usual ones
 */
public record Workloads(Set<WorkloadKind> kinds, Patterns names, List<String> controllerUsers) {
  public static final Workloads NONE = new Workloads(Set.of(), Patterns.ANY, List.of());
  public static final Workloads ALL =
      new Workloads(
          Sets.immutableEnumSet(EnumSet.allOf(WorkloadKind.class)), Patterns.ANY, List.of());

  /** The user of every controller, without {@code --use-service-account-credentials}. */
  public static final String CONTROLLER_MANAGER = "system:kube-controller-manager";

  /** Names the Job of a Pod. */
  public static final String JOB_LABEL = "job-name";

  /** The controllers that change or delete the objects of the others. */
  private static final Set<String> MAINTAINERS =
      Set.of(
          WorkloadKind.ACCOUNT_PREFIX + "generic-garbage-collector",
          WorkloadKind.ACCOUNT_PREFIX + "namespace-controller",
          WorkloadKind.ACCOUNT_PREFIX + "persistent-volume-binder");

  /** An exemption for every kind and name covers the controllers' objects as it does any other. */
  public static Workloads of(Patterns kinds, Patterns names, List<String> controllerUsers) {
    if (kinds.matchesAll() && names.matchesAll()) {
      return NONE;
    }
    Set<WorkloadKind> named =
        Stream.of(WorkloadKind.values())
            .filter(kind -> kinds.matches(kind.type().kind(), Steps.unlimited()))
            .collect(Sets.toImmutableEnumSet());
    return new Workloads(named, names, controllerUsers);
  }

  /** It reads no fact. */
  Coverage coverage(Evaluation evaluation) {
    if (kinds.isEmpty()) {
      return Coverage.NO;
    }
    OwnerClaims claims = evaluation.shared(OwnerClaims.class, OwnerClaims::of);
    Coverage found = Coverage.NO;
    for (OwnerClaims.Claim claim : claims.all()) {
      Coverage coverage = coverage(claim, claims.change(), evaluation);
      if (coverage == Coverage.YES) {
        return coverage;
      }
      found = coverage == Coverage.NO ? found : coverage;
    }
    return found;
  }

  /** A controller writes true references, so one that it sends needs no further proof. */
  private Coverage coverage(OwnerClaims.Claim claim, ObjectChange change, Evaluation evaluation) {
    if (!kinds.contains(claim.kind()) || !names.matches(claim.name(), evaluation.steps())) {
      return Coverage.NO;
    }
    AdmissionRequest request = evaluation.request();
    String user = request.username();
    boolean byController =
        user.equals(claim.maker().user())
            || user.equals(CONTROLLER_MANAGER)
            || controllerUsers.contains(user)
            || (change != ObjectChange.CREATION && MAINTAINERS.contains(user));
    boolean deletes = request.target().operation() == Operation.DELETE;
    Coverage ofController = claim.isDirect() || deletes ? Coverage.YES : Coverage.IF_OWNED;
    return switch (change) {
      case RELEASE -> Coverage.YES;
      case NONE -> Coverage.IF_OWNED;
      case METADATA -> byController ? ofController : Coverage.IF_OWNED;
      case CREATION, SPEC -> byController ? ofController : Coverage.NO;
    };
  }

  /**
   * Settles {@link Coverage#IF_OWNED}.
   *
   * @param owners gives a fact, or null if it is absent
   */
  public boolean own(Evaluation evaluation, Function<FactKey, @Nullable Value> owners) {
    OwnerClaims claims = evaluation.shared(OwnerClaims.class, OwnerClaims::of);
    MissingFact missing = null;
    for (OwnerClaims.Claim claim : claims.all()) {
      try {
        if (coverage(claim, claims.change(), evaluation) == Coverage.IF_OWNED
            && OwnerCheck.confirms(claim, claims, evaluation, owners)) {
          return true;
        }
      } catch (MissingFact unknown) {
        missing = unknown;
      }
    }
    if (missing != null) {
      throw missing;
    }
    return false;
  }

  /** Whether a policy matches any request for the objects that are made from these workloads. */
  public boolean matterTo(Policy policy) {
    return kinds.stream().anyMatch(kind -> matterTo(policy, kind));
  }

  private static boolean matterTo(Policy policy, WorkloadKind kind) {
    return matches(policy, WorkloadKind.POD)
        || kind.ownedTypes().stream().anyMatch(type -> matches(policy, type))
        || (kind == WorkloadKind.STATEFUL_SET && matches(policy, WorkloadKind.VOLUME_CLAIM));
  }

  /** Whether the policy matches a write to an object of one of the types that controllers make. */
  public static boolean matches(Policy policy, ObjectType type) {
    MatchRule writes = writesTo(type);
    return policy.matchRules().stream().anyMatch(rule -> rule.intersect(writes).isPresent());
  }

  /** For one of the types that controllers make, whose plurals are all regular. */
  public static MatchRule writesTo(ObjectType type) {
    String plural = type.kind().toLowerCase(Locale.ROOT) + "s";
    return new MatchRule(
        EnumSet.of(Operation.CREATE, Operation.UPDATE, Operation.DELETE),
        List.of(type.group()),
        MatchRule.ALL,
        List.of(plural, plural + "/*"),
        List.of(type.kind()),
        MatchRule.ANY);
  }
}
