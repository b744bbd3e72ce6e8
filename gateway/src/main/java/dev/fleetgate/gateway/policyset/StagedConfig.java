package dev.fleetgate.gateway.policyset;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig.ClusterPolicies;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** Gives each cluster the versions that rollouts have put in force there. For one thread. */
public final class StagedConfig {
  /** A cluster's policies, and the configuration that names their revisions. */
  public record Placed(CompiledConfig compiled, ClusterPolicies policies) {}

  private record TrialKey(String set, ClusterLinker inForce, List<String> sets) {}

  private final CompiledConfig latest;
  private final Map<String, StagedSet> staged;
  private final Map<String, SetVersion> earlier;
  private final Map<String, SetVersion> held = new TreeMap<>();
  private final Map<String, List<Problem>> trialErrors = new HashMap<>();
  private final Map<ClusterLinker, CompiledConfig> configs = new HashMap<>();
  private final Map<TrialKey, Optional<TrialPolicies>> trials = new HashMap<>();

  /** {@code earlier} has the versions that were in force before the latest ones. */
  public StagedConfig(
      CompiledConfig latest, Map<String, StagedSet> staged, Map<String, SetVersion> earlier) {
    this.latest = latest;
    this.staged = Map.copyOf(staged);
    this.earlier = Map.copyOf(earlier);
    configs.put(latest.linker(), latest);
  }

  public CompiledConfig latest() {
    return latest;
  }

  public Map<String, StagedSet> sets() {
    return staged;
  }

  public boolean isOf(CompiledConfig compiled, Map<String, StagedSet> sets) {
    return latest.equals(compiled) && staged.equals(sets);
  }

  /**
   * The sets without a rollout that some cluster keeps in an earlier version, since their latest
   * does not link with a revision that is still in force there.
   */
  public Map<String, SetVersion> held() {
    return Collections.unmodifiableMap(held);
  }

  /** Why a set's candidate cannot be tried in some of the clusters that were placed. */
  public List<Problem> trialErrors(String set) {
    return trialErrors.getOrDefault(set, List.of());
  }

  /** {@code policies} are the latest. Empty after reporting why no versions fit together. */
  public Optional<Placed> place(ClusterPolicies policies, Problems problems) {
    ClusterConfig cluster = policies.config();
    Map<String, SetVersion> versions = new HashMap<>();
    Maps.filterKeys(staged, policies.policySets()::contains)
        .forEach((set, own) -> versions.put(set, own.versionFor(cluster.labels())));
    if (versions.isEmpty()) {
      return Optional.of(new Placed(latest, policies));
    }
    for (Map<String, SetVersion> holding : waysToHold(policies)) {
      Map<String, SetVersion> chosen = new HashMap<>(versions);
      chosen.putAll(holding);
      ClusterLinker linker = latest.linker().withVersions(chosen);
      Optional<ClusterPolicies> linked = linker.clusterPolicies(cluster, new Problems());
      if (linked.isPresent()) {
        held.putAll(holding);
        CompiledConfig compiled = configs.computeIfAbsent(linker, latest::withLinker);
        return Optional.of(
            new Placed(compiled, linked.get().staged(trialsIn(linked.get(), linker, chosen))));
      }
    }
    latest.linker().withVersions(versions).fits(cluster.name(), cluster.labels(), problems);
    return Optional.empty();
  }

  /** None of the other sets that have changed, then each alone, then all of them. */
  private List<Map<String, SetVersion>> waysToHold(ClusterPolicies policies) {
    Map<String, SetVersion> changed = new TreeMap<>();
    for (String set : policies.policySets()) {
      SetVersion version = earlier.get(set);
      if (version != null
          && !staged.containsKey(set)
          && !version.bundle().tenant()
          && !version.isSameAs(latest.linker().versionOf(set))) {
        changed.put(set, version);
      }
    }
    List<Map<String, SetVersion>> ways = new ArrayList<>(List.of(Map.of()));
    changed.forEach((set, version) -> ways.add(Map.of(set, version)));
    ways.add(changed);
    return ways;
  }

  private List<TrialPolicies> trialsIn(
      ClusterPolicies policies, ClusterLinker linker, Map<String, SetVersion> chosen) {
    List<TrialPolicies> found = new ArrayList<>();
    for (String name : policies.policySets()) {
      StagedSet set = staged.get(name);
      StagedSet.Candidate candidate = set == null ? null : set.candidate();
      if (set != null
          && candidate != null
          && candidate.stage() == set.settings().stageOf(policies.config().labels())) {
        trials
            .computeIfAbsent(
                new TrialKey(name, linker, policies.policySets()),
                key -> link(key, candidate, policies, chosen))
            .ifPresent(found::add);
      }
    }
    return List.copyOf(found);
  }

  private Optional<TrialPolicies> link(
      TrialKey key,
      StagedSet.Candidate candidate,
      ClusterPolicies inForce,
      Map<String, SetVersion> chosen) {
    Map<String, SetVersion> versions = new HashMap<>(chosen);
    versions.put(key.set, candidate.version());
    ClusterLinker linker = latest.linker().withVersions(versions);
    Problems problems = new Problems();
    linker
        .clusterPolicies(inForce.config(), problems)
        .ifPresent(
            linked ->
                Maps.filterKeys(
                        linked.unavailableSets(),
                        set -> set.equals(key.set) || !inForce.unavailableSets().containsKey(set))
                    .values()
                    .forEach(problems::addAll));
    if (problems.hasErrors()) {
      trialErrors.put(key.set, problems.errors());
      return Optional.empty();
    }
    Function<LinkContext.Purpose, PolicyChange> change =
        purpose ->
            PolicyChange.between(
                key.inForce.indexOf(key.sets, purpose), linker.indexOf(key.sets, purpose));
    return Optional.of(
        new TrialPolicies(
            key.set,
            candidate.version().bundle().tenant(),
            candidate.trial(),
            change.apply(LinkContext.Purpose.ADMISSION),
            Suppliers.memoize(() -> change.apply(LinkContext.Purpose.AUDIT))));
  }
}
