package dev.fleetgate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.cli.snapshot.CaptureOptions;
import dev.fleetgate.gateway.cli.snapshot.ClusterCapture;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Problems;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.core.exc.JacksonIOException;

@Command(
    name = "snapshot",
    sortOptions = false,
    description = "Writes what review reads of a cluster, without the values of Secrets.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class SnapshotCommand extends Subcommand {
  @Mixin private ConfigOption config;

  @Option(names = "--cluster", paramLabel = "NAME", description = "The cluster. Can be repeated.")
  private List<String> clusters = new ArrayList<>();

  @Option(names = "--all", description = "Every cluster that is not a snapshot itself.")
  private boolean all;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "The file for one cluster. Default: standard output.")
  private @Nullable Path file;

  @Option(names = "--out-dir", paramLabel = "DIR", description = "Writes DIR/CLUSTER.json.")
  private @Nullable Path folder;

  @Option(
      names = "--include",
      paramLabel = "RESOURCE",
      description =
          "Also all objects of a resource, such as services or jobs.batch. Can be repeated.")
  private List<String> resources = new ArrayList<>();

  @Option(
      names = "--without-existing",
      description = "Leaves out the objects that only tell an UPDATE from a CREATE.")
  private boolean withoutExisting;

  @Mixin private AdminOption admin;
  @Mixin private FilesOption revisions;

  private int status = ExitStatus.OK;

  private record Report(String cluster, List<String> lines, boolean failed) {}

  @Override
  public Integer call() throws CannotRunException {
    validate();
    Problems problems = new Problems();
    CompiledConfig compiled = revisions.load(config, problems);
    printWarnings(problems);
    ClusterTask.runAll(
        compiled.server(), config.select(compiled, clusters), this::take, this::show);
    return status;
  }

  private boolean several() {
    return all || clusters.size() > 1;
  }

  private void validate() throws CannotRunException {
    if (all != clusters.isEmpty()) {
      throw new CannotRunException("give either --cluster or --all");
    }
    if ((file != null && folder != null) || (several() && folder == null)) {
      throw new CannotRunException("give --out for one cluster, or --out-dir for one or several");
    }
    if (file != null
        && Files.exists(file)
        && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new CannotRunException(file + " is not a regular file, so it cannot be replaced");
    }
    admin.validate(several());
  }

  private Report take(CompiledConfig.ClusterPolicies policies, ClusterTask task) {
    String name = policies.config().name();
    ClusterConfig reached =
        admin.connection(policies.config(), several()).orElse(policies.config());
    if (reached.isSnapshot()) {
      return new Report(
          name, List.of("it is a snapshot itself, so there is nothing to read"), !all);
    }
    Path target = folder == null ? file : Disk.jsonFile(folder, name);
    try {
      ClusterCapture.Taken taken =
          write(new ClusterCapture(name, task.connect(reached), policies.engine()), target);
      List<String> lines = new ArrayList<>();
      taken.remarks().forEach(remark -> lines.add("warning: " + remark));
      lines.add("wrote " + taken.objects() + " objects" + (target == null ? "" : " to " + target));
      return new Report(name, lines, false);
    } catch (CannotRunException error) {
      return new Report(name, List.of("error: " + RegistrationException.describe(error)), true);
    } catch (IOException | JacksonIOException error) {
      String cause = error instanceof IOException plain ? Disk.cause(plain) : error.getMessage();
      return new Report(name, List.of("error: cannot write the snapshot: " + cause), true);
    }
  }

  private ClusterCapture.Taken write(ClusterCapture capture, @Nullable Path target)
      throws CannotRunException, IOException {
    CaptureOptions options = new CaptureOptions(!withoutExisting, resources);
    if (target == null) {
      ClusterCapture.Taken taken = capture.writeTo(out(), options);
      if (out().checkError()) {
        throw new IOException("standard output is closed or full");
      }
      return taken;
    }
    AtomicReference<ClusterCapture.Taken> taken = new AtomicReference<>();
    Disk.replace(
        target,
        stream -> {
          Writer text = new OutputStreamWriter(stream, UTF_8);
          taken.set(capture.writeTo(text, options));
          text.flush();
        });
    return requireNonNull(taken.get());
  }

  private void show(Report report) {
    report.lines().forEach(line -> printError(report.cluster() + ": " + line));
    if (report.failed()) {
      status = ExitStatus.COULD_NOT_RUN;
    }
  }
}
