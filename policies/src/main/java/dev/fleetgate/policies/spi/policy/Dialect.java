package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * A policy language, as the loader sees it. {@link java.util.ServiceLoader} makes one instance of
 * each at every start, so the constructor must be cheap. Safe on any thread.
 */
public interface Dialect {
  /** Of two that claim a manifest, the lower gets it. The class name breaks a tie. */
  default int order() {
    return Integer.MAX_VALUE;
  }

  /** What users call it, such as "Gatekeeper". */
  default String title() {
    return getClass().getSimpleName().replaceFirst("Dialect$", "");
  }

  /**
   * The name under which users count one of its policies. Several share a name if they were written
   * as one, and one that nobody wrote as a policy has none.
   */
  default Optional<String> countedAs(Policy policy) {
    return Optional.of(policy.name());
  }

  /** It is also asked about documents that are no Kubernetes object. */
  boolean claims(Manifest manifest);

  /**
   * False if a namespace on a manifest that it claims is only one that a tool has stamped there.
   */
  default boolean isNamespaced(Manifest manifest) {
    return false;
  }

  /**
   * Reports each mistake on the manifest's fields. If there is an error, the result is not used.
   */
  List<PolicyPart> compile(Manifest manifest);

  /**
   * The keys that it adds to an item of the configuration's {@code policySets}, with their readers.
   */
  default Map<String, Function<Field, SetOption>> setOptions() {
    return Map.of();
  }

  /**
   * What a test needs to run as this dialect's own test tool would run it.
   *
   * @param written the types of the test's policy documents, of any dialect
   * @param inventory the types of the objects that stand for its cluster
   */
  default TestSetup testSetup(List<ObjectType> written, List<ObjectType> inventory) {
    return TestSetup.NONE;
  }

  /** What a key of {@link #setOptions} says. Equal options must link a set alike. */
  interface SetOption {}
}
