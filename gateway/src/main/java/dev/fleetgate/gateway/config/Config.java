package dev.fleetgate.gateway.config;

import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.Folder;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.model.value.IntValue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A whole configuration file. */
public record Config(
    ServerSettings server,
    AuditSettings audit,
    DecisionSettings decisions,
    List<ClusterConfig> clusters,
    List<ClusterSourceConfig> clusterSources,
    LabelSelector shard,
    List<PolicySetConfig> policySets) {
  public static final String NAME_RULE =
      "must be letters, digits, '.', '_' and '-', and start with a letter or digit";
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,252}");

  private static final List<String> KEYS =
      List.of(
          "version",
          "stateDir",
          "admission",
          "admin",
          "clusters",
          "policySets",
          "decisions",
          "audit",
          "history",
          "registries",
          "sigstore",
          "externalData",
          "replicas",
          "clusterSources",
          "shard");

  /** Null if the file is not one YAML document. After errors, use it only to find more errors. */
  public static @Nullable Config read(Path path, SourceFile file, Problems problems) {
    Field root = document(file, problems);
    if (root == null) {
      return null;
    }
    root.keys(KEYS.toArray(String[]::new));
    if (!root.get("version").value().equals(new IntValue(1))) {
      root.get("version").error("must be 1");
    }

    Folder folder = new Folder(path);
    List<ClusterSourceConfig> sources = new ArrayList<>();
    for (Field source : root.get("clusterSources").list()) {
      sources.add(ClusterSourceConfig.read(source, sources.size(), folder));
    }
    Config config =
        new Config(
            ServerSettings.read(root, folder),
            AuditSettings.read(root),
            DecisionSettings.read(root),
            named(
                sources.isEmpty()
                    ? root.get("clusters").nonEmptyList()
                    : root.get("clusters").list(),
                field -> ClusterConfig.read(field, folder)),
            sources,
            LabelSelector.read(root.get("shard")),
            named(root.get("policySets").list(), field -> PolicySetConfig.read(field, folder)));
    refuseSharedAgentTokens(root.get("clusters"), config.clusters);
    config.refuseUnsharedRollouts(problems);
    String host = config.server.admission().home().cluster();
    List<String> clusters = config.clusters.stream().map(ClusterConfig::name).toList();
    if (!host.isEmpty() && sources.isEmpty() && !clusters.contains(host)) {
      root.get("admission")
          .get("hostCluster")
          .error("\"" + host + "\" is not among the clusters" + Spelling.suggest(host, clusters));
    }
    Path stateDir = config.server.stateDir().toAbsolutePath().normalize();
    List<String> names = config.policySets.stream().map(PolicySetConfig::name).toList();
    for (PolicySetConfig set : config.policySets) {
      for (String other : set.scope().mayExempt()) {
        if (!names.contains(other)) {
          String error = "mayExempt names \"" + other + "\", which is no policy set";
          problems.error(set.location(), error + Spelling.suggest(other, names));
        }
      }
      if (set.path() != null
          && set.git() == null
          && stateDir.startsWith(set.path().toAbsolutePath().normalize())) {
        problems.error(
            set.location(),
            "stateDir lies inside this policy set, and would be read as policies; move one of them");
      }
    }
    return config;
  }

  /** A token that two clusters share would let the agent of one answer for the other. */
  private static void refuseSharedAgentTokens(Field list, List<ClusterConfig> clusters) {
    Set<Path> files = new HashSet<>();
    for (int i = 0; i < clusters.size(); i++) {
      if (clusters.get(i).source() instanceof ClusterConfig.Source.Agent agent
          && !files.add(agent.tokenFile().toAbsolutePath().normalize())) {
        list.list()
            .get(i)
            .get("agent")
            .get("tokenFile")
            .error("another cluster has this file; each needs its own token");
      }
    }
  }

  private void refuseUnsharedRollouts(Problems problems) {
    if (server.history().server() == null
        && (server.leaseNamespace() != null || !shard.isEmpty())) {
      policySets.stream()
          .filter(set -> set.rollout() != null)
          .forEach(
              set ->
                  problems.error(
                      set.location(),
                      "a rollout needs history.url, as replicas and shards must share its state"));
    }
  }

  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  /** Whether the cluster is in this process's shard. */
  public boolean serves(ClusterConfig cluster) {
    return shard.matches(cluster.labels());
  }

  /** Keeps only this shard's configured clusters, and appends the discovered ones. */
  public Config withFound(List<ClusterConfig> found) {
    return new Config(
        server,
        audit,
        decisions,
        Stream.concat(clusters.stream().filter(this::serves), found.stream()).toList(),
        clusterSources,
        shard,
        policySets);
  }

  public boolean hasGitSets() {
    return policySets.stream().anyMatch(set -> set.git() != null);
  }

  /** Replaces the paths of these sets. A new name adds a set that is enforced in every cluster. */
  public Config withSets(Map<String, Path> paths) {
    if (paths.isEmpty()) {
      return this;
    }
    Map<String, PolicySetConfig> sets = new LinkedHashMap<>();
    policySets.forEach(set -> sets.put(set.name(), set));
    paths.forEach(
        (name, path) ->
            sets.compute(
                name,
                (unused, set) ->
                    set == null
                        ? new PolicySetConfig(
                            path,
                            null,
                            FileFilter.ALL,
                            null,
                            LabelSelector.EVERYTHING,
                            PolicySetScope.everywhere(name),
                            null,
                            Location.of(path))
                        : new PolicySetConfig(
                            path,
                            null,
                            set.filter(),
                            set.kustomize(),
                            set.clusterSelector(),
                            set.scope(),
                            null,
                            set.location())));
    return new Config(
        server, audit, decisions, clusters, clusterSources, shard, List.copyOf(sets.values()));
  }

  static @Nullable Field document(SourceFile file, Problems problems) {
    Problems own = new Problems();
    List<Field> documents = Documents.read(file, own);
    int count = documents.size();
    if (count != 1 && !own.hasErrors()) {
      problems.error(
          Location.of(file.name()), "a configuration is one YAML document, but there are " + count);
    }
    own.all().forEach(problem -> problems.error(problem.location(), problem.message()));
    return count == 1 ? documents.get(0).reportingTo(problems.strict()) : null;
  }

  private static <T> List<T> named(List<Field> items, Function<Field, T> reader) {
    Set<String> names = new HashSet<>();
    for (Field item : items) {
      Field field = item.get("name");
      String name = field.requiredString();
      if (!name.isEmpty() && !isName(name)) {
        field.error(NAME_RULE);
      } else if (!name.isEmpty() && !names.add(name)) {
        field.error("\"" + name + "\" is used twice");
      }
    }
    return items.stream().map(reader).toList();
  }
}
