package dev.fleetgate.policies.dialect.kyverno.variable;

import dev.fleetgate.policies.model.value.Value;

/** A named value in a rule's {@code context}, which is loaded when an expression names it. */
public interface ContextEntry {
  String name();

  /** Throws {@link VariableException}. The scope holds only the entries before this one. */
  Value load(RuleVariables variables);

  /** What its own templates and queries read. */
  VariableReads reads();

  /** True if it is a fact, which text from an object may not ask for. */
  boolean readsCluster();
}
