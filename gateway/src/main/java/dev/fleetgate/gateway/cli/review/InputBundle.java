package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.ValueInterner;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The input of one run, before it meets a cluster. Immutable, so all clusters share it. */
public record InputBundle(List<Item> items) {
  /** Manifests repeat most of their keys and many values. */
  private static final long MAX_SHARED_BYTES = 4 << 20;

  /** One document of the input, or one item of a {@code List}. */
  public sealed interface Item {
    Location location();
  }

  /** An object to apply. */
  record ToApply(Location location, MapValue manifest) implements Item {}

  /** An AdmissionReview, which is judged as it is. */
  record Recorded(Location location, AdmissionRequest request) implements Item {}

  /** Throws if any of the input is invalid, so that nothing is judged on a part of it. */
  public static InputBundle read(List<SourceFile> files, Problems problems)
      throws CannotRunException {
    List<Item> items = new ArrayList<>();
    ValueInterner interner = new ValueInterner();
    for (SourceFile file : files) {
      Manifest.forEach(file, problems, manifest -> item(manifest, interner).ifPresent(items::add));
    }
    if (problems.hasErrors() || items.isEmpty()) {
      throw new CannotRunException(
          problems, problems.hasErrors() ? "the input has errors" : "the input holds no object");
    }
    return new InputBundle(List.copyOf(items));
  }

  /** Its Secrets as they are written, for the providers that log in to a registry. */
  Map<FactKey.Named, MapValue> secrets(String defaultNamespace) {
    Map<FactKey.Named, MapValue> secrets = new HashMap<>();
    for (Item item : items) {
      if (item instanceof ToApply object
          && ObjectType.of(object.manifest).equals(ObjectType.SECRET)) {
        ObjectId id = ObjectId.of(object.manifest);
        String namespace = id.namespace().isEmpty() ? defaultNamespace : id.namespace();
        secrets.put(new FactKey.Named(ObjectType.SECRET, namespace, id.name()), object.manifest);
      }
    }
    return secrets;
  }

  private static Optional<Item> item(Manifest manifest, ValueInterner interner) {
    if (!manifest.isObject()) {
      manifest.root().error("not a Kubernetes object: it lacks apiVersion or kind");
      return Optional.empty();
    }
    if (!manifest.type().kind().equals(AdmissionReview.KIND)) {
      Value compact = interner.intern(manifest.stored(), MAX_SHARED_BYTES).value();
      return Optional.of(new ToApply(manifest.location(), (MapValue) compact));
    }
    try {
      AdmissionRequest request = AdmissionReview.of(manifest.root().value()).request();
      return Optional.of(new Recorded(manifest.location(), request));
    } catch (InvalidReviewException error) {
      manifest.root().error(String.valueOf(error.getMessage()));
      return Optional.empty();
    }
  }
}
