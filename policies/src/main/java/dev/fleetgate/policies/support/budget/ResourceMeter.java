package dev.fleetgate.policies.support.budget;

/**
 * Where code that the languages share pays for its memory as well as its time. Call each method
 * before the work that it pays for. It throws to end the evaluation.
 */
public interface ResourceMeter extends StepMeter {
  /** Pays for reading so many characters once. */
  void scan(long characters);

  /** Pays for memory, and for the time to fill it. */
  void allocate(long bytes);

  /** Pays for a new array, or the like, of so many values that exist already. */
  void allocateItems(long count);

  /** Pays for a new string. */
  void allocateText(long characters);

  /** For code that recurses over a value, and counts its own depth: pays for one more level. */
  void descend(int depth);
}
