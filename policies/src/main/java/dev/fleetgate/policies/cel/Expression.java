package dev.fleetgate.policies.cel;

import dev.fleetgate.policies.cel.eval.Program;

/** A compiled expression. Immutable, and safe on any thread. */
public final class Expression {
  private final String source;
  private final Usage usage;
  private final Program program;

  Expression(String source, Usage usage, Program program) {
    this.source = source;
    this.usage = usage;
    this.program = program;
  }

  public String source() {
    return source;
  }

  Usage usage() {
    return usage;
  }

  Program program() {
    return program;
  }
}
