package dev.fleetgate.policies.language.rego.specialize;

/** The program stays as it is. */
final class Unspecializable extends RuntimeException {
  Unspecializable() {
    super(null, null, false, false);
  }
}
