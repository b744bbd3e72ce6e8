package dev.fleetgate.gateway.cli.review;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.source.Problem;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The results of one run.
 *
 * @param compared whether it is about a choice of clusters, and not about a named one
 * @param rows in the order of the input
 */
public record ReviewReport(boolean compared, List<ClusterOutcome> clusters, List<Row> rows) {
  private static final int MAX_NAMED = 8;

  /**
   * How the run went in one cluster.
   *
   * @param error why the cluster has no results; empty if it has
   */
  public record ClusterOutcome(
      String name, String error, ObjectCounts counts, List<Problem> warnings) {
    public boolean failed() {
      return !error.isEmpty();
    }
  }

  /** One request, with each result that some cluster has for it. */
  public record Row(List<Variant> variants) {
    public ReviewResult.Subject subject() {
      return variants.get(0).result().subject();
    }

    /** Whether clusters answer differently. A CREATE here and an UPDATE there is no difference. */
    public boolean differs() {
      return variants.stream().map(each -> each.result().answer()).distinct().count() > 1;
    }
  }

  public record Variant(ReviewResult result, List<String> clusters) {}

  /** For each effect that a policy had, the number of the input's objects on which it had it. */
  public record PolicyCounts(
      String set, String policy, Map<PolicyResult.Effect, Integer> objects) {}

  public List<ClusterOutcome> judged() {
    return clusters.stream().filter(cluster -> !cluster.failed()).toList();
  }

  public boolean undecided() {
    return clusters.stream().anyMatch(each -> each.failed() || each.counts().undecided() > 0);
  }

  public boolean denied() {
    return clusters.stream().anyMatch(each -> each.counts().denied() > 0);
  }

  /** The policies that denied most come first. A workload counts once with all its Pods. */
  public List<PolicyCounts> byPolicy() {
    Table<List<String>, PolicyResult.Effect, Set<List<Object>>> hits = HashBasedTable.create();
    for (Row row : rows) {
      ReviewResult.Subject subject = row.subject();
      String own = subject.createdFor().isEmpty() ? subject.toString() : subject.createdFor();
      List<Object> object = List.of(subject.location(), own);
      row.variants().stream()
          .flatMap(variant -> variant.result().answer().remarks().stream())
          .forEach(
              remark ->
                  hits.row(List.of(remark.set(), remark.policy()))
                      .computeIfAbsent(remark.effect(), unused -> new HashSet<>())
                      .add(object));
    }
    return hits.rowMap().entrySet().stream()
        .map(
            policy ->
                new PolicyCounts(
                    policy.getKey().get(0),
                    policy.getKey().get(1),
                    new EnumMap<>(Maps.transformValues(policy.getValue(), Set::size))))
        .sorted(
            Comparator.comparingInt(
                    (PolicyCounts each) ->
                        -each.objects().getOrDefault(PolicyResult.Effect.DENY, 0))
                .thenComparing(PolicyCounts::set)
                .thenComparing(PolicyCounts::policy))
        .toList();
  }

  /** Names a group of clusters in a few words, however large it is. */
  public String nameOf(List<String> group) {
    int all = judged().size();
    if (group.size() == all && all > 1) {
      return "all " + all + (all == clusters.size() ? " clusters" : " clusters that answered");
    }
    if (group.size() > MAX_NAMED && all - group.size() <= MAX_NAMED) {
      Set<String> members = Set.copyOf(group);
      return judged().stream()
          .map(ClusterOutcome::name)
          .filter(name -> !members.contains(name))
          .collect(Collectors.joining(", ", "all clusters but ", ""));
    }
    return String.join(", ", Iterables.limit(group, MAX_NAMED))
        + (group.size() > MAX_NAMED ? " and " + (group.size() - MAX_NAMED) + " more" : "");
  }
}
