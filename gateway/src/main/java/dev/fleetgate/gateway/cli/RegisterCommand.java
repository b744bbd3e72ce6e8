package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.manifests.ManifestWriter;
import dev.fleetgate.gateway.registration.manifests.Manifests;
import dev.fleetgate.gateway.registration.rbac.RbacSubject;
import dev.fleetgate.gateway.registration.webhooks.OwnershipCheck;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "register",
    sortOptions = false,
    description = "Prints or applies a cluster's webhook configurations.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class RegisterCommand extends Subcommand {
  @Mixin private ConfigOption config;
  @Mixin private RegisterOptions options;
  @Mixin private FilesOption files;

  private final List<MapValue> printed = new ArrayList<>();
  private final List<MapValue> results = new ArrayList<>();
  private int status = ExitStatus.OK;

  @Override
  public Integer call() throws CannotRunException {
    options.validate();
    if (options.needsNoPolicies()) {
      withoutPolicies();
    } else {
      withPolicies();
    }
    if (options.format == RegisterOptions.Format.JSON) {
      MapValue report = MapValue.builder().put("clusters", ListValue.copyOf(results)).build();
      out().println(Json.indented(options.writesToCluster() ? report : Manifests.list(printed)));
    }
    if (options.out == null && results.size() > 1 && !printed.isEmpty()) {
      printError(
          "fleetgate: these objects are for several clusters; --out-dir DIR keeps them apart");
    }
    return status;
  }

  private void withPolicies() throws CannotRunException {
    RbacSubject subject = options.subject == null ? null : RbacSubject.parse(options.subject);
    Problems problems = new Problems();
    CompiledConfig compiled =
        options.rbac ? files.load(config, problems) : files.loadInForce(config, problems);
    if (compiled.clusters().stream().anyMatch(policies -> !policies.unavailableSets().isEmpty())) {
      printWarnings(problems);
    }
    OwnershipCheck check = ownershipCheck(compiled.server());
    ClusterTask.runAll(
        compiled.server(),
        config.select(compiled, options.clusters),
        (policies, task) ->
            new RegisterJob(options, compiled.server(), policies.config(), check, task)
                .attempt(job -> register(job, compiled, policies, subject)),
        this::show);
  }

  private void register(
      RegisterJob job,
      CompiledConfig compiled,
      CompiledConfig.ClusterPolicies policies,
      @Nullable RbacSubject subject)
      throws CannotRunException {
    String effect =
        options.rbac
            ? "what its policies read is not granted"
            : "every write in its namespaces is registered";
    for (String set : policies.unavailableSets().keySet()) {
      job.remarks.add(
          "warning: policy set \"%s\" has errors, so %s; run this again once it is mended"
              .formatted(set, effect));
    }
    job.requireSameCluster();
    if (options.rbac) {
      job.rbac(compiled, policies, subject == null ? job.defaultSubject() : subject);
    } else {
      job.webhooks(policies);
    }
  }

  private void withoutPolicies() throws CannotRunException {
    Config loaded = config.loadWithoutPolicies(options.clusters);
    List<ClusterConfig> clusters =
        loaded.clusters().stream()
            .filter(cluster -> options.all || options.clusters.contains(cluster.name()))
            .collect(Collectors.toCollection(ArrayList::new));
    // A mistyped name must not be treated as a rename of the cluster that the kubeconfig names.
    Set<String> unknown = new LinkedHashSet<>(options.clusters);
    clusters.forEach(cluster -> unknown.remove(cluster.name()));
    OwnershipCheck check =
        !unknown.isEmpty() && !options.force
            ? OwnershipCheck.NONE
            : ownershipCheck(loaded.server());
    for (String name : unknown) {
      clusters.add(unconfigured(name, loaded));
    }
    ClusterTask.runAll(
        loaded.server(),
        clusters,
        (cluster, task) ->
            new RegisterJob(options, loaded.server(), cluster, check, task)
                .attempt(stepWithoutPolicies()),
        this::show);
    // Checked last, so that in an outage the known clusters do not wait for a hub.
    if (options.all) {
      config.requireAllFound();
    }
  }

  private RegisterJob.Step stepWithoutPolicies() {
    String image = options.agentImage;
    if (image != null) {
      return job -> job.agent(image);
    }
    if (options.admissionConfig) {
      return RegisterJob::admissionConfig;
    }
    return options.remove ? RegisterJob::remove : RegisterJob::suspend;
  }

  private OwnershipCheck ownershipCheck(ServerSettings settings) {
    return options.force ? OwnershipCheck.FORCED : config.ownershipCheck(settings);
  }

  /**
   * A cluster whose entry is gone can still be disconnected, with an administrator's kubeconfig.
   */
  private ClusterConfig unconfigured(String name, Config loaded) throws CannotRunException {
    Optional<ClusterConfig> cluster =
        options.writesToCluster() && Config.isName(name)
            ? options.admin.connection(ClusterConfig.unconfigured(name), options.several())
            : Optional.empty();
    if (cluster.isPresent()) {
      return cluster.get();
    }
    config.requireAllFound();
    List<String> names = loaded.clusters().stream().map(ClusterConfig::name).toList();
    throw new CannotRunException(
        config.noSuchCluster(name, names)
            + (options.writesToCluster() ? "; for one that was removed, give --kubeconfig" : ""));
  }

  private void show(RegisterJob job) {
    String name = job.cluster.name();
    PrintWriter out = out();
    boolean json = options.format == RegisterOptions.Format.JSON;
    job.summary.forEach(line -> printError(name + ": " + line));
    job.files.forEach(
        (file, objects) -> {
          String text =
              objects.stream()
                  .map(object -> "---\n# " + name + "/" + file + "\n" + ManifestWriter.of(object))
                  .collect(Collectors.joining());
          if (options.out != null) {
            write(options.out.resolve(name).resolve(file), text, job);
          } else {
            printed.addAll(objects);
            out.print(json ? "" : text);
          }
        });
    if (!json) {
      job.changes.forEach(line -> out.println(TerminalEscaper.printable(name + ": " + line)));
    }
    out.flush();
    job.remarks.forEach(line -> printError(name + ": " + line));
    results.add(
        MapValue.builder()
            .put("name", name)
            .put("failed", job.failed)
            .put("done", ListValue.ofStrings(job.changes))
            .put(
                "remarks",
                ListValue.ofStrings(
                    Stream.concat(job.summary.stream(), job.remarks.stream()).toList()))
            .build());
    if (job.failed) {
      status = ExitStatus.COULD_NOT_RUN;
    }
  }

  private static void write(Path file, String text, RegisterJob job) {
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, text);
      job.changes.add("wrote " + file);
    } catch (IOException error) {
      job.failed = true;
      job.remarks.add("error: cannot write " + file + ": " + Disk.cause(error));
    }
  }
}
