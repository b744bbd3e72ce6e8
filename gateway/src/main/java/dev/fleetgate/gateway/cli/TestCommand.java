package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.suite.CaseResult;
import dev.fleetgate.gateway.cli.suite.JunitReport;
import dev.fleetgate.gateway.cli.suite.TestFiles;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "test",
    description =
        "Runs policy tests: Gatekeeper's Suite files, for policies of every dialect, and"
            + " kyverno-test.yaml files.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class TestCommand extends Subcommand {
  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description = "Test files, and folders to search for them.")
  private List<Path> paths;

  @Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Also write the results here, as JUnit XML.")
  private @Nullable Path junit;

  @Mixin private OutputOption output;

  @Override
  public Integer call() throws CannotRunException {
    List<CaseResult> results = suites().stream().flatMap(suite -> suite.get().stream()).toList();
    List<String> lines = new ArrayList<>();
    for (CaseResult result : results) {
      if (result.outcome().isFailure()) {
        lines.add(
            result.location() + ": " + result.title() + ": " + EnumNames.of(result.outcome()));
        result.report().forEach(line -> lines.add("  " + line));
      }
    }
    MapValue.Builder json = MapValue.builder();
    StringJoiner totals = new StringJoiner(", ");
    for (CaseResult.Outcome outcome : CaseResult.Outcome.values()) {
      json.put(EnumNames.of(outcome), outcome.countIn(results));
      if (outcome != CaseResult.Outcome.REFUSED || outcome.countIn(results) > 0) {
        totals.add(outcome.countIn(results) + " " + EnumNames.of(outcome));
      }
    }
    lines.add(totals.toString());
    output.print(
        out(), json.put("cases", ListValue.from(results, CaseResult::describe)).build(), lines);
    try {
      if (junit != null) {
        JunitReport.write(results, junit);
      }
    } catch (IOException error) {
      throw new CannotRunException("cannot write " + junit + ": " + Disk.cause(error), error);
    }
    return results.stream().anyMatch(result -> result.outcome().isFailure())
        ? ExitStatus.FINDING
        : ExitStatus.OK;
  }

  private List<Supplier<List<CaseResult>>> suites() throws CannotRunException {
    Problems problems = new Problems();
    List<Supplier<List<CaseResult>>> suites = new ArrayList<>();
    for (Path path : paths) {
      // "DIR/..." is gator's syntax for everything below a folder.
      List<Supplier<List<CaseResult>>> found =
          TestFiles.find(path.endsWith("...") ? path.resolveSibling(".") : path, problems);
      if (found.isEmpty()) {
        problems.error(Location.of(path), "no Suite is found there, and no kyverno-test.yaml");
      }
      suites.addAll(found);
    }
    if (problems.hasErrors()) {
      throw new CannotRunException(problems, "cannot run the tests");
    }
    printWarnings(problems);
    return suites;
  }
}
