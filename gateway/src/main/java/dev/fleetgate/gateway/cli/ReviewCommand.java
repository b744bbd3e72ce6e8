package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.review.Requester;
import dev.fleetgate.gateway.cli.review.ReviewResult;
import dev.fleetgate.gateway.cli.review.Reviewer;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.facts.StateSource;
import dev.fleetgate.gateway.facts.StateSources;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "review",
    description = "Judges manifests or AdmissionReviews against one cluster's policies and state.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class ReviewCommand extends Subcommand {
  @Mixin private ConfigOption config;
  @Mixin private FilesOption revisions;

  @Option(
      names = "--cluster",
      required = true,
      paramLabel = "NAME",
      description = "The cluster to judge for.")
  private String cluster;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "For manifests that name none. Default: default.")
  private String namespace = "default";

  @Option(
      names = "--as",
      paramLabel = "USER",
      description = "Who creates the manifests. Default: fleetgate-review.")
  private String user = "fleetgate-review";

  @Option(
      names = "--as-group",
      paramLabel = "GROUP",
      description = "A group of that user. Can be repeated.")
  private List<String> groups = new ArrayList<>();

  @Option(names = "--explain", description = "Say what every policy made of each request, and why.")
  private boolean explain;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files and folders; - is standard input.")
  private List<Path> paths;

  @Mixin private AgentBypassOption bypass;
  @Mixin private OutputOption output;

  @Override
  public Integer call() throws IOException, CannotRunException {
    Problems problems = new Problems();
    CompiledConfig compiled = revisions.load(config, problems);
    CompiledConfig.ClusterPolicies policies = config.select(compiled, List.of(cluster)).get(0);
    ClusterConfig reached = bypass.forClusters(List.of(cluster)).apply(policies.config());
    StateSource source = new StateSources(reached).read(new FileWatch(), problems);
    if (source == null) {
      throw new CannotRunException(problems, "cannot read cluster \"" + cluster + "\"");
    }
    Problems inputProblems = new Problems();
    List<Manifest> manifests = new ArrayList<>();
    InputFiles.read(paths, inputProblems)
        .forEach(file -> manifests.addAll(Manifest.readAll(file, inputProblems)));
    List<ReviewResult> results;
    try (Reviewer reviewer =
        new Reviewer(compiled.server(), policies, source, new Requester(user, groups, namespace))) {
      results = reviewer.review(manifests, explain, inputProblems);
    }
    problems.addAll(inputProblems.all());
    printWarnings(problems);
    output.print(
        out(),
        MapValue.builder()
            .put("cluster", cluster)
            .put("reviews", ListValue.from(results, ReviewResult::describe))
            .build(),
        results.stream().flatMap(result -> result.lines().stream()).toList());
    if (results.stream().anyMatch(ReviewResult::undecided)) {
      return ExitStatus.COULD_NOT_RUN;
    }
    return results.stream().allMatch(ReviewResult::allowed) ? ExitStatus.OK : ExitStatus.FINDING;
  }
}
