package dev.fleetgate.gateway.fleet;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig.ClusterPolicies;
import dev.fleetgate.gateway.policyset.ConfigSources;
import dev.fleetgate.gateway.policyset.SetStatus;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.policies.model.source.Problems;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each cluster's versions of its sets, as the files and the rollouts change. For one
 * thread.
 */
final class VersionPlacer {
  private final StagedVersions rollouts;
  private Map<String, SetVersion> earlier;
  private @Nullable StagedConfig staged;
  private Map<String, StagedConfig.Placed> placed = Map.of();
  private boolean complete = true;

  /** {@code stored} has the versions of the last run. */
  VersionPlacer(StagedVersions rollouts, Map<String, SetVersion> stored) {
    this.rollouts = rollouts;
    this.earlier = stored;
  }

  /** Whether a rollout has moved since the last call of {@link #place}. */
  boolean isOutdated(CompiledConfig compiled) {
    return staged == null || !staged.isOf(compiled, rollouts.of(compiled, earlier));
  }

  /** A cluster for which no versions fit together keeps its own, or is left out if it has none. */
  List<StagedConfig.Placed> place(
      CompiledConfig compiled, List<ClusterPolicies> clusters, Problems problems) {
    Map<String, StagedSet> sets = rollouts.of(compiled, earlier);
    StagedConfig config =
        staged != null && staged.isOf(compiled, sets)
            ? staged
            : new StagedConfig(compiled, sets, earlier);
    Map<String, StagedConfig.Placed> next = new LinkedHashMap<>();
    Set<String> unknown = rollouts.unknown();
    for (PolicySetConfig set : compiled.config().policySets()) {
      if (unknown.contains(set.name())) {
        problems.error(
            set.location(),
            "cannot tell yet which revisions of policy set \"%s\" are in force, so its clusters are not served"
                .formatted(set.name()));
      }
    }
    for (ClusterPolicies cluster : clusters) {
      Optional.of(cluster)
          .filter(each -> Collections.disjoint(each.policySets(), unknown))
          .flatMap(each -> config.place(each, problems))
          .or(() -> asBefore(cluster.config()))
          .ifPresent(found -> next.put(cluster.config().name(), found));
    }
    staged = config;
    placed = next;
    complete = next.size() == clusters.size();
    earlier = new HashMap<>();
    compiled
        .sources()
        .policySets()
        .keySet()
        .forEach(set -> earlier.put(set, requireNonNull(compiled.linker().versionOf(set))));
    earlier.putAll(config.held());
    sets.forEach((set, own) -> earlier.put(set, own.base()));
    rollouts.placed(config);
    return List.copyOf(next.values());
  }

  private Optional<StagedConfig.Placed> asBefore(ClusterConfig cluster) {
    return Optional.ofNullable(placed.get(cluster.name()))
        .flatMap(
            old ->
                old.compiled()
                    .linker()
                    .clusterPolicies(cluster, new Problems())
                    .map(
                        linked ->
                            new StagedConfig.Placed(old.compiled(), linked.staged(List.of()))));
  }

  boolean placedAll() {
    return complete;
  }

  /** With the versions that were held back, which a restart needs again. */
  ConfigSources toStore() {
    StagedConfig config = requireNonNull(staged);
    CompiledConfig latest = config.latest();
    return config.held().isEmpty()
        ? latest.sources()
        : latest.withLinker(latest.linker().withVersions(config.held())).sources();
  }

  /** Says of a set whose files are valid that some clusters run others. */
  SetStatus status(SetStatus set) {
    StagedConfig config = requireNonNull(staged);
    StagedSet own = config.sets().get(set.name());
    SetVersion latest = config.latest().linker().versionOf(set.name());
    boolean behind =
        own == null
            ? config.held().containsKey(set.name())
            : latest != null && !own.isEverywhere(latest);
    return behind ? set.staged() : set;
  }
}
