package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.doctor.DoctorReport;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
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
    name = "join",
    sortOptions = false,
    description = "Connects a cluster, from nothing to a first verdict.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class JoinCommand extends Subcommand {
  @Mixin private ConfigOption config;
  @Mixin private JoinOptions options;
  @Mixin private FilesOption files;
  @Mixin private OutputOption output;

  /** {@code report} is empty after an error, and in a dry run. */
  private record Result(Optional<DoctorReport> report, String error) {}

  @Override
  public Integer call() throws CannotRunException {
    options.validate();
    Problems problems = new Problems();
    CompiledConfig compiled = files.loadInForce(config, problems);
    printWarnings(problems);
    String prefix = options.cluster + ": ";
    ChangeLog log =
        new ChangeLog(
            options.dryRun,
            line -> output.printText(out(), prefix + line),
            line -> printError(prefix + line));
    List<Result> results = new ArrayList<>();
    ClusterTask.<CompiledConfig.ClusterPolicies, Result>runAll(
        compiled.server(),
        config.select(compiled, List.of(options.cluster)),
        (policies, task) -> attempt(new JoinJob(config, options, compiled, policies, task, log)),
        results::add);
    Result result = results.get(0);
    boolean failed = !result.error.isEmpty();
    if (failed) {
      log.remark("error: " + result.error);
    } else if (log.changes().isEmpty()) {
      output.printText(out(), prefix + "nothing to change");
    }
    MapValue.Builder json =
        MapValue.builder()
            .put("name", options.cluster)
            .put("dryRun", options.dryRun)
            .put("failed", failed)
            .put("changes", ListValue.ofStrings(log.changes()))
            .put("remarks", ListValue.ofStrings(log.remarks()));
    result.report.ifPresent(report -> json.put("doctor", report.describe()));
    output.print(out(), json.build(), result.report.map(DoctorReport::lines).orElse(List.of()));
    return failed
        ? ExitStatus.COULD_NOT_RUN
        : DoctorCommand.statusOf(result.report.stream().toList());
  }

  private static Result attempt(JoinJob job) {
    try {
      return new Result(job.run(), "");
    } catch (CannotRunException error) {
      return new Result(Optional.empty(), RegistrationException.describe(error));
    }
  }
}
