package dev.fleetgate.gateway.policyset;

import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The load status of one policy set.
 *
 * @param revision the one in force; empty if the set never loaded
 * @param errors the first {@value #MAX_ERRORS}
 * @param git null for a set on disk. It changes at each fetch, which causes no reload.
 */
public record SetStatus(
    String name,
    boolean tenant,
    State state,
    String revision,
    List<Problem> errors,
    @Nullable Supplier<GitStatus> git) {
  static final int MAX_ERRORS = 100;

  public enum State {
    /** Its files are in force. */
    CURRENT,
    /** Its files are valid, and some clusters are still filling the caches for them. */
    PENDING,
    /** Its files are valid, and a rollout keeps some clusters on another revision. */
    STAGED,
    /** Its files have errors, and its last good version is in force. */
    STALE,
    /** A tenant's set without a usable version, in some or all of its clusters. */
    UNAVAILABLE,
    /** It has errors, and the configuration that adds it is not in force. */
    REFUSED
  }

  /**
   * One for each set of {@code compiled}, and then for those that a later configuration adds.
   *
   * @param errors by set, of the files that {@code compiled}'s configuration names
   * @param refused by set, of a later configuration that they keep from taking effect
   */
  public static List<SetStatus> of(
      CompiledConfig compiled,
      Map<String, List<Problem>> errors,
      Map<String, List<Problem>> refused,
      Function<PolicySetConfig, @Nullable Supplier<GitStatus>> git) {
    Map<String, Set<Problem>> unavailable = new HashMap<>();
    for (CompiledConfig.ClusterPolicies policies : compiled.clusters()) {
      policies
          .unavailableSets()
          .forEach(
              (name, own) ->
                  unavailable.computeIfAbsent(name, unused -> new LinkedHashSet<>()).addAll(own));
    }
    Map<String, SetStatus> all = new LinkedHashMap<>();
    for (PolicySetConfig set : compiled.config().policySets()) {
      String name = set.name();
      Bundle bundle = compiled.sources().policySets().get(name);
      List<Problem> own =
          first(
              Stream.concat(
                  errors.getOrDefault(name, List.of()).stream(),
                  unavailable.getOrDefault(name, Set.of()).stream()));
      State state = own.isEmpty() ? State.CURRENT : State.STALE;
      State shown = bundle == null || unavailable.containsKey(name) ? State.UNAVAILABLE : state;
      String revision = bundle == null ? "" : bundle.revision();
      all.put(
          name,
          new SetStatus(name, ClusterLinker.isTenant(set), shown, revision, own, git.apply(set)));
    }
    refused.forEach(
        (name, own) ->
            all.putIfAbsent(
                name, new SetStatus(name, false, State.REFUSED, "", first(own.stream()), null)));
    return List.copyOf(all.values());
  }

  private static List<Problem> first(Stream<Problem> errors) {
    return errors.distinct().limit(MAX_ERRORS).toList();
  }

  /** For a set whose latest version some cluster does not run yet. Errors matter more. */
  public SetStatus pending() {
    return state == State.CURRENT
        ? new SetStatus(name, tenant, State.PENDING, revision, errors, git)
        : this;
  }

  /** For a set that a rollout keeps from some cluster. Errors matter more. */
  public SetStatus staged() {
    return state == State.CURRENT
        ? new SetStatus(name, tenant, State.STAGED, revision, errors, git)
        : this;
  }

  public MapValue describe() {
    MapValue status =
        MapValue.builder()
            .put("name", name)
            .put("tenant", tenant)
            .put("state", EnumNames.of(state))
            .putUnlessEmpty("revision", revision)
            .put("errors", ListValue.from(errors, Problem::describe))
            .build();
    return git == null ? status : status.with("git", git.get().describe());
  }
}
