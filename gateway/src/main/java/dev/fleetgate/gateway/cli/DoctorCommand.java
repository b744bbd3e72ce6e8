package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.check.ProviderCheck;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.doctor.ClusterChecks;
import dev.fleetgate.gateway.registration.doctor.DoctorReport;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = "Tries each cluster's connection, permissions and registration.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class DoctorCommand extends Subcommand {
  @Mixin private ConfigOption config;

  @Mixin private ClustersOption clusters;

  @Mixin private AdminOption admin;
  @Mixin private OutputOption output;

  @Override
  public Integer call() throws CannotRunException {
    admin.validate(clusters.names().size() != 1);
    Problems problems = new Problems();
    CompiledConfig compiled = config.load(problems);
    printWarnings(problems);
    List<DoctorReport> reports = new ArrayList<>();
    ClusterTask.<CompiledConfig.ClusterPolicies, DoctorReport>runAll(
        compiled.server(),
        config.select(compiled, clusters.names()),
        (policies, task) ->
            check(
                config,
                compiled,
                policies,
                task,
                admin.connection(policies.config(), clusters.names().size() != 1)),
        reports::add);
    List<DoctorReport> all = DoctorReport.withDuplicatesFlagged(reports);
    Optional<DatabaseCheck> history = DatabaseCheck.of(compiled.server());
    List<String> ofProviders = ProviderCheck.problems(compiled.server());
    boolean gatewayWorks =
        history.map(DatabaseCheck::healthy).orElse(true) && ofProviders.isEmpty();
    MapValue.Builder json =
        MapValue.builder()
            .put("healthy", gatewayWorks && all.stream().allMatch(DoctorReport::healthy))
            .put("clusters", ListValue.from(all, DoctorReport::describe));
    history.ifPresent(check -> json.put("history", check.describe()));
    if (!ofProviders.isEmpty()) {
      json.put("providerProblems", ListValue.ofStrings(ofProviders));
    }
    List<String> lines = new ArrayList<>();
    all.forEach(report -> lines.addAll(report.lines()));
    history.ifPresent(check -> lines.add(check.line()));
    ofProviders.forEach(problem -> lines.add("FAILED  " + problem));
    output.print(out(), json.build(), lines);
    return gatewayWorks ? statusOf(all) : ExitStatus.FINDING;
  }

  static int statusOf(List<DoctorReport> all) {
    if (!all.stream().allMatch(DoctorReport::healthy)) {
      return ExitStatus.FINDING;
    }
    return all.stream().anyMatch(DoctorReport::lacksDryRun)
        ? ExitStatus.COULD_NOT_RUN
        : ExitStatus.OK;
  }

  /** {@code asAdmin} is the cluster as an administrator reaches it. */
  static DoctorReport check(
      ConfigOption config,
      CompiledConfig compiled,
      CompiledConfig.ClusterPolicies policies,
      ClusterTask task,
      Optional<ClusterConfig> asAdmin) {
    ClusterConfig cluster = policies.config();
    DoctorReport report =
        cluster.isSnapshot()
            ? ClusterChecks.ofSnapshot(cluster.name())
            : new ClusterChecks(
                    task.vertx(),
                    config.file(),
                    compiled,
                    policies,
                    task.hostCheck(compiled.server()),
                    config.ownershipCheck(compiled.server()))
                .run(task.open(cluster), asAdmin.map(task::open));
    return report.withUnavailable(policies.unavailableSets().keySet(), config.file());
  }
}
