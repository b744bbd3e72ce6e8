package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.collect.Lists;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.spi.export.Exportable;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.export.NativeMatch;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Validation;
import dev.fleetgate.policies.spi.policy.Validator;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One validate rule as a policy of the engine. */
final class ClassicValidator implements Validator, PolicyMatch.Delegating, Exportable {

  private static final RuleResult EXISTING =
      RuleResult.skip("the old object fails it too, and allowExistingViolations is on");

  /** Under {@code applyRules: One}, the rule of each policy that was linked last. */
  private record LastLinked(Map<PolicyOptions, ClassicValidator> byPolicy) {}

  /** The parts of a policy are linked in the order of its rules. */
  record Part(ClassicRule<ValidateBody> rule) implements PolicyPart.Standalone {
    @Override
    public Optional<Policy> link(LinkContext context) {
      PolicyOptions policy = rule.head().policy();
      Map<PolicyOptions, ClassicValidator> last =
          context.shared(LastLinked.class, unused -> new LastLinked(new IdentityHashMap<>()))
              .byPolicy;
      ClassicValidator linked = new ClassicValidator(rule, last.get(policy), context);
      if (policy.applyOne()) {
        last.put(policy, linked);
      }
      return Optional.of(linked);
    }

    @Override
    public Optional<ObjectType> paramType() {
      return rule.body().check() instanceof CelCheck check
          ? check.cel().paramType()
          : Optional.empty();
    }
  }

  private final LinkedRule rule;
  private final PolicyOptions policy;
  private final ValidateBody body;
  private final RuleCheck check;
  private final Requirements requirements;

  /** The rule before this one, if only the first that applies counts. */
  private final @Nullable ClassicValidator previous;

  private ClassicValidator(
      ClassicRule<ValidateBody> written, @Nullable ClassicValidator previous, LinkContext context) {
    RuleHead head = written.head();
    this.policy = head.policy();
    this.body = written.body();
    this.check = body.check().link(context);
    this.previous = previous;
    // Deletions then go on while the gateway is down.
    boolean sparesDeletion =
        check.ignoresDeletion()
            && head.preconditions().isEmpty()
            && policy.conditions().expressions().isEmpty();
    this.rule = (sparesDeletion ? head.without(Operation.DELETE) : head).link(context);
    Requirements own =
        rule.requirements(check.reads().plus(body.messageReads())).and(check.requirements());
    this.requirements = previous == null ? own : own.and(previous.requirements);
  }

  RuleCheck check() {
    return check;
  }

  @Override
  public LinkedRule match() {
    return rule;
  }

  @Override
  public List<String> shortNames() {
    return policy.shortNames();
  }

  @Override
  public Requirements requirements() {
    return requirements;
  }

  @Override
  public DenialFormat denialFormat() {
    return BlockedMessage.FORMAT;
  }

  @Override
  public boolean canDeny(Target target) {
    return canEverDeny();
  }

  @Override
  public boolean canEverDeny() {
    return body.action().enforcesAnywhere();
  }

  @Override
  public boolean canWarn() {
    return policy.emitWarning();
  }

  @Override
  public Optional<NotAuditable> notAuditable() {
    return rule.notAuditable(check.reads())
        .or(() -> check instanceof CelCheck cel ? cel.cel().notAuditable() : Optional.empty());
  }

  @Override
  public Validation validate(Evaluation evaluation) {
    if (previous != null && yieldsToEarlierRule(evaluation)) {
      return Validation.NOTHING;
    }
    RuleResult result = judge(evaluation);
    if (!result.objects()) {
      return result.annotations().isEmpty()
          ? Validation.NOTHING
          : new Validation(List.of(), result.annotations());
    }
    return rule.finding(result, () -> body.action().enforces(evaluation), evaluation)
        .map(finding -> new Validation(List.of(finding), result.annotations()))
        .orElse(Validation.NOTHING);
  }

  @Override
  public NativeForm nativeForm() throws NotExportableException {
    if (!(check instanceof CelCheck cel)) {
      throw new NotExportableException("it is not written in CEL");
    } else if (previous != null) {
      throw new NotExportableException("with applyRules One, it depends on the rules before it");
    }
    List<NamedExpression> filters = new ArrayList<>(rule.nativeFilters());
    filters.add(new NamedExpression("enforced", body.action().nativeForm()));
    return cel.cel().nativeForm(NativeMatch.ofRules(matchRules()), filters);
  }

  private RuleResult judge(Evaluation evaluation) {
    return rule.run(
        evaluation,
        rule.variables(evaluation),
        variables -> {
          RuleResult result = check.run(rule, variables, null);
          if (!result.failed()
              || !body.allowsExisting()
              || evaluation.request().target().operation() != Operation.UPDATE) {
            return result;
          }
          RuleCheck again = check.forOldObject(variables);
          return rule.failsOldObject(evaluation, old -> again.run(rule, old, null))
              ? EXISTING
              : result;
        });
  }

  /** Kyverno's webhook runs the rules that deny apart from those that audit. */
  private boolean yieldsToEarlierRule(Evaluation evaluation) {
    Evaluation quiet = evaluation.untraced();
    List<ClassicValidator> earlier = new ArrayList<>();
    for (ClassicValidator each = previous; each != null; each = each.previous) {
      evaluation.steps().take(1);
      earlier.add(each);
    }
    for (ClassicValidator each : Lists.reverse(earlier)) {
      if (each.evaluates(quiet.request().target())
          && (quiet.request().stored()
              || each.body.action().enforces(quiet) == body.action().enforces(quiet))
          && !each.isExcepted(quiet)
          && each.judge(quiet).applied()) {
        if (evaluation.tracer().wanted()) {
          evaluation
              .tracer()
              .excluded(
                  "applyRules is One, and rule " + each.rule.head().name() + " applies first");
        }
        return true;
      }
    }
    return false;
  }

  private boolean isExcepted(Evaluation evaluation) {
    return rule.exceptions().stream()
        .anyMatch(
            each -> each.isActive(evaluation.now()) && each.condition().holds(this, evaluation));
  }
}
