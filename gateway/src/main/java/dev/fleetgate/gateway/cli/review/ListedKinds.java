package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Judges the objects of a kind that policies list, as a uniqueness rule does, in linear time.
 *
 * <p>An object meets a list with all of the bundle's objects but itself, and to index such a list
 * for each costs quadratic time. That list lies between two which all objects share: the cluster's
 * own, and the one with the whole bundle. If both give the same result, it counts. For one thread.
 */
final class ListedKinds {
  /** Up to so many objects, a list for each costs less than judging each twice. */
  private static final int FEW = 100;

  private final Engine engine;
  private final ReviewOptions options;
  private final Installation installation;
  private final AdmissionChain chain;
  private final BundleFacts facts;
  private final Map<ObjectId.GroupKind, IdentityHashMap<Submission, ReviewResult>> withStoredList =
      new HashMap<>();

  ListedKinds(
      Engine engine,
      ReviewOptions options,
      Installation installation,
      AdmissionChain chain,
      BundleFacts facts) {
    this.engine = engine;
    this.options = options;
    this.installation = installation;
    this.chain = chain;
    this.facts = facts;
  }

  /** Empty if the object must be judged with a list of its own. */
  Optional<Admitted> admit(Submission object, @Nullable MapValue old) {
    ReviewResult expected =
        withStoredList.computeIfAbsent(object.id().kind(), kind -> judgeAll(object)).remove(object);
    return expected == null
        ? Optional.empty()
        : Optional.of(admit(object, old, BundleFacts.OwnKind.APPLIED))
            .filter(admitted -> resultOf(object, admitted).equals(expected));
  }

  /** In one pass, because policies keep an index only of the list that they were given last. */
  private IdentityHashMap<Submission, ReviewResult> judgeAll(Submission first) {
    IdentityHashMap<Submission, ReviewResult> results = new IdentityHashMap<>();
    Collection<Submission> ofKind = installation.list(first.type(), "");
    if (ofKind.size() > FEW && isListed(first.id().kind())) {
      for (Submission object : ofKind) {
        MapValue old = Installation.found(installation.stored(object));
        results.put(object, resultOf(object, admit(object, old, BundleFacts.OwnKind.STORED)));
      }
    }
    return results;
  }

  private boolean isListed(ObjectId.GroupKind kind) {
    return engine.policies().reads().stream()
        .anyMatch(read -> read.name().isEmpty() && ObjectId.GroupKind.of(read.type()).equals(kind));
  }

  private Admitted admit(Submission object, @Nullable MapValue old, BundleFacts.OwnKind list) {
    return chain.admit(object, old, facts.before(object, old, list));
  }

  private ReviewResult resultOf(Submission object, Admitted admitted) {
    return ReviewResults.of(object.location(), "", admitted, engine, options);
  }
}
