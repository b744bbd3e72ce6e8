package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.dialect.kyverno.pattern.Anchor;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A strategic merge patch while its anchors are resolved. It is mutable because Kyverno carries
 * what one item of a list did to the patch over to the next. A compiled patch is only ever copied.
 */
sealed interface PatchNode {
  PatchNode copy(Steps steps);

  /** Of two members with one key, the first counts. */
  Value toValue(Steps steps);

  /**
   * Whether there is such an anchor at any depth. To Kyverno, a string such as {@code (a)} is an
   * anchor of every type.
   */
  boolean hasAnchor(Predicate<Anchor> wanted, Steps steps);

  static PatchNode of(Value value, Steps steps) {
    steps.take(5);
    if (value instanceof MapValue map) {
      List<Member> members = new ArrayList<>(map.size());
      for (int rank = 0; rank < map.size(); rank++) {
        int position = map.positionOfRank(rank);
        members.add(Member.of(map.keyAt(position), of(map.valueAt(position), steps), steps));
      }
      return new Mapping(members);
    }
    if (value instanceof ListValue list) {
      List<PatchNode> items = new ArrayList<>(list.size());
      list.items().forEach(item -> items.add(of(item, steps)));
      return new Sequence(items);
    }
    steps.take(value.text().length() / 10);
    Anchor anchor = Anchor.parse(value.text());
    return new Scalar(JsonEquality.canonical(value), anchor != null && anchor.isConditional());
  }

  /**
   * One key of a map.
   *
   * @param anchor null for a plain key, and for the anchors that mean nothing in a patch
   * @param condition the compiled value of a conditional anchor, unless that adds fields itself
   */
  record Member(
      String key, @Nullable Anchor anchor, PatchNode value, @Nullable PatchCondition condition) {
    static Member of(String key, PatchNode value, Steps steps) {
      steps.take(key.length() / 10);
      Anchor anchor = Anchor.parse(key);
      if (anchor != null && anchor.isConditional()) {
        boolean adds = value instanceof Mapping map && map.addsFields();
        return new Member(
            key, anchor, value, adds ? null : PatchCondition.of(value.toValue(steps), steps));
      }
      boolean adding = anchor != null && anchor.type() == Anchor.Type.ADD_IF_ABSENT;
      return new Member(key, adding ? anchor : null, value, null);
    }

    boolean is(Anchor.Type type) {
      return anchor != null && anchor.type() == type;
    }

    boolean isConditional() {
      return anchor != null && anchor.isConditional();
    }

    /** The object's field that it is about. */
    String field() {
      return anchor == null ? key : anchor.key();
    }

    Member withoutAnchor() {
      return new Member(field(), null, value, null);
    }
  }

  /** A map, in the order of its keys as written. */
  record Mapping(List<Member> members) implements PatchNode {
    boolean addsFields() {
      return members.stream().anyMatch(member -> member.is(Anchor.Type.ADD_IF_ABSENT));
    }

    @Override
    public Mapping copy(Steps steps) {
      steps.take(2 + 2L * members.size());
      List<Member> copies = new ArrayList<>(members.size());
      for (Member member : members) {
        copies.add(
            new Member(member.key, member.anchor, member.value.copy(steps), member.condition));
      }
      return new Mapping(copies);
    }

    @Override
    public MapValue toValue(Steps steps) {
      steps.take(2 + 5L * members.size());
      MapValue.Builder map = MapValue.builder();
      Set<String> keys = new HashSet<>();
      for (Member member : members) {
        if (keys.add(member.key)) {
          map.put(member.key, member.value.toValue(steps));
        }
      }
      return map.build();
    }

    @Override
    public boolean hasAnchor(Predicate<Anchor> wanted, Steps steps) {
      steps.take(1L + members.size());
      for (Member member : members) {
        if ((member.anchor != null && wanted.test(member.anchor))
            || member.value.hasAnchor(wanted, steps)) {
          return true;
        }
      }
      return false;
    }
  }

  /** A list. */
  record Sequence(List<PatchNode> items) implements PatchNode {
    @Override
    public Sequence copy(Steps steps) {
      steps.take(2L + items.size());
      List<PatchNode> copies = new ArrayList<>(items.size());
      items.forEach(item -> copies.add(item.copy(steps)));
      return new Sequence(copies);
    }

    @Override
    public Value toValue(Steps steps) {
      steps.take(2L + items.size());
      return ListValue.from(items, item -> item.toValue(steps));
    }

    @Override
    public boolean hasAnchor(Predicate<Anchor> wanted, Steps steps) {
      steps.take(1L + items.size());
      for (PatchNode item : items) {
        if (item.hasAnchor(wanted, steps)) {
          return true;
        }
      }
      return false;
    }
  }

  /** Any other value, null included. */
  record Scalar(Value value, boolean resemblesAnchor) implements PatchNode {
    @Override
    public Scalar copy(Steps steps) {
      return this;
    }

    @Override
    public Value toValue(Steps steps) {
      return value;
    }

    @Override
    public boolean hasAnchor(Predicate<Anchor> wanted, Steps steps) {
      return resemblesAnchor;
    }
  }
}
