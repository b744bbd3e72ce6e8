package dev.fleetgate.policies.engine;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.budget.Interruption;
import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.fact.Facts;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.policy.Evaluation;
import dev.fleetgate.policies.value.Value;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One run of the policies over one request: hands them facts, and notes what they could not get.
 */
final class Pass implements Evaluation {
  private static final int STEPS_TO_MATCH = 10;
  private static final String NOT_IN_TIME = "the request was answered without waiting for it";

  /**
   * Advisory policies, which cannot change the answer, never use the steps of decisive ones.
   *
   * @param excuse why there will be no further pass; null if there can be one
   */
  record Terms(Allowance decisive, Allowance advisory, @Nullable String excuse) {}

  private final String cluster;
  private final Facts facts;
  private final Terms terms;
  private final Tally tally;
  private final Set<FactKey> needs = new LinkedHashSet<>();
  private final Map<Class<?>, Object> shared = new HashMap<>(2);
  private AdmissionRequest request;
  private Steps steps = Steps.atMost(0);
  private @Nullable Placement placement;
  private boolean decisive = true;
  private boolean decisiveOpen;
  private boolean outOfSteps;

  Pass(String cluster, AdmissionRequest request, Facts facts, Terms terms, Tally tally) {
    this.cluster = cluster;
    this.request = request;
    this.facts = facts;
    this.terms = terms;
    this.tally = tally;
  }

  /** Runs one policy. Null if it gave no result; it is then tallied as undetermined. */
  <R> @Nullable R run(Placed<?> source, boolean canAct, Function<Evaluation, R> policy) {
    placement = source.placement();
    decisive = canAct && placement.mode() == Mode.ENFORCE;
    steps = (decisive ? terms.decisive : terms.advisory).next();
    String cause;
    Throwable fault = null;
    try {
      steps.take(STEPS_TO_MATCH);
      return policy.apply(this);
    } catch (Missing missing) {
      cause = String.valueOf(missing.getMessage());
    } catch (Steps.Exhausted exhausted) {
      outOfSteps = true;
      decisiveOpen |= decisive;
      cause = explain("the evaluation", requireNonNullElse(terms.excuse, NOT_IN_TIME));
    } catch (RuntimeException | StackOverflowError error) {
      // A fault in one policy's code must not pass for its verdict, nor take the others down.
      fault = error;
      cause = explain("the evaluation", "internal error; the gateway's log has the cause");
    }
    tally.undetermined(new PolicyResult.Undetermined(source, cause, fault), decisive);
    return null;
  }

  /** A fact that has yet to be fetched is added to the needs, and is unavailable for this pass. */
  Fact fact(FactKey key) {
    Fact fact = facts.get(key, steps);
    if (fact != null) {
      return fact;
    }
    if (terms.excuse != null) {
      return new Fact.Unavailable(terms.excuse);
    }
    needs.add(key);
    decisiveOpen |= decisive;
    return new Fact.Unavailable(NOT_IN_TIME);
  }

  /** True if this pass cannot give the answer, whatever the policies still to run say. */
  boolean decisiveOpen() {
    return decisiveOpen && terms.excuse == null;
  }

  Outcome outcome() {
    Decision standby = decisiveOpen ? null : tally.decision();
    if (!needs.isEmpty()) {
      return new Outcome.Needs(needs, standby);
    }
    return standby == null || outOfSteps ? new Outcome.OutOfSteps(standby) : standby;
  }

  void startRound(Value object) {
    request = request.withObject(object);
  }

  String explain(String what, String cause) {
    return what + " of cluster \"" + cluster + "\" is unavailable: " + cause;
  }

  @Override
  public @Nullable Value read(FactKey key) {
    Fact fact =
        placement == null || placement.mayRead(key)
            ? fact(key)
            : new Fact.Unavailable(
                "it is outside the namespaces of policy set \"" + placement.set() + "\"");
    if (fact instanceof Fact.Unavailable unavailable) {
      throw new Missing(explain(key.describe(), unavailable.cause()));
    }
    return fact instanceof Fact.Found found ? found.value() : null;
  }

  @Override
  public AdmissionRequest request() {
    return request;
  }

  @Override
  public Steps steps() {
    return steps;
  }

  @Override
  public <T> T shared(Class<T> type, Function<AdmissionRequest, T> derive) {
    Object value = shared.get(type);
    if (value == null) {
      value = derive.apply(request);
      shared.put(type, value);
    }
    return type.cast(value);
  }

  private static final class Missing extends Interruption {
    Missing(String explanation) {
      super(explanation);
    }
  }
}
