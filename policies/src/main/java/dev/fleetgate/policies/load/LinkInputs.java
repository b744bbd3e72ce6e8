package dev.fleetgate.policies.load;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a policy was made from. It is filled while its set is linked, and then only read. */
final class LinkInputs {
  /** The part itself, and its definition. */
  final List<PolicySet.Entry<?>> entries = new ArrayList<>(2);

  /** The types of the other parts that it looked up. */
  final Set<Class<?>> types = new HashSet<>(2);

  boolean readsObjects;

  /** Whether it took a value that its set's parts derive together. */
  boolean readsShared;
}
