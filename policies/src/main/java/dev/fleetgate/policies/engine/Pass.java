package dev.fleetgate.policies.engine;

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
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of the policies over one request: hands them facts, and notes those that are missing. */
final class Pass implements Evaluation {
  private final String cluster;
  private final AdmissionRequest request;
  private final Facts facts;
  private final Set<FactKey> needs = new LinkedHashSet<>();
  private final Map<Class<?>, Object> shared = new HashMap<>(2);
  private final Allowance allowance;
  private Steps steps;
  private @Nullable Placement placement;

  Pass(String cluster, AdmissionRequest request, Facts facts, Allowance allowance) {
    this.cluster = cluster;
    this.request = request;
    this.facts = facts;
    this.allowance = allowance;
    this.steps = Steps.atMost(0);
  }

  /**
   * Runs one policy. Null if it gave no result; {@code undetermined} then hears why, unless it
   * needs a fact.
   */
  <R> @Nullable R run(
      Placement terms, Function<Evaluation, R> policy, Consumer<String> undetermined) {
    placement = terms;
    steps = allowance.next();
    try {
      return policy.apply(this);
    } catch (Missing missing) {
      if (missing.explanation != null) {
        undetermined.accept(missing.explanation);
      }
    } catch (Steps.Exhausted exhausted) {
      String excuse = allowance.excuse();
      if (excuse == null) {
        throw exhausted;
      }
      undetermined.accept(
          "the evaluation for cluster \"" + cluster + "\" is unavailable: " + excuse);
    } catch (RuntimeException | StackOverflowError fault) {
      // A fault in one policy's code must not pass for its verdict, nor take the others down.
      StackTraceElement[] trace = fault.getStackTrace();
      undetermined.accept(
          "internal error in cluster \""
              + cluster
              + "\": "
              + fault.getClass().getName()
              + (trace.length == 0 ? "" : " at " + trace[0]));
    }
    return null;
  }

  /** Null if the fact has yet to be fetched; it is then among the needs. */
  @Nullable Fact fact(FactKey key) {
    Fact fact = facts.get(key);
    if (fact != null) {
      return fact;
    }
    String excuse = allowance.excuse();
    if (excuse != null) {
      return new Fact.Unavailable(excuse);
    }
    needs.add(key);
    return null;
  }

  Set<FactKey> needs() {
    return needs;
  }

  String explain(FactKey key, Fact.Unavailable unavailable) {
    return key.describe()
        + " of cluster \""
        + cluster
        + "\" is unavailable: "
        + unavailable.cause();
  }

  @Override
  public @Nullable Value read(FactKey key) {
    if (placement != null && !placement.mayRead(key)) {
      return null;
    }
    Fact fact = fact(key);
    if (fact instanceof Fact.Found found) {
      return found.value();
    }
    if (fact instanceof Fact.Absent) {
      return null;
    }
    throw new Missing(
        fact instanceof Fact.Unavailable unavailable ? explain(key, unavailable) : null);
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
    /** Null if the fact can still be fetched. */
    private final @Nullable String explanation;

    Missing(@Nullable String explanation) {
      super("a fact is missing");
      this.explanation = explanation;
    }
  }
}
