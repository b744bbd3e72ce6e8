package dev.fleetgate.policies.model.source;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Kubernetes object in a file. Fields that it lacks are empty. */
public record Manifest(Field root, ObjectType type, String namespace, String name) {
  /** The file's documents, with the items of each {@code List} in its place. */
  public static List<Manifest> readAll(SourceFile file, Problems problems) {
    List<Manifest> manifests = new ArrayList<>();
    Documents.read(file, problems).forEach(document -> collect(document, null, manifests::add));
    return manifests;
  }

  /** For a large file, and a caller that uses nothing of it if it has errors. */
  public static void forEach(SourceFile file, Problems problems, Consumer<Manifest> action) {
    Documents.forEach(file, problems, document -> collect(document, null, action));
  }

  private static void collect(
      Field document, @Nullable ObjectType ofItems, Consumer<Manifest> manifests) {
    ObjectType written = ObjectType.of(document.value());
    // The API server's own lists, such as a PodList, do not repeat the kind in their items.
    ObjectType type = written.kind().isEmpty() && ofItems != null ? ofItems : written;
    if (type.kind().endsWith("List") && document.has("items")) {
      ObjectType item = new ObjectType(type.apiVersion(), type.kind().replaceFirst("List$", ""));
      document.get("items").list().forEach(each -> collect(each.asRoot(), item, manifests));
    } else {
      manifests.accept(of(document, type));
    }
  }

  /** An object that is written inside another. */
  public static Manifest of(Field object) {
    return of(object, ObjectType.of(object.value()));
  }

  private static Manifest of(Field object, ObjectType type) {
    Field metadata = object.get("metadata");
    return type.kind().isEmpty()
        ? new Manifest(object, type, "", "")
        : new Manifest(
            object, type, metadata.get("namespace").string(), metadata.get("name").string());
  }

  /** False for any other YAML, such as a file of Helm values. */
  public boolean isObject() {
    return !type.kind().isEmpty() && !type.apiVersion().isEmpty();
  }

  /** The object as policies see one that a cluster holds. Reports labels that are not text. */
  public MapValue stored() {
    // kubectl refuses an unquoted true here, and a selector would pass over it.
    root.get("metadata").get("labels").members().values().forEach(Field::string);
    MapValue object = StoredObjects.normalize(root.value(), type);
    if (type.equals(ObjectType.SECRET)) {
      return StoredObjects.withStringDataEncoded(object);
    }
    return type.equals(ObjectType.NAMESPACE) ? StoredObjects.withNameLabel(object) : object;
  }

  /** The same object, whose mistakes go to other problems. */
  public Manifest reportingTo(Problems problems) {
    return new Manifest(root.reportingTo(problems), type, namespace, name);
  }

  public Location location() {
    return root.location();
  }

  @Override
  public String toString() {
    return type.kind() + " \"" + (namespace.isEmpty() ? name : namespace + "/" + name) + "\"";
  }
}
