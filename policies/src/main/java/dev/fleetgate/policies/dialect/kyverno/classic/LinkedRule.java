package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.context.UserRoles;
import dev.fleetgate.policies.dialect.kyverno.match.KyvernoConfig;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.spi.analysis.OutcomeOnCreate;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.NotAuditable;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyAnalysis;
import dev.fleetgate.policies.spi.policy.PolicyMatch;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.StatedVariables;
import dev.fleetgate.policies.spi.policy.Tracer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The part of a rule that comes before its body, with its set's configuration and exceptions. */
final class LinkedRule implements PolicyMatch {
  private static final String OFF = "spec.admission is false, so only audits run it";

  /** Far more than a terminal shows. A message can quote the whole object. */
  private static final int MAX_MESSAGE_LENGTH = 32_768;

  /** Kyverno matches the old object as if nobody that a rule could name had created it. */
  private static final MapValue NOBODY =
      MapValue.builder()
          .put("username", "kyverno:kyverno-invalid-controller")
          .put("groups", ListValue.ofStrings(List.of("kyverno:invalidgroup")))
          .build();

  /** What each set's configuration has said of one request. */
  private record Admitted(Map<KyvernoConfig, Boolean> byConfig) {}

  private final RuleHead head;
  private final KyvernoConfig config;
  private final RuleContext context;
  private final ImageDefaults images;
  private final List<Exemption> exceptions;
  private final Set<ExemptionCondition> trusted;
  private final StatedVariables stated;
  private final MapValue statedForRule;
  private final boolean off;
  private final List<MatchRule> matchRules;

  LinkedRule(RuleHead head, LinkContext link) {
    this.head = head;
    this.config = KyvernoConfig.of(link);
    this.context = head.context().link(link);
    this.images =
        new ImageDefaults(config.defaultRegistry(), config.enableDefaultRegistryMutation());
    this.exceptions = ClassicException.naming(head, link);
    this.trusted = exceptions.stream().map(Exemption::condition).collect(Collectors.toSet());
    this.stated = StatedVariables.of(link);
    // A generated rule takes the values of its origin, unless it has its own.
    String origin = head.name().replaceFirst("^autogen-(cronjob-)?", "");
    this.statedForRule =
        stated
            .byRule()
            .getOrDefault(
                stated.byRule().containsKey(head.name()) ? head.name() : origin, MapValue.EMPTY);
    this.off = link.purpose() == LinkContext.Purpose.ADMISSION && !head.policy().admission();
    // A test expects to hear that a rule skipped an operation.
    List<MatchRule> written = head.match().matchRules();
    List<MatchRule> rules =
        link.purpose() == LinkContext.Purpose.ADMISSION
            ? onlyFor(head.operations(), written)
            : written;
    this.matchRules = off ? List.of() : config.narrow(rules);
    if (!off && !Autogen.isGenerated(head.name())) {
      config.warnIfIgnored(rules, head.location(), link);
      UserRoles.warnIfUnreadable(requirements(VariableReads.NONE), head.location(), link);
    }
  }

  private static List<MatchRule> onlyFor(Set<Operation> operations, List<MatchRule> rules) {
    MatchRule all = MatchRule.EVERYTHING;
    MatchRule wanted =
        new MatchRule(
            operations, all.groups(), all.versions(), all.resources(), all.kinds(), all.scope());
    return rules.stream().flatMap(rule -> wanted.intersect(rule).stream()).toList();
  }

  /** Null unless the policy is one classic rule. */
  static @Nullable LinkedRule of(Policy policy) {
    return policy instanceof PolicyMatch.Delegating delegating
            && delegating.match() instanceof LinkedRule rule
        ? rule
        : null;
  }

  RuleHead head() {
    return head;
  }

  @Override
  public String name() {
    return head.id();
  }

  @Override
  public Location location() {
    return head.location();
  }

  @Override
  public List<MatchRule> matchRules() {
    return matchRules;
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return !off && config.mayApplyTo(target) && head.match().mayApplyTo(target);
  }

  @Override
  public String mismatchReason(Target target) {
    if (off) {
      return OFF;
    }
    return head.match().mayApplyTo(target)
        ? config.mismatchReason(target)
        : head.match().mismatchReason(target);
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return config.mayApplyIn(namespace) && head.match().mayApplyIn(namespace);
  }

  /** Without the rule's own context. */
  RuleVariables variables(Evaluation evaluation) {
    return RuleVariables.of(evaluation, UserRoles.SOURCE, images)
        .withValues(stated.forObject(evaluation.request().name()));
  }

  RuleVariables withContext(RuleVariables base) {
    return base.withValues(statedForRule).withEntries(context.entries());
  }

  /** Runs {@code body} if the rule matches and its preconditions hold, and tells the tracer. */
  RuleResult run(
      Evaluation evaluation, RuleVariables base, Function<RuleVariables, RuleResult> body) {
    // What selects requests for Kyverno's webhook sees them before any rule has changed the object.
    Evaluation sent = base.evaluation();
    if (!isAdmitted(sent) || !head.match().matches(evaluation)) {
      return RuleResult.NONE;
    }
    MatchConditions.Answer conditions =
        head.policy().conditions().evaluate(sent, sent.request().object(), NullValue.NULL);
    RuleResult result;
    if (conditions.error() != null) {
      result = RuleResult.error("failed to evaluate match conditions: " + conditions.error());
    } else if (conditions.hold()) {
      result = Preconditions.guard(head.preconditions(), withContext(base), body);
    } else {
      return RuleResult.NONE;
    }
    trace(result, evaluation.tracer());
    return result;
  }

  /** For a result that objects. Empty for an error that an audit ignores. */
  Optional<Finding> finding(RuleResult result, BooleanSupplier enforces, Evaluation evaluation) {
    PolicyOptions policy = head.policy();
    Location location = result.check() == null ? location() : result.check();
    boolean ignored = !result.failed() && !policy.failsClosed();
    if (ignored) {
      evaluation.tracer().ignored(location);
      if (evaluation.request().stored()) {
        return Optional.empty();
      }
    }
    Finding.Action action = policy.emitWarning() ? Finding.Action.WARN : Finding.Action.AUDIT;
    if (enforces.getAsBoolean()) {
      action = ignored ? Finding.Action.WARN : Finding.Action.DENY;
    }
    String message = Texts.cut(result.message(), MAX_MESSAGE_LENGTH);
    evaluation.steps().take(message.length() / 4);
    return Optional.of(
        new Finding(
            action,
            BlockedMessage.STATUS,
            result.asViolation(message),
            message,
            "policy " + policy.name() + "." + head.name() + ": " + message,
            location));
  }

  Optional<NotAuditable> notAuditable(VariableReads bodyReads) {
    String reason = null;
    if (!head.policy().background()) {
      reason = "spec.background is false";
    } else if (head.match().needsUser() || head.reads().plus(bodyReads).user()) {
      reason = "it depends on the requesting user";
    } else if (!head.operations().contains(Operation.CREATE)) {
      reason = "its preconditions hold only on UPDATE, DELETE or CONNECT";
    }
    List<OutcomeOnCreate> conditions =
        head.policy().conditions().expressions().stream().map(Expression::onCreate).toList();
    return Optional.ofNullable(reason)
        .map(why -> new NotAuditable(why, true))
        .or(() -> NotAuditable.of(matchRules))
        .or(() -> new PolicyAnalysis(conditions, List.of()).notAuditable());
  }

  /** Kyverno looks at a rule's exceptions only after its preconditions. */
  boolean preconditionsErr(RuleVariables base) {
    return !head.preconditions().isEmpty()
        && Preconditions.guard(head.preconditions(), withContext(base), unused -> RuleResult.PASS)
            .objects();
  }

  /** What {@link #run} asks before it runs the body, in CEL. */
  List<NamedExpression> nativeFilters() throws NotExportableException {
    if (!head.preconditions().isEmpty()) {
      throw new NotExportableException("its preconditions are not written in CEL");
    } else if (!head.policy().conditions().expressions().isEmpty()) {
      throw new NotExportableException(
          "its policy has webhookConfiguration.matchConditions; move them to celPreconditions");
    }
    List<NamedExpression> filters = new ArrayList<>(config.nativeFilters(matchRules));
    filters.add(new NamedExpression("match", head.match().nativeForm(matchRules)));
    return filters;
  }

  /** The filters cost more than most rules do, so they run once for all, unless they are traced. */
  private boolean isAdmitted(Evaluation evaluation) {
    return evaluation.tracer().wanted()
        ? config.admits(evaluation)
        : evaluation
            .shared(Admitted.class, request -> new Admitted(new HashMap<>(2)))
            .byConfig
            .computeIfAbsent(config, unused -> config.admits(evaluation));
  }

  private void trace(RuleResult result, Tracer tracer) {
    RuleOutcome outcome = result.outcome();
    if (outcome == null || !tracer.wanted()) {
      return;
    }
    tracer.rule(head.name(), outcome);
    if (outcome == RuleOutcome.SKIP) {
      tracer.excluded("it is skipped: " + result.message());
    } else {
      tracer.matched();
    }
  }

  /** Whether the old object of an UPDATE fails {@code body}, when it is taken as newly created. */
  boolean failsOldObject(Evaluation evaluation, Function<RuleVariables, RuleResult> body) {
    AdmissionRequest old = evaluation.request().asCreationOfOld();
    Target target = old.target();
    // A rule that names a subresource does not match the creation of an object.
    AdmissionRequest anonymous =
        new AdmissionRequest(
            old.uid(),
            new Target(
                Operation.CREATE, target.type(), target.resource(), target.requestResource(), ""),
            old.namespace(),
            old.name(),
            old.object(),
            old.oldObject(),
            old.raw().with("userInfo", NOBODY));
    Evaluation quiet = evaluation.untraced();
    return !old.object().isNull()
        && head.match().matches(quiet.with(anonymous))
        && body.apply(withContext(variables(quiet.with(old)))).failed();
  }

  /** Those of its own set and of the fleet that name it, expired ones included. */
  List<Exemption> exceptions() {
    return exceptions;
  }

  /** Whether it is among {@link #exceptions}, and so is no other tenant's. */
  boolean trusts(ClassicException exception) {
    return trusted.contains(exception);
  }

  /** For a policy of several rules, to which the engine attaches no exception. */
  boolean isExcepted(Evaluation evaluation, RuleVariables variables) {
    return !matchingExceptions(evaluation, variables).isEmpty();
  }

  List<ClassicException> matchingExceptions(Evaluation evaluation, RuleVariables variables) {
    List<ClassicException> matching = new ArrayList<>();
    for (Exemption exemption : exceptions) {
      evaluation.steps().take(1);
      if (exemption.isActive(evaluation.now())
          && exemption.condition() instanceof ClassicException exception
          && exception.matches(evaluation.untraced(), variables)) {
        matching.add(exception);
      }
    }
    return matching;
  }

  /** What everything but the body's own context entries needs. */
  Requirements requirements(VariableReads bodyReads) {
    Requirements all =
        new Requirements(Set.of(), head.policy().access())
            .and(config.requirements())
            .and(head.match().requirements())
            .and(context.requirements());
    for (Exemption exemption : exceptions) {
      if (exemption.condition() instanceof ClassicException exception) {
        all = all.and(exception.requirements());
      }
    }
    return head.reads().plus(bodyReads).roles() ? all.and(UserRoles.REQUIREMENTS) : all;
  }
}
