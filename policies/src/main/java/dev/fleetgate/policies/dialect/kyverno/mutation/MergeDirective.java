package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import org.jspecify.annotations.Nullable;

/** The value of {@code $patch}, in a map or as a list item of its own. */
enum MergeDirective {
  MERGE,
  REPLACE,
  DELETE;

  static final String KEY = "$patch";

  /** Null for a value that names no directive. */
  static @Nullable MergeDirective named(Value name) {
    return switch (name.text()) {
      case "merge" -> MERGE;
      case "replace" -> REPLACE;
      case "delete" -> DELETE;
      default -> null;
    };
  }

  static MergeDirective require(Value name) throws PatchException {
    MergeDirective directive = named(name);
    if (directive == null) {
      throw new PatchException(
          "unknown patch strategy '" + Excerpts.shorten(NodeKind.textOf(name)) + "'");
    }
    return directive;
  }
}
