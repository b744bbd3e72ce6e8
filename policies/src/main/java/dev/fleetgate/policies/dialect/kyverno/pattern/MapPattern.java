package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A map in a pattern. The order in which its keys are tried decides the outcome and the path. */
final class MapPattern implements PatternNode {
  /** Tried first, by name: all anchors but the global one. */
  private final PatternMember[] anchored;

  /** Those with an anchor at any depth, by name backwards, and then the others, by name. */
  private final PatternMember[] rest;

  private final boolean hasAnchors;

  MapPattern(List<PatternMember> members) {
    List<PatternMember> sorted = new ArrayList<>(members);
    sorted.sort(Comparator.comparing(PatternMember::written, Texts::compare));
    List<PatternMember> first = new ArrayList<>();
    List<PatternMember> nested = new ArrayList<>();
    List<PatternMember> plain = new ArrayList<>();
    for (PatternMember member : sorted) {
      if (member.anchor() != null && member.anchor() != Anchor.Type.GLOBAL) {
        first.add(member);
      } else {
        (member.hasAnchors() ? nested : plain).add(member);
      }
    }
    this.hasAnchors = plain.size() < sorted.size();
    Collections.reverse(nested);
    nested.addAll(plain);
    this.anchored = first.toArray(PatternMember[]::new);
    this.rest = nested.toArray(PatternMember[]::new);
  }

  @Override
  public boolean hasAnchors() {
    return hasAnchors;
  }

  @Override
  public @Nullable PatternMismatch match(Value value, PatternPath path, PatternRun run) {
    if (!(value instanceof MapValue map)) {
      return PatternMismatch.at(
          path,
          () ->
              "pattern and resource have different structures. Path: "
                  + path
                  + ". Expected map[string]interface {}, found "
                  + GoFormat.typeOf(value));
    }
    PatternMismatch mismatch = anchored.length == 0 ? null : matchAnchors(map, path, run);
    for (int i = 0; i < rest.length && mismatch == null; i++) {
      mismatch = rest[i].match(map, path, run);
    }
    return mismatch;
  }

  /** An unmet condition hides the failures of the anchors that sort after it, but not before. */
  private @Nullable PatternMismatch matchAnchors(MapValue map, PatternPath path, PatternRun run) {
    run.steps.take(anchored.length);
    for (PatternMember member : anchored) {
      if (member.anchor() == Anchor.Type.CONDITION || member.anchor() == Anchor.Type.EXISTENCE) {
        run.noteAnchor(member.written(), map.get(member.key()) != null);
      }
    }
    PatternMismatch.Skips skips = null;
    boolean applied = false;
    boolean unmet = false;
    for (PatternMember member : anchored) {
      PatternMismatch mismatch = member.match(map, path, run);
      if (mismatch == null) {
        applied = true;
      } else if (mismatch.skips()) {
        skips = PatternMismatch.Skips.add(skips, mismatch);
        unmet |= mismatch.kind() == PatternMismatch.Kind.UNMET_ANCHOR;
      } else if (!unmet) {
        return mismatch;
      }
    }
    return skips != null && (unmet || !applied) ? skips.at(path) : null;
  }
}
