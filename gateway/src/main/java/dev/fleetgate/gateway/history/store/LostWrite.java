package dev.fleetgate.gateway.history.store;

/** What a write that never reached the database held. */
public enum LostWrite {
  AUDIT("the results of audits"),
  HITS("hits"),
  CHANGES("changes of policies, exemptions or clusters");

  private final String text;

  LostWrite(String text) {
    this.text = text;
  }

  /** The cluster is empty for all. */
  Span gapOf(String cluster) {
    return new Span(SpanType.WRITES_LOST, cluster, "", "", text);
  }
}
