package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.simulation.ApiServerSimulation;
import dev.fleetgate.policies.simulation.ControllerRequest;
import dev.fleetgate.policies.simulation.Controllers;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.registry.Lookup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a bundle for one cluster. Blocks; for one thread. */
final class ClusterReview {
  /**
   * How often the bundle's objects are mutated against each other before they count as facts. In
   * the second round, a param meets its mutated Namespace. No round depends on the input's order.
   */
  private static final int MUTATION_ROUNDS = 2;

  private final InputBundle bundle;
  private final Engine engine;
  private final ClusterReads cluster;
  private final ReviewOptions options;
  private final Problems warnings;
  private final Installation installation;
  private final AdmissionChain chain;
  private final BundleFacts facts;
  private final ListedKinds listed;
  private final Set<String> warnedOf = new HashSet<>();

  ClusterReview(
      InputBundle bundle,
      Engine engine,
      ClusterReads cluster,
      UnsentRequests unsent,
      ReviewOptions options,
      Problems warnings)
      throws CannotRunException {
    this.bundle = bundle;
    this.engine = engine;
    this.cluster = cluster;
    this.options = options;
    this.warnings = warnings;
    this.installation = new Installation(bundle, cluster, options, warnings);
    this.chain = new AdmissionChain(engine, unsent, options.now());
    BundleFacts round = new BundleFacts(cluster, installation, this::withDefaults);
    for (int i = 0; i < MUTATION_ROUNDS; i++) {
      BundleFacts earlier = round;
      round = new BundleFacts(cluster, installation, (object, unused) -> mutated(object, earlier));
    }
    this.facts = round;
    this.listed = new ListedKinds(engine, options, installation, chain, facts);
  }

  private MapValue withDefaults(Submission object, FactView view) {
    return new ApiServerSimulation(new SimulationFacts(view, options.now()))
        .stored(object.manifest());
  }

  /** An object that is refused still counts, so that one run shows every fault of the bundle. */
  private MapValue mutated(Submission object, BundleFacts earlier) {
    MapValue old = Installation.found(installation.stored(object));
    Admitted prepared = chain.prepare(object, old, earlier.before(object, old, List.of()));
    return prepared.allowed() ? prepared.object() : earlier.applied(object);
  }

  /**
   * The results for the Namespace that the installer creates for an item of the bundle, for the
   * item itself, and for what controllers make of it.
   */
  List<ReviewResult> resultsAt(int position) {
    if (bundle.items().get(position) instanceof InputBundle.Recorded recorded) {
      Admitted admitted = chain.admit(recorded.request(), facts);
      return List.of(ReviewResults.of(recorded.location(), "", admitted, engine, options));
    }
    Submission object = installation.at(position);
    Lookup<Value> stored = installation.stored(object);
    MapValue old = Installation.found(stored);
    Admitted admitted = listed.admit(object, old).orElseGet(() -> admit(object, old, List.of()));
    Optional<Submission> earlier = installation.earlierDuplicateOf(position);
    if (admitted.allowed() && earlier.isPresent()) {
      // Some installers apply only the last of two, and kubectl applies it over the first.
      admitted = admit(object, facts.applied(earlier.get()), List.of());
    }
    ReviewResult result = describe(object, admitted);
    if (stored instanceof Lookup.Unavailable<Value> unread && admitted.notSent().isEmpty()) {
      result = withUnreadObject(result, object, admitted, unread);
    }
    List<ReviewResult> results = new ArrayList<>();
    installation
        .namespaceCreatedAt(position)
        .ifPresent(created -> results.add(describe(created, admit(created, null, List.of()))));
    results.add(result);
    addControlled(object, admitted, List.of(), results);
    return results;
  }

  private Admitted admit(Submission object, @Nullable MapValue old, List<MapValue> owners) {
    return chain.admit(object, old, facts.before(object, old, owners));
  }

  private void addControlled(
      Submission workload, Admitted parent, List<MapValue> above, List<ReviewResult> results) {
    if (!parent.allowed()) {
      return;
    }
    List<MapValue> owners = Stream.concat(above.stream(), Stream.of(parent.object())).toList();
    FactReader reader = new SimulationFacts(facts, options.now());
    for (ControllerRequest request : Controllers.requestsFor(parent.object(), reader)) {
      Submission child =
          new Submission(
              workload.location(),
              request.object(),
              request.plural(),
              new Requester(request.user(), request.groups(), workload.id().namespace()),
              ReviewResults.subjectOf(workload.manifest()));
      Admitted admitted = admit(child, null, owners);
      results.add(describe(child, admitted));
      addControlled(workload, admitted, owners, results);
    }
  }

  private ReviewResult describe(Submission object, Admitted admitted) {
    ReviewResult result =
        ReviewResults.of(object.location(), object.createdFor(), admitted, engine, options);
    for (Map.Entry<FactKey, String> unread : admitted.unread().entrySet()) {
      FactKey key = unread.getKey();
      String cause = cluster.unavailable(key.describe(), unread.getValue());
      if (engine.observe() || cluster.lacksAccess(cluster.lookUp(key))) {
        warnOnce(
            "defaults " + key.sensitivity().objectType(),
            object,
            cause
                + "; objects are judged without the defaults that come from this kind"
                + advice("get and list"));
      } else {
        result = result.orUndecided(cause);
      }
    }
    return result;
  }

  private ReviewResult withUnreadObject(
      ReviewResult asNew, Submission object, Admitted admitted, Lookup.Unavailable<Value> unread) {
    String cause = cluster.unavailable("the stored " + object.id(), unread.cause());
    ReviewResult result = asNew.withUnknownOperation();
    MapValue old = UnreadObjects.differentFrom(admitted.object());
    AdmissionRequest update = object.request(admitted.object(), old);
    if (!admitted.allowed() || !UnreadObjects.anyPolicyJudges(engine, update)) {
      return result;
    }
    if (!engine.observe() && !cluster.lacksAccess(unread)) {
      return result.orUndecided(cause);
    }
    FactView view = facts.before(object, null, List.of());
    if (!Evaluated.of(engine, Phase.VALIDATE, update, view, options.now()).decision().allowed()) {
      return result.orUndecided(
          cause
              + "; a policy may deny this as an update, so allow get on "
              + object.plural()
              + ", or use --assume-new");
    }
    warnOnce(
        "stored " + object.type(),
        object,
        cause + "; objects of this kind are judged as new" + advice("get"));
    return result;
  }

  private static String advice(String verbs) {
    return ", so allow " + verbs + " on it, or use a snapshot that an administrator took";
  }

  private void warnOnce(String topic, Submission first, String warning) {
    if (warnedOf.add(topic)) {
      warnings.warn(first.location(), warning);
    }
  }
}
