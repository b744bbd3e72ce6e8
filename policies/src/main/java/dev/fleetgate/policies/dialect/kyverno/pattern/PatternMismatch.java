package dev.fleetgate.policies.dialect.kyverno.pattern;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Why a part of an object does not match.
 *
 * @param path null if the pattern could not be applied at all
 * @param conditional an unmet {@code (key)} is among the causes
 * @param global an unmet {@code <(key)} is among the causes
 */
record PatternMismatch(
    Kind kind,
    @Nullable PatternPath path,
    boolean conditional,
    boolean global,
    Supplier<String> message) {
  /** How a mismatch acts on the levels above it. */
  enum Kind {
    /** A value differs. */
    VALUE,
    /** A key under {@code X()} is present. */
    FORBIDDEN_KEY,
    /** One anchor's condition is unmet, which skips its whole map. */
    UNMET_ANCHOR,
    /** A map or a list was skipped, which skips its parent only if nothing beside it applies. */
    SKIPPED
  }

  static PatternMismatch at(@Nullable PatternPath path, Supplier<String> message) {
    return new PatternMismatch(Kind.VALUE, path, false, false, message);
  }

  static PatternMismatch unmet(Anchor.Type type, PatternPath path, Supplier<String> reason) {
    boolean global = type == Anchor.Type.GLOBAL;
    String prefix = global ? "global anchor mismatch: " : "conditional anchor mismatch: ";
    return new PatternMismatch(
        Kind.UNMET_ANCHOR, path, !global, global, () -> prefix + reason.get());
  }

  PatternMismatch causedBy(PatternMismatch cause) {
    return new PatternMismatch(
        kind, path, conditional || cause.conditional, global || cause.global, message);
  }

  boolean skips() {
    return kind == Kind.UNMET_ANCHOR || kind == Kind.SKIPPED;
  }

  /** Gathers the skipped members of one map, or items of one list. */
  static final class Skips {
    private static final int MAX_REASONS = 8;

    private final List<PatternMismatch> reasons = new ArrayList<>(2);
    private boolean conditional;
    private boolean global;

    static Skips add(@Nullable Skips earlier, PatternMismatch reason) {
      Skips skips = earlier == null ? new Skips() : earlier;
      if (skips.reasons.size() < MAX_REASONS) {
        skips.reasons.add(reason);
      }
      // Kyverno tells the two apart by searching the message, which holds the inner reasons too.
      skips.conditional |= reason.conditional;
      skips.global |= reason.global;
      return skips;
    }

    PatternMismatch at(PatternPath path) {
      return new PatternMismatch(
          Kind.SKIPPED,
          path,
          conditional,
          global,
          () ->
              reasons.stream()
                  .map(reason -> reason.message.get())
                  .collect(Collectors.joining("; ")));
    }
  }
}
