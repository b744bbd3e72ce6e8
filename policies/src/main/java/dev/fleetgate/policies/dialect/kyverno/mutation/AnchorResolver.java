package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Mapping;
import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Member;
import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Scalar;
import dev.fleetgate.policies.dialect.kyverno.mutation.PatchNode.Sequence;
import dev.fleetgate.policies.dialect.kyverno.pattern.Anchor;
import dev.fleetgate.policies.model.patch.JsonSize;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tests a patch's anchors against an object. It settles each {@code +(key)}, and gives a list one
 * plain item, with the name to merge by, for each of the object's items that an anchored item fits.
 */
final class AnchorResolver {
  /** Whether the conditions hold; if not, which kind of anchor failed. */
  enum Fit {
    HOLDS,
    /** Skips the item of a list, and elsewhere the whole patch. */
    CONDITION_FAILED,
    /** Skips the whole patch, unless another item of the list fits. */
    GLOBAL_FAILED
  }

  private static final String NAME = "name";

  private final Steps steps;
  private long addedBytes;

  AnchorResolver(Steps steps) {
    this.steps = steps;
  }

  /** Edits the patch. {@code value} is null where the object has nothing. */
  Fit resolve(PatchNode patch, @Nullable Value value) throws PatchException {
    steps.take(1);
    if (patch instanceof Mapping map) {
      return resolveMap(map, value);
    }
    if (patch instanceof Sequence list
        && !list.items().isEmpty()
        && list.items().get(0) instanceof Mapping) {
      NodeKind.SEQUENCE.require(value);
      return resolveList(list, value);
    }
    return Fit.HOLDS;
  }

  private Fit resolveMap(Mapping patch, @Nullable Value value) throws PatchException {
    settleAdditions(patch, value);
    if (!holds(patch, Anchor.Type.GLOBAL, value)) {
      return Fit.GLOBAL_FAILED;
    }
    if (!holds(patch, Anchor.Type.CONDITION, value)) {
      return Fit.CONDITION_FAILED;
    }
    for (Member member : patch.members()) {
      if (member.anchor() == null) {
        Fit fit = resolve(member.value(), fieldOf(value, member));
        if (fit != Fit.HOLDS) {
          return fit;
        }
      }
    }
    return Fit.HOLDS;
  }

  private void settleAdditions(Mapping patch, @Nullable Value value) {
    steps.take(2L * patch.members().size());
    patch
        .members()
        .removeIf(member -> member.is(Anchor.Type.ADD_IF_ABSENT) && fieldOf(value, member) != null);
    patch
        .members()
        .replaceAll(
            member -> member.is(Anchor.Type.ADD_IF_ABSENT) ? member.withoutAnchor() : member);
  }

  private boolean holds(Mapping patch, Anchor.Type type, @Nullable Value value) {
    for (Member member : patch.members()) {
      if (member.is(type) && !holds(member, fieldOf(value, member))) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(Member anchored, @Nullable Value field) {
    if (field == null) {
      return false;
    }
    // As in (emptyDir): {+(sizeLimit): 1Gi}, which asks only that the field exists.
    if (anchored.value() instanceof Mapping map && map.addsFields()) {
      settleAdditions(map, field);
      return true;
    }
    PatchCondition condition = anchored.condition();
    if (condition == null) {
      condition = PatchCondition.of(anchored.value().toValue(steps), steps);
    }
    return condition.holdsFor(field, steps);
  }

  private Fit resolveList(Sequence patch, @Nullable Value list) throws PatchException {
    for (PatchNode item : List.copyOf(patch.items())) {
      if (!item.hasAnchor(anchor -> true, steps)) {
        continue;
      }
      PatchNode working = item.copy(steps);
      boolean failed =
          list == null
              ? resolve(working, null) == Fit.GLOBAL_FAILED
              : !resolveItem(patch, working, list.items());
      if (failed) {
        return Fit.GLOBAL_FAILED;
      }
    }
    return Fit.HOLDS;
  }

  /** False if a global anchor fails. An item with one only tests, and changes nothing. */
  private boolean resolveItem(Sequence patch, PatchNode item, List<Value> candidates)
      throws PatchException {
    boolean global = item.hasAnchor(anchor -> anchor.type() == Anchor.Type.GLOBAL, steps);
    boolean held = false;
    boolean failed = false;
    for (Value candidate : candidates) {
      Fit fit = resolve(item, candidate);
      held |= fit == Fit.HOLDS;
      failed |= fit == Fit.GLOBAL_FAILED;
      if (fit == Fit.HOLDS && !global && !NodeKind.isBlank(candidate.at(NAME))) {
        addNamed(patch, item.copy(steps), candidate.at(NAME));
      }
    }
    return held || !failed;
  }

  private void addNamed(Sequence patch, PatchNode item, Value name) throws PatchException {
    if (new AnchorRemover(steps).strip(item, true)) {
      return;
    }
    if (!(item instanceof Mapping map)) {
      throw NodeKind.MAPPING.mismatch(item instanceof Scalar ? NodeKind.SCALAR : NodeKind.SEQUENCE);
    }
    map.members().removeIf(member -> member.key().equals(NAME));
    map.members().add(Member.of(NAME, PatchNode.of(name, steps), steps));
    // Items of a nested list pile up from one outer item to the next, so growth can be quadratic.
    addedBytes += JsonSize.of(map.toValue(steps), JsonSize.LIMIT, steps);
    if (addedBytes > JsonSize.LIMIT) {
      throw PatchResults.tooLarge();
    }
    patch.items().add(map);
  }

  private static @Nullable Value fieldOf(@Nullable Value value, Member member) {
    return value instanceof MapValue map ? map.get(member.field()) : null;
  }
}
