package dev.fleetgate.gateway.record;

import dev.fleetgate.gateway.judge.Judged;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.Question;
import dev.fleetgate.policies.fact.Fact;
import dev.fleetgate.policies.fact.FactKey;
import dev.fleetgate.policies.fact.Facts;
import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.kubernetes.SecretValues;
import dev.fleetgate.policies.value.Json;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.WithheldException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What may be told of a decision. For a Secret, that is what the policies say again without its
 * values: whatever they made of those, it cannot be in there.
 */
final class Discretion {
  private static final long STEPS = 1_000_000;

  private final Entry entry;
  private final Set<FactKey> asked = new HashSet<>();
  private final @Nullable Decision blind;

  Discretion(Entry entry) {
    this.entry = entry;
    this.blind = entry.question().request().target().holdsSecret() ? judgeBlind() : null;
  }

  private Decision judgeBlind() {
    Question question = entry.question();
    AdmissionRequest request = question.request();
    MapValue raw = FactCodec.hideObjects(request.raw(), SecretValues::withheld);
    Map<FactKey, Fact> known =
        entry.facts().stream().collect(Collectors.toMap(Judged.Read::key, Judged.Read::fact));
    Facts facts =
        (key, steps) -> {
          asked.add(key);
          return known.get(key);
        };
    AdmissionRequest without =
        new AdmissionRequest(
            request.uid(),
            request.target(),
            request.namespace(),
            request.name(),
            raw.at("object"),
            raw.at("oldObject"),
            raw);
    return entry
        .engine()
        .conclude(
            new Question(question.phase(), without, facts, question.now()),
            STEPS,
            "it was not read");
  }

  boolean mayTell(PolicyResult result) {
    if (result instanceof PolicyResult.Undetermined) {
      return true;
    }
    return !result.source().policy().seesSecrets()
        && (blind == null
            || blind.results().stream().anyMatch(same -> same.message().equals(result.message())));
  }

  /** An authorization check could be about a Secret's value. */
  boolean mayTell(FactKey key) {
    return blind == null || !(key instanceof FactKey.Access) || asked.contains(key);
  }

  boolean mayTell(Decision.Change change) {
    if (entry.decision().results().stream()
        .anyMatch(
            result ->
                result.effect() == PolicyResult.Effect.MUTATE
                    && result.source().policy().seesSecrets())) {
      return false;
    }
    try {
      return blind == null
          || (blind.change() != null
              && Json.text(blind.change().patch()).equals(Json.text(change.patch())));
    } catch (WithheldException copied) {
      return false;
    }
  }
}
