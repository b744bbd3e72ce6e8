package dev.fleetgate.gateway.cli;

import com.google.common.primitives.Booleans;
import dev.fleetgate.gateway.cli.review.FleetReview;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.match.LabelQuery;
import dev.fleetgate.policies.model.match.LabelSelector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that say for which clusters {@code review} judges, and where it reads them. */
final class ReviewClustersOption {
  @Option(
      names = "--cluster",
      paramLabel = "NAME",
      description = "A cluster to judge for. Can be repeated.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--all", description = "Judge for every cluster.")
  private boolean all;

  @Option(
      names = {"-l", "--selector"},
      paramLabel = "LABELS",
      description = "Judge for the clusters with these labels, such as env=prod,region!=eu.")
  private @Nullable String selector;

  @Option(
      names = "--snapshot",
      paramLabel = "PATH",
      description =
          "Read this snapshot, and not the cluster. A folder needs a CLUSTER.json for each.")
  private @Nullable Path snapshot;

  @Mixin private AgentBypassOption bypass = new AgentBypassOption();

  /** Depends only on the options, so a selector's output has one shape whatever it matches. */
  boolean compares() {
    return names.size() != 1;
  }

  void validate() throws CannotRunException {
    if (Booleans.countTrue(!names.isEmpty(), all, selector != null) != 1) {
      throw new CannotRunException("give exactly one of --cluster, --all and --selector");
    }
  }

  List<FleetReview.Member> select(ConfigOption config, CompiledConfig compiled)
      throws CannotRunException {
    LabelSelector labels = selector == null ? LabelSelector.EVERYTHING : parse(selector);
    List<CompiledConfig.ClusterPolicies> chosen =
        config.select(compiled, names).stream()
            .filter(policies -> labels.matches(policies.config().labels()))
            .toList();
    if (chosen.isEmpty()) {
      throw new CannotRunException(
          config.file() + " has no cluster" + (selector == null ? "" : " with " + selector));
    }
    if (snapshot != null && chosen.size() > 1 && !Files.isDirectory(snapshot)) {
      throw new CannotRunException("for several clusters, --snapshot must name a folder");
    }
    UnaryOperator<ClusterConfig> reached =
        snapshot == null ? bypass.forClusters(names) : in(snapshot);
    return chosen.stream()
        .map(policies -> new FleetReview.Member(policies, reached.apply(policies.config())))
        .toList();
  }

  private static UnaryOperator<ClusterConfig> in(Path snapshot) {
    return cluster -> {
      Path file = Files.isDirectory(snapshot) ? Disk.jsonFile(snapshot, cluster.name()) : snapshot;
      return cluster.as(cluster.name(), new ClusterConfig.Source.Snapshot(file), cluster.auth());
    };
  }

  /**
   * An empty selector is refused: in a pipeline it is more likely an unset variable than a wish.
   */
  private static LabelSelector parse(String text) throws CannotRunException {
    return LabelQuery.parse(text)
        .filter(parsed -> !parsed.isEmpty())
        .filter(
            parsed ->
                parsed.requirements().stream()
                    .allMatch(each -> KubernetesNames.isQualifiedName(each.key())))
        .orElseThrow(
            () ->
                new CannotRunException(
                    "--selector: \"" + text + "\" is not a label selector, such as env=prod"));
  }
}
