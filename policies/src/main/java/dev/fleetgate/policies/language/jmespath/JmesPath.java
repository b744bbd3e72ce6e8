package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Set;

/** A compiled expression. Immutable, and safe on any thread. */
public final class JmesPath {
  /** In characters. */
  public static final int MAX_LENGTH = 1 << 16;

  private final JmesPathNode root;
  private final JmesPathReads reads;

  private JmesPath(JmesPathNode root) {
    this.root = root;
    this.reads = JmesPathReads.of(root);
  }

  /** Throws {@link JmesPathException}. As in Kyverno, a wrong call fails only when it is made. */
  public static JmesPath compile(String source) {
    if (source.length() > MAX_LENGTH) {
      throw JmesPathException.limit("the expression is longer than " + MAX_LENGTH + " characters");
    }
    return new JmesPath(JmesPathParser.parse(source));
  }

  /** Throws {@link JmesPathException}, also for a missing key that nothing forgives. */
  public Value search(Value data, JmesPathContext context) {
    long memoryLeft = context.memoryLeft();
    Value result = root.evaluate(data, context);
    if (result instanceof JmesPathNode.MissingKey missing) {
      throw new JmesPathException(
          JmesPathException.Reason.MISSING_KEY,
          "Unknown key " + Excerpts.excerpt(missing.key()) + " in path");
    }
    if (!(result instanceof ListValue || result instanceof MapValue)) {
      context.release(memoryLeft, result.text().length());
    }
    return result;
  }

  /** The paths from the root of the data, at or below which all lies that it can read. */
  public Set<List<String>> paths() {
    return reads.paths();
  }

  public boolean readsClock() {
    return reads.clock();
  }

  /** Why it cannot be run here, for each function that Kyverno has and that is left out. */
  public List<String> refusals() {
    return reads.refusals();
  }
}
