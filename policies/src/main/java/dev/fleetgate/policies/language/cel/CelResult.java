package dev.fleetgate.policies.language.cel;

import dev.fleetgate.policies.model.value.Value;

/** The result of evaluating an expression. */
public sealed interface CelResult {
  /** Why there is no value; empty if there is one. */
  default String message() {
    return this instanceof OutOfBudget ? OutOfBudget.MESSAGE : "";
  }

  /** The {@link #message} without the quotation of the expression that it came from. */
  default String causeIn(Expression expression) {
    return message().replace(Activation.errorPrefix(expression), "");
  }

  /** For a mutation the value is plain JSON. */
  record Ok(Value value) implements CelResult {}

  /** An error of the expression, or a limit that it exceeded, with the API server's message. */
  record Failed(String message) implements CelResult {}

  /** The expressions of the activation have together cost more than its budget. */
  record OutOfBudget() implements CelResult {
    public static final String MESSAGE =
        "validation failed due to running out of cost budget, no further validation rules will be"
            + " run";
  }
}
