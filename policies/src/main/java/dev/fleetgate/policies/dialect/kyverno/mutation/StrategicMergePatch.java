package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Mapping;
import dev.fleetgate.policies.dialect.kyverno.pattern.Anchor;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A {@code patchStrategicMerge}: its anchors are resolved, and the rest is merged. */
public final class StrategicMergePatch implements KyvernoPatch {
  private final Mapping anchored;

  /** What is merged into every object, if the patch has no anchors. */
  private final @Nullable MapValue plain;

  private StrategicMergePatch(Mapping anchored, @Nullable MapValue plain) {
    this.anchored = anchored;
    this.plain = plain;
  }

  public static StrategicMergePatch compile(Value patch, Steps steps) throws PatchException {
    PatchResults.checkSize(patch, steps);
    if (!(PatchNode.of(patch, steps) instanceof Mapping root)) {
      throw NodeKind.MAPPING.mismatch(NodeKind.of(patch));
    }
    if (root.hasAnchor(anchor -> true, steps)) {
      return new StrategicMergePatch(root, null);
    }
    new AnchorRemover(steps).stripRoot(root);
    return new StrategicMergePatch(root, root.toValue(steps));
  }

  /** The fields that a patch writes with a string, or under a key, that passes the test. */
  public static FieldMask fieldsWith(Value patch, Predicate<String> test) {
    FieldMask fields = FieldMask.NONE;
    if (patch instanceof MapValue map) {
      for (int i = 0; i < map.size(); i++) {
        if (test.test(map.keyAt(i))) {
          return FieldMask.ALL;
        }
        // Even a condition is written if it is a map, as a variable that stands alone can be.
        FieldMask member = fieldsWith(map.valueAt(i), test);
        fields = fields.union(member.under(List.of(Anchor.keyOf(map.keyAt(i)))));
      }
    }
    for (Value item : patch.items()) {
      fields = fields.union(fieldsWith(item, test).under(List.of(FieldMask.EACH)));
    }
    return patch instanceof StringValue text && test.test(text.value()) ? FieldMask.ALL : fields;
  }

  @Override
  public MapValue applyTo(MapValue object, Steps steps) throws PatchException {
    MapValue patch = plain != null ? plain : resolve(object, steps);
    Value merged = new KustomizeMerge(steps).merge(object, patch, MergeSchema.NONE);
    if (merged == null) {
      throw new PatchException("filter cannot create or delete objects");
    }
    return PatchResults.checked(object, merged, steps);
  }

  private MapValue resolve(MapValue object, Steps steps) throws PatchException {
    Mapping patch = anchored.copy(steps);
    try {
      if (new AnchorResolver(steps).resolve(patch, object) != AnchorResolver.Fit.HOLDS) {
        return MapValue.EMPTY;
      }
      new AnchorRemover(steps).stripRoot(patch);
    } catch (PatchException error) {
      throw error.within("failed to preProcess rule");
    }
    return patch.toValue(steps);
  }
}
