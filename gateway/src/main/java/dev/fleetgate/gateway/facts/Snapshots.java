package dev.fleetgate.gateway.facts;

import dev.fleetgate.gateway.facts.snapshot.SnapshotFile;
import dev.fleetgate.gateway.support.files.FileFilter;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.support.files.ManifestFiles;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.Cluster;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import dev.fleetgate.registry.snapshot.SnapshotCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a file or folder of objects as a cluster. One of the files may be a captured snapshot. */
final class Snapshots {
  private final Problems problems = new Problems();
  private final List<Value> objects = new ArrayList<>();
  private final List<ResourceEndpoint> customResources = new ArrayList<>();
  private final Map<List<Object>, Location> seen = new HashMap<>();
  private @Nullable SnapshotFile captured;

  private Snapshots() {}

  static @Nullable Cluster<Value> read(
      String cluster, Path path, FileWatch watch, Problems problems) {
    Snapshots read = new Snapshots();
    watch.add(path);
    if (SnapshotFile.isAt(path)) {
      read.captured = SnapshotFile.read(path, read.problems);
    } else {
      for (SourceFile file : ManifestFiles.gather(path, FileFilter.ALL, watch, read.problems)) {
        Manifest.readAll(file, read.problems).forEach(read::add);
      }
    }
    problems.addAll(read.problems.all());
    return read.problems.hasErrors() ? null : read.toCluster(cluster, problems);
  }

  private Cluster<Value> toCluster(String cluster, Problems warnings) {
    if (captured == null) {
      return new SnapshotCluster<>(objects, customResources, ValueDecoder.INSTANCE);
    }
    if (!captured.cluster().equals(cluster)) {
      warnings.warn(
          captured.location(),
          "was taken of cluster \"%s\", but is used for \"%s\""
              .formatted(captured.cluster(), cluster));
    }
    return captured.toCluster(objects, customResources, ValueDecoder.INSTANCE);
  }

  private void add(Manifest manifest) {
    if (manifest.type().equals(SnapshotFile.TYPE)) {
      if (captured != null) {
        manifest
            .root()
            .error("a cluster can have one snapshot, and another is at " + captured.location());
      }
      captured = SnapshotFile.read(manifest, problems);
      return;
    }
    if (!manifest.isObject() || manifest.name().isEmpty()) {
      manifest.root().error("an object in a snapshot needs apiVersion, kind and metadata.name");
      return;
    }
    Location first =
        seen.putIfAbsent(
            List.of(manifest.type(), manifest.namespace(), manifest.name()), manifest.location());
    if (first != null) {
      manifest.root().error(manifest + " is also defined at " + first);
    }
    objects.add(manifest.stored());
    if (manifest.type().equals(ObjectType.CUSTOM_RESOURCE_DEFINITION)) {
      customResources.addAll(servedBy(manifest.root().get("spec")));
    }
  }

  private static List<ResourceEndpoint> servedBy(Field definition) {
    String group = definition.get("group").requiredString();
    String kind = definition.get("names").get("kind").requiredString();
    String plural = definition.get("names").get("plural").requiredString();
    String scope = definition.get("scope").required().oneOf(List.of("Namespaced", "Cluster"));
    return definition.get("versions").list().stream()
        .filter(version -> version.get("served").value() != BoolValue.FALSE)
        .map(
            version ->
                new GroupVersionKind(group + "/" + version.get("name").requiredString(), kind))
        .map(type -> new ResourceEndpoint(type, plural, scope.equals("Namespaced")))
        .toList();
  }
}
