package dev.fleetgate.gateway.record;

import com.google.common.base.Suppliers;
import dev.fleetgate.gateway.judge.Judged;
import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.Question;
import dev.fleetgate.policies.engine.Trace;
import dev.fleetgate.policies.explain.Secrecy;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.value.Json;
import dev.fleetgate.policies.value.WithheldException;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What may be told of a decision. For a Secret, that is what the policies say again without its
 * values: whatever they made of those, it cannot be in there.
 */
final class Discretion {
  private static final long STEPS = 1_000_000;

  private final Entry entry;
  private final boolean ofSecret;
  private final boolean copied;
  private final Supplier<Decision> blind = Suppliers.memoize(this::judgeBlind);
  private final Supplier<Predicate<FactKey>> harmless = Suppliers.memoize(this::harmlessKeys);

  private final Supplier<Predicate<PolicyResult>> quotable;

  Discretion(Entry entry) {
    this.quotable =
        Suppliers.memoize(
            () -> Secrecy.quotable(entry.question().request(), entry.decision(), blind));
    this.entry = entry;
    this.ofSecret = entry.question().request().target().holdsSecret();
    this.copied = entry.decision().mayCopySecret();
  }

  private Decision judgeBlind() {
    return entry.engine().conclude(withoutValues(), STEPS, "it was not read");
  }

  private Question withoutValues() {
    Question question = entry.question();
    Map<FactKey, Fact> known =
        entry.facts().stream().collect(Collectors.toMap(Judged.Read::key, Judged.Read::fact));
    AdmissionRequest without = Secrecy.withoutValues(question.request());
    return new Question(question.phase(), without, (key, steps) -> known.get(key), question.now());
  }

  /** Those that a policy asks for although it has no Secret's value at hand. */
  private Predicate<FactKey> harmlessKeys() {
    if (!ofSecret
        && entry.engine().policies().all().stream()
            .noneMatch(placed -> placed.policy().seesSecrets())) {
      return key -> true;
    }
    Set<FactKey> asked =
        Trace.of(entry.engine(), withoutValues(), Steps.atMost(STEPS)).courses().stream()
            .filter(course -> !course.source().policy().seesSecrets())
            .flatMap(course -> course.facts().keySet().stream())
            .collect(Collectors.toSet());
    return asked::contains;
  }

  boolean mayTell(PolicyResult result) {
    return result instanceof PolicyResult.Undetermined || quotable.get().test(result);
  }

  /** An authorization check could be about a Secret's value. */
  boolean mayTell(FactKey key) {
    return !(key instanceof FactKey.Access) || (!copied && harmless.get().test(key));
  }

  boolean mayTell(Decision.Change change) {
    if (copied || !ofSecret) {
      return !copied;
    }
    Decision.Change same = blind.get().change();
    try {
      return same != null && Json.text(same.patch()).equals(Json.text(change.patch()));
    } catch (WithheldException quoted) {
      return false;
    }
  }
}
