package dev.fleetgate.gateway.rollout;

import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.policyset.SetVersion;
import dev.fleetgate.gateway.policyset.StagedConfig;
import dev.fleetgate.gateway.policyset.StagedSet;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.source.Problems;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives a command the revisions that a running gateway has in each cluster. */
public final class RevisionsInForce {
  /**
   * The result.
   *
   * @param unknown why some set's revisions could not be read, so that its files stand in
   */
  public record Found(CompiledConfig compiled, List<String> unknown) {}

  private RevisionsInForce() {}

  /** Blocks. It adds a warning for each set whose files are not in force everywhere. */
  public static Found of(CompiledConfig whole, Problems problems) throws CannotRunException {
    ServerSettings server = whole.server();
    Map<String, StagedSet> staged = new HashMap<>();
    List<String> unknown = new ArrayList<>();
    List<PolicySetConfig> sets =
        whole.config().policySets().stream().filter(set -> set.rollout() != null).toList();
    if (sets.isEmpty()) {
      return new Found(whole, unknown);
    }
    try (Database database = Database.openExisting(server.history(), server.stateDir())) {
      RolloutStore store = new RolloutStore(database);
      for (PolicySetConfig set : sets) {
        RolloutFolder folder = new RolloutFolder(server.stateDir(), set);
        Optional<Rollout> rollout;
        // Only a shared database can show that no gateway has the set yet.
        String cause = database.isShared() ? "" : "no gateway has run it with this state folder";
        try {
          rollout = store.read(set).map(RolloutStore.Snapshot::rollout).or(folder::read);
        } catch (DatabaseException error) {
          rollout = folder.read();
          cause = error.isEmptyDatabase() ? cause : String.valueOf(error.getMessage());
        }
        if (rollout.isEmpty() && !cause.isEmpty()) {
          unknown.add(
              "cannot tell which revisions of policy set \"%s\" are in force: %s"
                  .formatted(set.name(), cause));
        }
        if (rollout.isPresent()) {
          StagedSet found =
              new RevisionCache(folder, store).stage(rollout.get(), set, whole.linker());
          staged.put(set.name(), found);
          SetVersion own = whole.linker().versionOf(set.name());
          if (own != null && !found.isEverywhere(own)) {
            problems.warn(
                set.location(),
                "the files of policy set \"%s\" have not been rolled out to every cluster; each cluster's revision in force is used"
                    .formatted(set.name()));
          }
        }
      }
    }
    return new Found(placed(whole, staged), unknown);
  }

  private static CompiledConfig placed(CompiledConfig whole, Map<String, StagedSet> staged)
      throws CannotRunException {
    StagedConfig config = new StagedConfig(whole, staged, Map.of());
    Problems errors = new Problems();
    List<CompiledConfig.ClusterPolicies> clusters =
        whole.clusters().stream()
            .flatMap(cluster -> config.place(cluster, errors).stream())
            .map(StagedConfig.Placed::policies)
            .toList();
    if (errors.hasErrors()) {
      throw new CannotRunException(
          errors, "the revisions in force do not link with the files of the other policy sets");
    }
    return new CompiledConfig(
        whole.config(), clusters, whole.linker(), whole.sources(), whole.digest());
  }
}
