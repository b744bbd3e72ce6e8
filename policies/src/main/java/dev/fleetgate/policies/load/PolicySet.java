package dev.fleetgate.policies.load;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The compiled content of a policy set's files.
 *
 * @param parts all but the definitions, in the order in which they run
 * @param objects the Kubernetes objects that belong to no dialect; some may be params
 * @param manifests those that gave a part or an error
 */
public record PolicySet(
    Map<PolicyPart.Id, Entry<PolicyPart.Definition>> definitions,
    List<Entry<PolicyPart>> parts,
    List<Entry<MapValue>> objects,
    List<CompiledManifest> manifests) {

  /**
   * What a manifest compiled to, with the label and location that messages use for it.
   *
   * @param digest of the manifest, whatever its file, layout and comments
   */
  public record Entry<T>(T content, String label, Location location, HashCode digest) {
    static <T> Entry<T> of(T content, Manifest manifest) {
      HashCode digest = Hashing.sha256().hashBytes(Json.bytes(manifest.root().value()));
      return new Entry<>(content, manifest.toString(), manifest.location(), digest);
    }
  }

  /**
   * {@code origin} is the set's file or folder. The result must not be run if there is an error.
   */
  public static PolicySet compile(Location origin, List<SourceFile> files, Problems problems) {
    return compile(origin, files, List.of(), problems);
  }

  /** With settings that no file holds. */
  public static PolicySet compile(
      Location origin, List<SourceFile> files, List<PolicyPart.Setting> given, Problems problems) {
    Problems own = new Problems();
    PolicySet set = holding(given, origin);
    Map<List<String>, Location> seen = new HashMap<>();
    for (SourceFile file : files) {
      Problems ofFile = new Problems();
      List<Manifest> manifests = Manifest.readAll(file, ofFile);
      if (manifests.isEmpty() && !ofFile.hasErrors()) {
        ofFile.warn(Location.of(file.name()), "not used: the file holds no object");
      }
      manifests.forEach(manifest -> set.add(manifest, file.blanked(), seen, ofFile));
      own.addAll(ofFile.all());
    }
    if (set.definitions.isEmpty()
        && set.parts.isEmpty()
        && !own.hasErrors()
        && !problems.hasErrors()) {
      own.error(origin, "no policy is found here, and an empty policy set would allow everything");
    }
    problems.addAll(own.all());
    return set.sorted();
  }

  /** From manifests that are read already, and settings that no file holds. */
  public static PolicySet of(
      Location origin,
      List<Manifest> manifests,
      List<PolicyPart.Setting> given,
      Problems problems) {
    PolicySet set = holding(given, origin);
    Map<List<String>, Location> seen = new HashMap<>();
    manifests.forEach(manifest -> set.add(manifest, false, seen, problems));
    return set.sorted();
  }

  private static PolicySet holding(List<PolicyPart.Setting> given, Location origin) {
    PolicySet set =
        new PolicySet(
            new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    given.forEach(setting -> set.parts.add(new Entry<>(setting, "", origin, HashCode.fromInt(0))));
    return set;
  }

  private PolicySet sorted() {
    parts.sort(Comparator.comparing(PolicySet::sortKey).thenComparing(Entry::label));
    return this;
  }

  /** Bindings are sorted by the name of their definition, and the rest by kind and name. */
  private static String sortKey(Entry<PolicyPart> entry) {
    return entry.content instanceof PolicyPart.Binding binding
        ? binding.definition().name()
        : entry.label;
  }

  private void add(
      Manifest read, boolean blanked, Map<List<String>, Location> seen, Problems problems) {
    Manifest manifest = read.reportingTo(problems);
    Dialect dialect =
        Dialects.ALL.stream().filter(each -> each.claims(manifest)).findFirst().orElse(null);
    if (dialect == null && !ForeignPolicies.isPlainObject(manifest)) {
      return;
    }
    ObjectType type = manifest.type();
    String namespace =
        dialect == null || dialect.isNamespaced(manifest) ? manifest.namespace() : "";
    Location first =
        seen.putIfAbsent(
            List.of(type.group(), type.kind(), namespace, manifest.name()), manifest.location());
    boolean repeated = first != null && !manifest.name().isEmpty();
    if (repeated) {
      manifest.root().error(manifest + " is also defined at " + first);
    }
    if (dialect == null) {
      MapValue object = manifest.stored();
      objects.add(
          Entry.of(
              blanked && type.equals(ObjectType.SECRET) ? SecretValues.withheld(object) : object,
              manifest));
      return;
    }
    Problems own = new Problems();
    List<PolicyPart> compiled = dialect.compile(manifest.reportingTo(own));
    problems.addAll(own.all());
    if (!compiled.isEmpty() || own.hasErrors()) {
      String name = namespace.isEmpty() ? manifest.name() : namespace + "/" + manifest.name();
      manifests.add(
          new CompiledManifest(type.kind(), name, manifest.location(), own.errors(), repeated));
    }
    for (PolicyPart part : compiled) {
      if (part instanceof PolicyPart.Definition definition) {
        definitions.put(definition.id(), Entry.of(definition, manifest));
      } else {
        parts.add(Entry.of(part, manifest));
      }
    }
  }
}
