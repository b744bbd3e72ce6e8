package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.review.FleetReview;
import dev.fleetgate.gateway.cli.review.InputBundle;
import dev.fleetgate.gateway.cli.review.Requester;
import dev.fleetgate.gateway.cli.review.ReviewOptions;
import dev.fleetgate.gateway.cli.review.ReviewReport;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Problems;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "review",
    description = "Judges an install, or AdmissionReviews, as clusters' admission would.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class ReviewCommand extends Subcommand {
  @Mixin private ConfigOption config;
  @Mixin private FilesOption revisions;
  @Mixin private ReviewClustersOption clusters;

  @Option(
      names = {"-n", "--namespace"},
      paramLabel = "NAME",
      description = "For manifests that name none. Default: default.")
  private @Nullable String namespace;

  @Option(
      names = "--create-namespace",
      description =
          "The installer creates the namespace of -n if it is missing; without -n, every missing one.")
  private boolean createNamespace;

  @Option(
      names = "--assume-new",
      description = "Judge every object as a CREATE, even if the cluster holds it.")
  private boolean assumeNew;

  @Option(
      names = "--as",
      paramLabel = "USER",
      description = "Who applies the manifests. Default: fleetgate-review.")
  private String user = "fleetgate-review";

  @Option(
      names = "--as-group",
      paramLabel = "GROUP",
      description = "A group of that user. Can be repeated.")
  private List<String> groups = new ArrayList<>();

  @Option(names = "--explain", description = "Say what every policy made of each request, and why.")
  private boolean explain;

  @Option(
      names = "--print-objects",
      description = "Print each object with its defaults and mutations, without Secret values.")
  private boolean printObjects;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json|sarif|junit",
      description = "The report's format. Default: text.")
  private ReviewFormat format = ReviewFormat.TEXT;

  @Option(
      names = "--sarif",
      paramLabel = "FILE",
      description = "Also write the report here, as SARIF.")
  private @Nullable Path sarif;

  @Option(
      names = "--junit",
      paramLabel = "FILE",
      description = "Also write the report here, as JUnit XML.")
  private @Nullable Path junit;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description = "Files and folders; - is standard input.")
  private List<Path> paths;

  @Override
  public Integer call() throws IOException, CannotRunException {
    clusters.validate();
    Problems problems = new Problems();
    CompiledConfig compiled = revisions.load(config, problems);
    List<FleetReview.Member> members = clusters.select(config, compiled);
    Problems ofInput = new Problems();
    InputBundle bundle = InputBundle.read(InputFiles.read(paths, ofInput), ofInput);
    ReviewReport report =
        new FleetReview(compiled.server(), members, options(), clusters.compares()).run(bundle);
    problems.addAll(ofInput.all());
    report.clusters().forEach(cluster -> problems.addAll(cluster.warnings()));
    printWarnings(problems);
    report.clusters().forEach(cluster -> cluster.error().lines().forEach(this::printError));
    print(report);
    save(report, ReviewFormat.SARIF, sarif);
    save(report, ReviewFormat.JUNIT, junit);
    if (report.undecided()) {
      return ExitStatus.COULD_NOT_RUN;
    }
    return report.denied() ? ExitStatus.FINDING : ExitStatus.OK;
  }

  private ReviewOptions options() {
    return new ReviewOptions(
        new Requester(user, groups, Objects.requireNonNullElse(namespace, "default")),
        missing -> createNamespace && (namespace == null || namespace.equals(missing)),
        assumeNew,
        explain,
        printObjects,
        Instant.now());
  }

  private void print(ReviewReport report) throws IOException, CannotRunException {
    // One cluster's text and JSON have no place for its error, and would read as a pass.
    boolean showsErrors =
        report.compared() || format == ReviewFormat.SARIF || format == ReviewFormat.JUNIT;
    if (showsErrors || !report.judged().isEmpty()) {
      format.write(report, out());
    }
    if (out().checkError()) {
      throw new CannotRunException("cannot write the report to standard output");
    }
  }

  private static void save(ReviewReport report, ReviewFormat as, @Nullable Path file)
      throws CannotRunException {
    if (file == null) {
      return;
    }
    // Unlike Files.newBufferedWriter, this one replaces what UTF-8 cannot hold.
    try (Writer out =
        new BufferedWriter(
            new OutputStreamWriter(Files.newOutputStream(file), StandardCharsets.UTF_8))) {
      as.write(report, out);
    } catch (IOException error) {
      throw new CannotRunException("cannot write " + file + ": " + Disk.cause(error), error);
    }
  }
}
