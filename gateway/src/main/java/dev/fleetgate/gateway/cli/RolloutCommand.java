package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.database.Database;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.fleet.leader.Replica;
import dev.fleetgate.gateway.rollout.RolloutStore;
import dev.fleetgate.gateway.rollout.state.Rollout;
import dev.fleetgate.gateway.rollout.state.RolloutPhase;
import dev.fleetgate.gateway.rollout.state.RolloutReport;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "rollout", description = "Shows the rollout of a policy set, or decides it.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class RolloutCommand extends Subcommand {
  @Mixin private ConfigOption config;

  @Option(
      names = "--policy-set",
      required = true,
      paramLabel = "NAME",
      description = "The policy set.")
  private String name;

  @Option(
      names = "--promote",
      description = "Puts the revision in force in its present stage, whatever the trial showed.")
  private boolean promote;

  @Option(
      names = "--abort",
      description = "Puts every stage back on the last revision that passed them all.")
  private boolean abort;

  @Option(
      names = "--revision",
      paramLabel = "PREFIX",
      description = "Refuses to act if the rollout is of another revision.")
  private String revision = "";

  @Mixin private OutputOption output;

  private String refusal = "";

  @Override
  public Integer call() throws CannotRunException {
    if (promote && abort) {
      throw new CannotRunException("--promote and --abort exclude each other");
    }
    Config settings = config.loadFileOnly();
    PolicySetConfig set = setIn(settings);
    Optional<RolloutStore.Snapshot> found;
    try (Database database =
        Database.openExisting(settings.server().history(), settings.server().stateDir())) {
      RolloutStore store = new RolloutStore(database);
      found = promote || abort ? store.decide(set, this::decide) : store.read(set);
    } catch (DatabaseException error) {
      throw new CannotRunException("cannot reach the rollout: " + error.getMessage(), error);
    }
    RolloutStore.Snapshot snapshot =
        found.orElseThrow(
            () ->
                new CannotRunException(
                    "no gateway has started the rollout of policy set \"" + name + "\" yet"));
    Rollout rollout = snapshot.rollout();
    if (!refusal.isEmpty() || (!promote && !abort && isRefusedAsAnother(rollout))) {
      throw new CannotRunException(refusal);
    }
    MapValue json = RolloutReport.of(name, rollout, snapshot.now());
    output.print(out(), json, RolloutText.lines(json));
    boolean stopped =
        rollout.phase() == RolloutPhase.HALTED
            || (rollout.phase() == RolloutPhase.ABORTED && !abort);
    return stopped ? ExitStatus.FINDING : ExitStatus.OK;
  }

  private PolicySetConfig setIn(Config settings) throws CannotRunException {
    for (PolicySetConfig set : settings.policySets()) {
      if (set.name().equals(name)) {
        if (set.rollout() == null) {
          throw new CannotRunException("policy set \"" + name + "\" has no rollout");
        }
        return set;
      }
    }
    List<String> names = settings.policySets().stream().map(PolicySetConfig::name).toList();
    throw new CannotRunException(
        config.file() + " has no policy set \"" + name + "\"" + Spelling.suggest(name, names));
  }

  private void decide(Rollout rollout, Instant now) {
    String person = System.getProperty("user.name") + "@" + Replica.hostName();
    if (isRefusedAsAnother(rollout)) {
      return;
    }
    if (promote && !rollout.promoteBy(person, now)) {
      refusal =
          "there is nothing to promote: "
              + rollout.latest().name()
              + " is in force in every cluster";
    } else if (abort && !rollout.abortBy(person, now) && rollout.phase() != RolloutPhase.ABORTED) {
      refusal =
          "there is nothing to abort: "
              + rollout.latest().name()
              + " has passed every stage; to undo it, revert the change";
    }
  }

  private boolean isRefusedAsAnother(Rollout rollout) {
    if (!rollout.latest().name().startsWith(revision)) {
      refusal = "the rollout is of revision " + rollout.latest().name() + ", not " + revision;
    }
    return !refusal.isEmpty();
  }
}
