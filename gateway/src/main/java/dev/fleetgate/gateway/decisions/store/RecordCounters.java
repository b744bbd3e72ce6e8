package dev.fleetgate.gateway.decisions.store;

/** Counts what became of the records. Safe on any thread. */
@FunctionalInterface
public interface RecordCounters {
  enum WriteOutcome {
    WRITTEN,
    QUEUE_FULL,
    DISK_ERROR,
    /** Such a record is also counted under the outcome of its write to disk. */
    STDOUT_FULL,
    INTERNAL_ERROR;

    /** Whether the record is missing from the files. */
    public boolean isLoss() {
      return this != WRITTEN && this != STDOUT_FULL;
    }
  }

  void add(WriteOutcome outcome, int records);
}
