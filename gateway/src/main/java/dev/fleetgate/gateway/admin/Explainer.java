package dev.fleetgate.gateway.admin;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.decisions.store.RecordedRevisions;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.explain.Explanation;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Explains a record with the policies that were in force when it was made. */
final class Explainer {
  static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_FACT_BYTES = 4 << 20;
  private static final String TIMED_OUT =
      "it was not ready within " + TIMEOUT.toSeconds() + " s; try again";

  private final Supplier<Fleet> fleet;
  private final RecordedRevisions revisions;
  private final Path configFile;
  private final BlockingPool pool;
  private final Cache<List<String>, ClusterLinker> compiled =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(2).build();

  Explainer(
      Supplier<Fleet> fleet, RecordedRevisions revisions, Path configFile, BlockingPool pool) {
    this.fleet = fleet;
    this.revisions = revisions;
    this.configFile = configFile;
    this.pool = pool;
  }

  /** Adds the explanation, or why there is none. After a timeout, compiling goes on for a retry. */
  Future<MapValue> withExplanation(DecisionRecord record) {
    Deadline deadline = Deadline.in(TIMEOUT);
    return pool.run(() -> explain(record, deadline))
        .timeout(TIMEOUT)
        .recover(
            error ->
                error instanceof TimeoutException
                    ? Future.succeededFuture(withError(record.json(), TIMED_OUT))
                    : Future.failedFuture(error));
  }

  private MapValue explain(DecisionRecord record, Deadline deadline) {
    Problems problems = new Problems();
    Optional<ClusterLinker> policies = policiesOf(record, problems);
    Optional<Engine> engine = policies.flatMap(then -> record.engine(then, problems));
    if (engine.isEmpty()) {
      String why =
          problems.hasErrors()
              ? "cannot be used: " + problems.errors().get(0)
              : "are no longer kept";
      return withError(
          record.withLargeFacts(MAX_FACT_BYTES),
          "the policies of revision " + record.text("revision") + " " + why);
    }
    try {
      Steps steps = Steps.whileTrue(() -> deadline.millisLeft() > 1);
      Explanation explanation =
          Explanation.of(engine.get(), record.toInput((key, unused) -> null), steps);
      // Past the deadline, policies would show as undetermined that were not.
      if (deadline.millisLeft() <= 1) {
        return withError(record.json(), TIMED_OUT);
      }
      List<Value> results = record.json().at("results").items();
      MapValue verified = ExplanationVerifier.correct(explanation.describe(), results);
      return record
          .withLargeFacts(MAX_FACT_BYTES)
          .with("explanation", new PolicyDefinitions(policies.orElseThrow()).addTo(verified));
    } catch (InvalidReviewException error) {
      return withError(record.json(), "the record's request cannot be read: " + error.getMessage());
    }
  }

  private Optional<ClusterLinker> policiesOf(DecisionRecord record, Problems problems) {
    CompiledConfig running = fleet.get().compiled();
    if (running.digest().equals(record.text("digest"))) {
      return Optional.of(running.linker());
    }
    // What is loaded depends on the cluster's sets, and on which tenants the request concerns.
    String sets = Json.text(record.json().at("policySets"));
    List<String> key = List.of(record.text("digest"), sets, record.text("namespace"));
    ClusterLinker known = compiled.getIfPresent(key);
    if (known != null) {
      return Optional.of(known);
    }
    Optional<ClusterLinker> loaded =
        Optional.ofNullable(revisions.load(record.json(), running, configFile, problems));
    loaded.ifPresent(linker -> compiled.put(key, linker));
    return loaded;
  }

  private static MapValue withError(MapValue record, String why) {
    return record.with("explanationError", new StringValue(why));
  }
}
