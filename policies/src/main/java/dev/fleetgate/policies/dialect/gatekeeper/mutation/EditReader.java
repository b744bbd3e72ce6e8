package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.dialect.gatekeeper.mutation.FieldPath.Item;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.FieldPath.Member;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a mutator, with the rules that each kind has for its location and parameters. */
final class EditReader {
  private static final String GROUP = "mutations.gatekeeper.sh/";
  private static final int MAX_NAME_LENGTH = 63;
  private static final Member METADATA = new Member("metadata");
  private static final Set<Member> METADATA_MAPS =
      Set.of(new Member("labels"), new Member("annotations"));

  private final Manifest manifest;
  private final Field root;
  private final Field spec;
  private final Field location;
  private final Field parameters;

  /** Null if the location is unusable, which leaves only the checks that do not need it. */
  private final @Nullable FieldPath path;

  private EditReader(Manifest manifest, Field root) {
    this.manifest = manifest;
    this.root = root;
    spec = root.get("spec");
    location = spec.get("location");
    parameters = spec.get("parameters").required();
    FieldPath written = FieldPath.read(location);
    boolean empty = written != null && written.size() == 0;
    if (empty) {
      location.error("is required");
    }
    path = empty ? null : written;
  }

  static @Nullable Edit read(Manifest manifest) {
    return manifest.root().readOrNull(root -> new EditReader(manifest, root).byKind());
  }

  private @Nullable Edit byKind() {
    checkHeader();
    return switch (manifest.type().kind()) {
      case "Assign" -> assign();
      case "AssignMetadata" -> assignMetadata();
      case "ModifySet" -> modifySet();
      case "AssignImage" -> assignImage();
      default -> throw new IllegalArgumentException(manifest + " is not a mutator");
    };
  }

  private void checkHeader() {
    List<String> served =
        manifest.type().kind().equals("AssignImage")
            ? List.of(GROUP + "v1alpha1")
            : List.of(GROUP + "v1", GROUP + "v1beta1", GROUP + "v1alpha1");
    if (!served.contains(manifest.type().apiVersion())) {
      root.get("apiVersion").error("must be " + String.join(" or ", served));
    }
    if (manifest.name().length() > MAX_NAME_LENGTH) {
      root.get("metadata")
          .get("name")
          .error("must be at most " + MAX_NAME_LENGTH + " characters long");
    }
  }

  private @Nullable Edit assign() {
    Field assign = parameters.keys("assign", "pathTests").get("assign");
    EditAction change = Assignment.read(assign);
    refuseChangeOfKey();
    if (path != null && path.last() instanceof Item item) {
      checkItem(item, assign);
    }
    checkDepth(assign.get("value"));
    return outsideMetadata(change);
  }

  private void checkItem(Item item, Field assign) {
    Field value = assign.get("value");
    if (item.value() == null) {
      location.error("cannot end in a glob; name one item, or a field of the items");
    } else if (assign.get("fromMetadata").present()) {
      assign.get("fromMetadata").error("cannot be assigned to an item of a list");
    } else if (assign.get("externalData").present()) {
      assign.get("externalData").error("cannot be assigned to an item of a list");
    } else if (value.present() && !(value.value() instanceof MapValue && item.is(value.value()))) {
      value.error("must be a mapping that has the location's key " + item);
    }
  }

  private @Nullable Edit assignMetadata() {
    spec.keys("match", "location", "parameters");
    Field assign = parameters.keys("assign").get("assign");
    EditAction change = Assignment.read(assign);
    assign.get("value").string();
    if (change instanceof ExternalAssignment external
        && external.dataSource() != ExternalAssignment.DataSource.USERNAME) {
      assign.get("externalData").get("dataSource").error("must be Username in an AssignMetadata");
    }
    if (path == null) {
      return null;
    }
    if (path.size() != 3
        || !path.get(0).equals(METADATA)
        || !(path.get(1) instanceof Member map && METADATA_MAPS.contains(map))
        || path.last() instanceof Item) {
      location.error(
          "must be metadata.labels.KEY or metadata.annotations.KEY; quote a key that has dots");
    }
    return edit(ApplyTo.EVERY_TYPE, PathTests.absent(path), change);
  }

  private @Nullable Edit modifySet() {
    parameters.keys("operation", "values", "pathTests");
    refuseFinalItem();
    checkDepth(parameters.get("values").get("fromList"));
    return outsideMetadata(SetChange.read(parameters));
  }

  private @Nullable Edit assignImage() {
    parameters.keys("assignDomain", "assignPath", "assignTag", "pathTests");
    refuseFinalItem();
    refuseChangeOfKey();
    return outsideMetadata(ImageChange.read(parameters));
  }

  private void refuseFinalItem() {
    if (path != null && path.last() instanceof Item) {
      location.error("must end in a field, not in an item of a list");
    }
  }

  private void refuseChangeOfKey() {
    if (path != null
        && path.size() > 1
        && path.get(path.size() - 2) instanceof Item item
        && path.last().equals(new Member(item.key()))) {
      location.error("cannot change the key by which it picks items");
    }
  }

  private void checkDepth(Field value) {
    if (path != null && path.size() + ValueMeasurements.depth(value.value()) > Json.MAX_DEPTH) {
      location.error("would nest an object deeper than " + Json.MAX_DEPTH + " levels");
    }
  }

  /** The part that all kinds but AssignMetadata share. */
  private @Nullable Edit outsideMetadata(EditAction change) {
    spec.keys("applyTo", "match", "location", "parameters");
    if (path != null && path.get(0).equals(METADATA)) {
      location.error("only an AssignMetadata can change metadata");
    }
    return edit(
        ApplyTo.read(spec.get("applyTo")),
        PathTests.read(parameters.get("pathTests"), path),
        change);
  }

  private @Nullable Edit edit(ApplyTo applyTo, PathTests tests, EditAction change) {
    return path == null ? null : new Edit(manifest.toString(), applyTo, path, tests, change);
  }
}
