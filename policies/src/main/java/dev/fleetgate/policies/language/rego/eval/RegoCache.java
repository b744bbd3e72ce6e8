package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.Exported;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps what evaluations computed from one member of the input. Safe on any thread. */
@Exported
public final class RegoCache {
  /** In place of a member's name, asks for the cache that goes with the external document. */
  public static final String EXTERNAL = "data";

  /** The last index of each scan of that document. */
  final Map<HashJoin, JoinIndex> indexes = new ConcurrentHashMap<>();

  /** The last value of each piece of code, by its digest. */
  final Map<String, Memoized.Kept> values = new ConcurrentHashMap<>();
}
