package dev.fleetgate.policies.model.source;

/**
 * A feature of another tool that Fleetgate does not run.
 *
 * @param object the manifest that uses it, as {@link Manifest#toString} names it
 * @param rule empty if it concerns the whole object
 * @param feature a key or a kind, such as {@code generate}
 */
public record Refusal(String object, String rule, String feature, String reason) {
  @Override
  public String toString() {
    String subject = rule.isEmpty() ? object : "rule \"" + rule + "\" of " + object;
    return subject + " cannot run: " + reason;
  }
}
