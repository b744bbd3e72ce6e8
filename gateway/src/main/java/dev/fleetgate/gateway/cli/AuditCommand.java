package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.audit.AuditListener;
import dev.fleetgate.gateway.audit.ViolationSampler;
import dev.fleetgate.gateway.audit.schedule.AuditResult;
import dev.fleetgate.gateway.audit.schedule.FleetAudit;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.source.Problems;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "Judges what the clusters already hold.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class AuditCommand extends Subcommand {
  @Mixin private ConfigOption config;
  @Mixin private FilesOption revisions;

  @Mixin private ClustersOption clusters;
  @Mixin private AgentBypassOption bypass;

  @Option(
      names = "--examples",
      paramLabel = "N",
      description = "List at most N violations of each policy in each cluster. Default: all.")
  private long examples = Long.MAX_VALUE;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "text|json|csv",
      description = "The report's format. Default: text.")
  private AuditFormat format = AuditFormat.TEXT;

  @Override
  public Integer call() throws CannotRunException {
    if (examples < 0) {
      throw new CannotRunException("--examples must be 0 or more");
    }
    Problems problems = new Problems();
    CompiledConfig compiled = revisions.load(config, problems);
    List<CompiledConfig.ClusterPolicies> members = config.select(compiled, clusters.names());
    printWarnings(problems);
    try (DiskSpool spool = new DiskSpool()) {
      List<AuditFormat.Section> sections = audit(compiled, members, spool);
      format.print(out(), sections);
      if (out().checkError()) {
        throw new CannotRunException("cannot write the report to standard output");
      }
      return status(sections.stream().map(AuditFormat.Section::result).toList());
    } catch (IOException error) {
      throw new CannotRunException(
          "cannot keep the violations in a temporary file: " + Disk.cause(error), error);
    }
  }

  private List<AuditFormat.Section> audit(
      CompiledConfig compiled, List<CompiledConfig.ClusterPolicies> members, DiskSpool spool)
      throws CannotRunException {
    List<CompletableFuture<AuditFormat.Section>> sections = new ArrayList<>();
    try (FleetAudit fleetAudit = new FleetAudit(compiled, bypass.forClusters(clusters.names()));
        ProgressBar progress = new ProgressBar(err(), Ansi.AUTO.enabled(), members.size())) {
      for (CompiledConfig.ClusterPolicies policies : members) {
        DiskSpool.Part part = spool.part();
        ProgressBar.ClusterProgress share = progress.addCluster();
        AuditListener sampler =
            new ViolationSampler(examples, violation -> part.add(violation.describe()));
        sections.add(
            fleetAudit
                .audit(policies, List.of(sampler, share))
                .thenApply(
                    result -> {
                      share.done();
                      return new AuditFormat.Section(result, part.finish());
                    }));
      }
      return sections.stream().map(CompletableFuture::join).toList();
    }
  }

  private int status(List<AuditResult> results) {
    int status = ExitStatus.OK;
    for (AuditResult result : results) {
      for (String cause : result.unpublished()) {
        printError(
            "fleetgate: cannot publish in cluster \"" + result.audit().cluster() + "\": " + cause);
      }
      if (!result.audit().complete() || !result.unpublished().isEmpty()) {
        status = ExitStatus.COULD_NOT_RUN;
      } else if (result.audit().violations() > 0) {
        status = Math.max(status, ExitStatus.FINDING);
      }
    }
    return status;
  }
}
