package dev.fleetgate.policies.language.rego.eval;

/**
 * When shared code is compiled to bytecode.
 *
 * @param minRuns before so many, a class costs more than it saves: the JVM has to compile it too
 * @param maxClassFileBytes of all the classes in use, which bounds metaspace and code cache
 */
record BytecodeLimits(int minRuns, long maxClassFileBytes) {
  /** It has room for some hundreds of constraints. */
  static final BytecodeLimits DEFAULT = new BytecodeLimits(8192, 2 << 20);

  /** It varies with the code's hash, so that no request has to compile much. */
  int runsBeforeCompiling(int hash) {
    return minRuns + (hash & Integer.MAX_VALUE) % (1 + minRuns / 4);
  }
}
