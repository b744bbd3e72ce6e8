package dev.fleetgate.gateway.cli.review;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.facts.ClusterState;
import dev.fleetgate.gateway.facts.CommandConnections;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.support.Threads;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.registry.Lookup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Judges a bundle for several clusters at once. A result that clusters share is kept once. */
public final class FleetReview {
  private static final int MAX_LIVE_CLUSTERS = 16;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  /** A cluster's policies, and the entry by which its state is read. */
  public record Member(CompiledConfig.ClusterPolicies policies, ClusterConfig reachedAs) {}

  /** A request's place in the report: its item of the bundle, and its turn among that item's. */
  private record Place(int item, int turn) {
    static final Comparator<Place> ORDER =
        Comparator.comparingInt(Place::item).thenComparingInt(Place::turn);
  }

  private final ServerSettings settings;
  private final List<Member> members;
  private final ReviewOptions options;
  private final boolean compared;
  private final Interner<ReviewResult> shared = Interners.newStrongInterner();

  /** For each result, the clusters that have it, by their position among the members. */
  private final Map<Place, Map<ReviewResult, BitSet>> results = new TreeMap<>(Place.ORDER);

  /**
   * Connects to no cluster yet.
   *
   * @param compared whether the report is about a choice of clusters, and not about a named one
   */
  public FleetReview(
      ServerSettings settings, List<Member> members, ReviewOptions options, boolean compared) {
    this.settings = settings;
    this.members = members;
    this.options = options;
    this.compared = compared;
  }

  public ReviewReport run(InputBundle bundle) {
    // A snapshot never waits, so more threads would only keep more snapshots in memory.
    boolean offline = members.stream().allMatch(member -> member.reachedAs().isSnapshot());
    ExecutorService threads =
        Threads.pool(
            "review", offline ? Runtime.getRuntime().availableProcessors() : MAX_LIVE_CLUSTERS);
    try (CommandConnections connections = new CommandConnections(settings)) {
      List<CompletableFuture<ReviewReport.ClusterOutcome>> outcomes =
          IntStream.range(0, members.size())
              .mapToObj(
                  i -> CompletableFuture.supplyAsync(() -> review(i, bundle, connections), threads))
              .toList();
      return report(outcomes.stream().map(CompletableFuture::join).toList());
    } finally {
      threads.shutdownNow();
    }
  }

  private ReviewReport.ClusterOutcome review(
      int index, InputBundle bundle, CommandConnections connections) {
    Member member = members.get(index);
    String name = member.reachedAs().name();
    Problems problems = new Problems();
    try {
      StateSource source = new StateSources(member.reachedAs()).read(new FileWatch(), problems);
      if (source == null) {
        throw new CannotRunException(problems, "cannot read cluster \"" + name + "\"");
      }
      ClusterConfig config = member.policies().config();
      ClusterState state = connections.open(config, source);
      try {
        // A cold JVM's first handshake, or a credential plugin, can exceed a lookup's timeout.
        EventLoops.await(state.settled(), CONNECT_TIMEOUT, "reach cluster \"" + name + "\"");
        ClusterReads cluster =
            new ClusterReads(
                member.reachedAs(),
                state.facts(),
                connections.factsWith(
                    config, state, bundle.secrets(options.requester().namespace())));
        List<List<ReviewResult>> own = judge(member, cluster, bundle, problems);
        add(index, own);
        return new ReviewReport.ClusterOutcome(name, "", ObjectCounts.of(own), problems.all());
      } finally {
        state.close();
      }
    } catch (CannotRunException error) {
      return new ReviewReport.ClusterOutcome(
          name, String.valueOf(error.getMessage()), ObjectCounts.of(List.of()), List.of());
    }
  }

  /** For each item of the bundle, the results that come of it. */
  private List<List<ReviewResult>> judge(
      Member member, ClusterReads cluster, InputBundle bundle, Problems problems)
      throws CannotRunException {
    if (compared) {
      requireReachable(cluster);
    }
    UnsentRequests unsent = new UnsentRequests(settings, member.policies().config());
    ClusterReview review =
        new ClusterReview(bundle, member.policies().engine(), cluster, unsent, options, problems);
    UnaryOperator<ReviewResult> keep =
        result -> compared ? shared.intern(result.withoutName(cluster.toString())) : result;
    List<List<ReviewResult>> own = new ArrayList<>();
    for (int item = 0; item < bundle.items().size(); item++) {
      own.add(review.resultsAt(item).stream().map(keep).toList());
    }
    return own;
  }

  /** Otherwise a cluster that is down would differ from the others in every object. */
  private static void requireReachable(ClusterReads cluster) throws CannotRunException {
    Lookup<Value> answer = cluster.lookUp(FactKey.namespace("default"));
    if (answer instanceof Lookup.Unavailable<Value> failure && !cluster.lacksAccess(answer)) {
      throw new CannotRunException("cannot read " + cluster + ": " + failure.cause());
    }
  }

  private synchronized void add(int cluster, List<List<ReviewResult>> own) {
    for (int item = 0; item < own.size(); item++) {
      List<ReviewResult> chain = own.get(item);
      // Only some clusters may need a Namespace created, so turns count from the item itself.
      int before = Iterables.indexOf(chain, result -> result.subject().createdFor().isEmpty());
      for (int i = 0; i < chain.size(); i++) {
        results
            .computeIfAbsent(new Place(item, i - before), unused -> new IdentityHashMap<>(1))
            .computeIfAbsent(chain.get(i), unused -> new BitSet())
            .set(cluster);
      }
    }
  }

  private synchronized ReviewReport report(List<ReviewReport.ClusterOutcome> clusters) {
    Map<BitSet, List<String>> names = new HashMap<>();
    Function<BitSet, List<String>> named =
        bits -> bits.stream().mapToObj(i -> clusters.get(i).name()).toList();
    List<ReviewReport.Row> rows = new ArrayList<>();
    for (Map<ReviewResult, BitSet> variants : results.values()) {
      if (variants.keySet().stream().anyMatch(ReviewResult::isWorthListing)) {
        rows.add(
            new ReviewReport.Row(
                variants.entrySet().stream()
                    .sorted(Comparator.comparingInt(each -> each.getValue().nextSetBit(0)))
                    .map(
                        each ->
                            new ReviewReport.Variant(
                                each.getKey(), names.computeIfAbsent(each.getValue(), named)))
                    .toList()));
      }
    }
    return new ReviewReport(compared, clusters, rows);
  }
}
