package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import org.jspecify.annotations.Nullable;

/** What an edit does at the end of its location. */
sealed interface EditAction permits FieldEdit, ExternalAssignment {
  /** What it takes the value to be, such as "a string". Null if it may be anything. */
  @Nullable String shape();
}
