package dev.fleetgate.policies.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Memo;
import dev.fleetgate.policies.spi.policy.MissingFact;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.support.budget.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run of the policies over one request: hands them facts, and notes what they could not get.
 */
final class EvaluationPass implements Evaluation {
  private static final int STEPS_TO_MATCH = 10;
  private static final Fact CAUSE_WITHHELD =
      new Fact.Unavailable("the lookup failed " + PolicyResult.WITHHELD);
  private static final String NOT_IN_TIME = "the request was answered without waiting for it";

  final Engine engine;
  final EvaluationInput input;
  final DecisionBuilder builder;
  private final StepBudget budget;
  private final Map<PolicyGroup, Set<FactKey>> open = new LinkedHashMap<>();

  /** Missing facts that a later pass may have. */
  private final Set<MissingFact> provisional = new HashSet<>();

  private final @Nullable Function<ScopedPolicy<?>, PolicyTrace> traces;
  private final Memo shared = new Memo();
  private @Nullable PolicyTrace trace;
  private AdmissionRequest request;
  private Steps steps = Steps.atMost(0);
  private @Nullable ScopedPolicy<?> running;
  private @Nullable MissingFact lastMissing;
  private PolicyGroup group = PolicyGroup.FLEET;
  private boolean awaitsFact;
  private boolean decisiveOpen;

  /** {@code traces} gives each policy's trace; it is null unless the request is being traced. */
  EvaluationPass(
      Engine engine,
      EvaluationInput input,
      StepBudget budget,
      @Nullable Function<ScopedPolicy<?>, PolicyTrace> traces) {
    this.traces = traces;
    this.engine = engine;
    this.input = input;
    this.request = input.request();
    this.budget = budget;
    this.builder = new DecisionBuilder(engine, request);
  }

  /**
   * Runs one policy. Null if it gave no result; it is then counted as undetermined, unless it
   * cannot match.
   */
  <R> @Nullable R run(
      ResultCache.Turn turn, boolean canAct, Class<R> type, Function<Evaluation, R> policy) {
    Object known = input.cache().get(turn);
    if (type.isInstance(known)) {
      return type.cast(known);
    }
    PolicyGroup own = PolicyGroup.of(turn.source().scope(), canAct);
    Object result = known != null ? known : evaluate(turn, own, policy);
    if (result instanceof PolicyResult.Undetermined undetermined) {
      builder.undetermined(undetermined, own.decisive());
      return null;
    }
    return type.cast(result);
  }

  /**
   * Does a part of a policy's work at another group's cost. Null if it gave no result, which does
   * not make the policy undetermined.
   */
  <R> @Nullable R runFor(
      PolicyGroup payer, ResultCache.Turn turn, Class<R> type, Function<Evaluation, R> work) {
    Object known = input.cache().get(turn);
    Object result = known != null ? known : evaluate(turn, payer, work);
    return type.isInstance(result) ? type.cast(result) : null;
  }

  /** The result, or else why it is undetermined. Null if the policy cannot match. */
  private @Nullable Object evaluate(
      ResultCache.Turn turn, PolicyGroup payer, Function<Evaluation, ?> policy) {
    ScopedPolicy<?> source = turn.source();
    if (traces != null) {
      trace = traces.apply(source);
    }
    running = source;
    lastMissing = null;
    awaitsFact = false;
    group = payer;
    String closed = input.cache().whyClosed(group);
    steps = closed == null ? budget.next(group) : Steps.atMost(0);
    try {
      steps.take(STEPS_TO_MATCH);
      return keep(turn, policy.apply(this));
    } catch (MissingFact missing) {
      return undeterminedBy(turn, missing);
    } catch (WithheldException withheld) {
      // It may have read a withheld field of the placeholder for a missing Namespace.
      return lastMissing != null
          ? undeterminedBy(turn, lastMissing)
          : new PolicyResult.Undetermined(source, String.valueOf(withheld.getMessage()), null);
    } catch (Steps.Exhausted exhausted) {
      if (source.rulesOut(input.request())) {
        return null;
      }
      String reason = closed != null ? closed : budget.cutOffReason(group);
      if (reason == null) {
        leaveOpen();
      }
      String cause = explain("the evaluation", requireNonNullElse(reason, NOT_IN_TIME));
      return new PolicyResult.Undetermined(source, cause, null);
    } catch (RuntimeException | StackOverflowError | LinkageError | AssertionError error) {
      // A fault in one policy's code must not pass for its verdict, nor take the others down.
      String cause = explain("the evaluation", "internal error; the gateway's log has the cause");
      Object faulty = new PolicyResult.Undetermined(source, cause, error);
      return awaitsFact ? faulty : keep(turn, faulty);
    }
  }

  /** Kept if no later pass can do better, since that one may have no steps for this group. */
  private Object undeterminedBy(ResultCache.Turn turn, MissingFact missing) {
    Object result =
        new PolicyResult.Undetermined(turn.source(), String.valueOf(missing.getMessage()), null);
    return awaitsFact || isProvisional(missing) ? result : keep(turn, result);
  }

  private Object keep(ResultCache.Turn turn, Object result) {
    input.cache().put(turn, group, result);
    return result;
  }

  boolean isProvisional(MissingFact missing) {
    return provisional.contains(missing);
  }

  /** A fact that has yet to be fetched is added to the needs, and is unavailable for this pass. */
  Fact fact(FactKey key) {
    Fact fact =
        key instanceof FactKey.Inventory inventory
            ? input.facts().inventory(inventory.lookup(), steps)
            : input.facts().get(key.lookup(), steps);
    if (fact != null) {
      return fact instanceof Fact.Unavailable && mayBeMadeOfSecret(key) ? CAUSE_WITHHELD : fact;
    }
    awaitsFact = true;
    String reason = input.cache().whyClosed(group);
    reason = reason != null ? reason : budget.cutOffReason(group);
    if (reason != null) {
      return new Fact.Unavailable(reason);
    }
    leaveOpen().add(key.lookup());
    return new Fact.Unavailable(NOT_IN_TIME);
  }

  /** A lookup's failure can name its namespace or path, and no later step redacts that. */
  private boolean mayBeMadeOfSecret(FactKey key) {
    return key.sensitivity().inKey()
        && running != null
        && engine.policies().sensitiveFields().mayBeQuoted(running.policy(), input.request());
  }

  /** Marks the running group as unfinished, and returns the facts that it needs. */
  private Set<FactKey> leaveOpen() {
    decisiveOpen |= group.decisive();
    return open.computeIfAbsent(group, unused -> new LinkedHashSet<>());
  }

  /**
   * Has a fact fetched as for a policy that cannot deny, so that the answer does not wait for it.
   */
  void prefetch(FactKey key) {
    group = PolicyGroup.RECORD;
    fact(key);
  }

  /** True if this pass cannot give the answer, whatever the policies still to run say. */
  boolean decisiveOpen() {
    return decisiveOpen;
  }

  Attempt attempt() {
    List<Attempt.Open> groups = new ArrayList<>(open.size());
    open.forEach((each, needs) -> groups.add(new Attempt.Open(each, needs)));
    return new Attempt(decisiveOpen ? null : builder.decision(), groups);
  }

  void startRound(Value object) {
    request = request.withObject(object);
  }

  String explainUnknown(FactKey namespace) {
    return namespace.describe() + " is unknown to cluster \"" + engine.cluster() + "\"";
  }

  String explain(String what, String cause) {
    return what + " of cluster \"" + engine.cluster() + "\" is unavailable: " + cause;
  }

  @Override
  public @Nullable Value read(FactKey key) {
    return read(key, running == null ? null : refusal(running, key));
  }

  /**
   * For an exemption, which reads only in the request's namespace. No policy sees the owner, so
   * none has to declare it.
   */
  @Nullable Value readOwner(FactKey key) {
    return read(key, null);
  }

  private @Nullable Value read(FactKey key, @Nullable String refusal) {
    Fact fact = refusal == null ? fact(key) : new Fact.Unavailable(refusal);
    if (trace != null) {
      trace.read(key, fact);
    }
    if (fact instanceof Fact.Unavailable unavailable) {
      throw missing(explain(key.describe(), unavailable.cause()));
    }
    // Only a policy that cannot deny gets past the namespace check to meet this.
    if (fact instanceof Fact.Absent
        && request.namespaced()
        && key.equals(FactKey.namespace(request.namespace()))) {
      throw missing(explainUnknown(key));
    }
    return fact instanceof Fact.Found found ? found.value() : null;
  }

  private @Nullable String refusal(ScopedPolicy<?> reader, FactKey key) {
    if (!reader.scope().mayRead(key)) {
      return "it is outside the namespaces of policy set \"" + reader.scope().set() + "\"";
    }
    return engine.policies().sensitiveFields().isUndeclared(key, reader.policy())
        ? "it could hold Secret data, which the policy's requirements do not declare"
        : null;
  }

  private MissingFact missing(String explanation) {
    lastMissing = new MissingFact(explanation);
    if (awaitsFact) {
      provisional.add(lastMissing);
    }
    return lastMissing;
  }

  @Override
  public <T> void forEach(List<T> items, Consumer<T> action) {
    MissingFact first = null;
    for (T item : items) {
      try {
        action.accept(item);
      } catch (MissingFact missing) {
        first = first == null ? missing : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  @Override
  public AdmissionRequest request() {
    return request;
  }

  @Override
  public Tracer tracer() {
    return trace == null ? Tracer.NONE : trace;
  }

  /** That of the policy that is running; null unless the request is being traced. */
  @Nullable PolicyTrace trace() {
    return trace;
  }

  @Override
  public boolean isEnforced() {
    return !engine.observe() && group.decisive();
  }

  @Override
  public boolean isTooLateFor(FactKey key) {
    return budget.cutOffReason(group) != null && input.facts().get(key.lookup(), steps) == null;
  }

  @Override
  public Instant now() {
    return input.now();
  }

  @Override
  public String randomSeed() {
    if (input.seed().isWithheld()) {
      throw missing("the seed of its random text is withheld, since that may be Secret data");
    }
    ScopedPolicy<?> reader = requireNonNull(running);
    return String.join("\n", input.seed().text(), reader.scope().set(), reader.policy().name());
  }

  @Override
  public String cluster() {
    return engine.cluster();
  }

  @Override
  public Steps steps() {
    return steps;
  }

  @Override
  public <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive) {
    return shared.get(type, () -> derive.apply(request));
  }
}
