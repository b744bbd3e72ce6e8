package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Problems;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading the configuration and all that it names.
 *
 * @param definition null if the change cannot be taken
 */
record Candidate(
    @Nullable Definition definition,
    Map<String, ClusterFiles> clusters,
    FileWatch watch,
    Problems problems) {
  static Candidate read(Path configFile, Map<String, ClusterFiles> current) {
    FileWatch watch = new FileWatch();
    Problems problems = new Problems();
    Definition definition = Definition.load(configFile, watch, problems);
    if (definition == null) {
      return new Candidate(null, Map.of(), watch, problems);
    }
    Map<String, ClusterFiles> clusters = filesOf(definition, current);
    clusters.forEach(
        (name, files) -> {
          ClusterFiles before = current.get(name);
          for (Watched<?> part : files.all()) {
            // A file that broke under unchanged settings is that cluster's trouble, not this
            // change's.
            if (part.value() == null && (before == null || !before.all().contains(part))) {
              problems.addAll(part.errors());
              watch.addAll(part.watch());
            }
          }
        });
    return new Candidate(problems.hasErrors() ? null : definition, clusters, watch, problems);
  }

  static Map<String, ClusterFiles> filesOf(
      Definition definition, Map<String, ClusterFiles> current) {
    Map<String, ClusterFiles> clusters = new LinkedHashMap<>();
    for (Definition.Member member : definition.clusters()) {
      String name = member.config().name();
      clusters.put(name, ClusterFiles.read(member, current.get(name)));
    }
    return clusters;
  }
}
