package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pattern for the labels or the annotations of a {@code metadata}. Only here can a key be a
 * glob, and here Kyverno ignores each member whose value is not a string.
 */
final class LabelsPattern implements PatternNode {
  private record GlobMember(Wildcard glob, PatternMember member) {}

  private final List<PatternMember> exact = new ArrayList<>();
  private final List<GlobMember> globs = new ArrayList<>();
  private final MapPattern withoutGlobs;
  private final boolean hasAnchors;

  LabelsPattern(List<PatternMember> members) {
    for (PatternMember member : members) {
      if (!(member.source() instanceof StringValue)) {
        continue;
      }
      if (Wildcard.isIn(member.key())) {
        globs.add(new GlobMember(Wildcard.of(member.key()), member));
      } else {
        exact.add(member);
      }
    }
    this.withoutGlobs = new MapPattern(exact);
    this.hasAnchors = members.stream().anyMatch(PatternMember::hasAnchors);
  }

  @Override
  public boolean hasAnchors() {
    return hasAnchors;
  }

  @Override
  public @Nullable PatternMismatch match(Value value, PatternPath path, PatternRun run) {
    if (globs.isEmpty() || !(value instanceof MapValue labels)) {
      return withoutGlobs.match(value, path, run);
    }
    run.steps.take(10L * (exact.size() + globs.size()));
    List<PatternMember> members = new ArrayList<>(exact);
    for (GlobMember glob : globs) {
      members.add(expand(glob, labels, run.steps));
    }
    return new MapPattern(members).match(labels, path, run);
  }

  /**
   * Of several keys that match, Kyverno tests one at random. This takes the one that is worst for
   * the object: one that meets a condition, or else one that breaks a requirement.
   */
  private static PatternMember expand(GlobMember entry, MapValue labels, Steps steps) {
    PatternMember member = entry.member();
    boolean condition =
        member.anchor() == Anchor.Type.CONDITION || member.anchor() == Anchor.Type.GLOBAL;
    String first = null;
    for (int rank = 0; rank < labels.size(); rank++) {
      int position = labels.positionOfRank(rank);
      String key = labels.keyAt(position);
      if (entry.glob().matches(key, steps::take)
          && labels.valueAt(position) instanceof StringValue text) {
        if (((PatternNode.Leaf) member.node()).matches(text, steps) == condition) {
          return member.withKey(key);
        }
        first = first == null ? key : first;
      }
    }
    return first == null ? member : member.withKey(first);
  }
}
