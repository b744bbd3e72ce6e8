package dev.fleetgate.gateway.definition;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.config.PolicySetConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.files.Disk;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.gateway.files.ManifestFiles;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.policy.Linkage;
import dev.fleetgate.policies.source.Location;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A configuration whose policies all compiled: what each cluster is judged by. */
public record Definition(
    ServerSettings server,
    AuditSettings audit,
    List<Member> clusters,
    Sources sources,
    String revision) {
  /**
   * A cluster, with the engine for the policy sets that select it.
   *
   * @param auditPolicies the same sets as an audit runs them, linked when first asked for
   */
  public record Member(
      ClusterConfig config,
      List<String> policySets,
      Engine engine,
      Supplier<PolicyIndex> auditPolicies) {}

  /**
   * What came of reading the files.
   *
   * @param clusters none if the configuration itself has errors
   * @param definition null if anything has errors
   */
  public record Reading(List<ClusterConfig> clusters, @Nullable Definition definition) {
    static final Reading NOTHING = new Reading(List.of(), null);
  }

  /** Null if anything has errors. */
  public static @Nullable Definition load(Path configFile, FileWatch watch, Problems problems) {
    return read(configFile, watch, problems).definition();
  }

  /** Everything read is added to {@code watch}. */
  public static Reading read(Path configFile, FileWatch watch, Problems problems) {
    watch.add(configFile);
    SourceFile file = Disk.read(configFile, problems);
    return file == null
        ? Reading.NOTHING
        : compile(configFile, file, (set, found) -> filesOf(set, watch, found), problems);
  }

  /** A tenant could otherwise link to a kubeconfig or another set, and read it back as a param. */
  private static List<SourceFile> filesOf(PolicySetConfig set, FileWatch watch, Problems problems) {
    Path path = requireNonNull(set.path());
    return set.placement().namespaces().isEmpty()
        ? ManifestFiles.gather(path, set.filter(), watch, problems)
        : ManifestFiles.gatherConfined(path, set.filter(), watch, problems);
  }

  static Reading compile(
      Path configFile,
      SourceFile file,
      BiFunction<PolicySetConfig, Problems, List<SourceFile>> filesOf,
      Problems problems) {
    Config config = Config.read(configFile, file, problems);
    if (config == null) {
      return Reading.NOTHING;
    }
    List<ClusterConfig> clusters = problems.hasErrors() ? List.of() : config.clusters();
    Map<String, List<SourceFile>> files = new LinkedHashMap<>();
    Map<String, Linker.Use> uses = new HashMap<>();
    for (PolicySetConfig set : config.policySets()) {

      if (set.path() != null) {
        Problems own = new Problems();
        List<SourceFile> found = filesOf.apply(set, own);
        files.put(set.name(), found);
        uses.put(
            set.name(),
            new Linker.Use(
                PolicySet.compile(Location.of(set.path()), found, own), set.placement()));
        problems.addAll(own.all());
      }
    }
    List<Member> members =
        clusters.isEmpty() ? List.of() : link(config, uses, Location.of(file.name()), problems);
    if (problems.hasErrors()) {
      return new Reading(clusters, null);
    }
    Sources sources = new Sources(file, files);
    return new Reading(
        clusters,
        new Definition(config.server(), config.audit(), members, sources, sources.revision()));
  }

  /** Clusters with the same sets share one index. */
  private static List<Member> link(
      Config config, Map<String, Linker.Use> uses, Location file, Problems problems) {
    Linker linker = new Linker(Linkage.Purpose.ADMISSION, problems);
    Map<List<String>, PolicyIndex> indexes = new HashMap<>();

    Map<List<String>, Supplier<PolicyIndex>> forAudit = new HashMap<>();
    List<Member> members = new ArrayList<>();
    for (ClusterConfig cluster : config.clusters()) {
      List<String> sets =
          config.policySets().stream()
              .filter(set -> set.clusterSelector().matches(cluster.labels()))
              .map(PolicySetConfig::name)
              .toList();
      List<Linker.Use> used = sets.stream().map(uses::get).toList();
      PolicyIndex index = indexes.computeIfAbsent(sets, names -> linker.link(used));
      members.add(
          new Member(
              cluster,
              sets,
              new Engine(
                  cluster.name(),
                  cluster.labels(),
                  index,
                  cluster.ignoreUnavailable(),
                  cluster.observe()),
              forAudit.computeIfAbsent(sets, names -> linkForAudit(used))));
    }
    linker.warnOfUnused(Instant.now());
    new FleetWarnings(members, file, problems).warn(config.policySets());
    return members;
  }

  /** Its problems are those that linking for admission reports. */
  private static Supplier<PolicyIndex> linkForAudit(List<Linker.Use> used) {
    return Suppliers.memoize(() -> new Linker(Linkage.Purpose.AUDIT, new Problems()).link(used));
  }
}
