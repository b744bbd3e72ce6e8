package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.language.rego.value.RegoHash;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One side of some equalities, with the clauses that bind its variables. */
public record JoinKeys(RuleBody body, List<RegoNode> sides) {
  /** Stands for every key. A true key with this hash only costs a needless comparison. */
  static final int ANY = 0;

  /** One for each solution, with {@link #ANY} if asked for; sorted and distinct. */
  int[] hashes(RegoFrame frame, boolean withAny) {
    IntStream.Builder found = IntStream.builder();
    if (withAny) {
      found.add(ANY);
    }
    body.solve(
        frame,
        solution -> {
          int hash = 1;
          for (RegoNode side : sides) {
            hash = 31 * hash + RegoHash.of(solution.read(side), solution.meter);
          }
          solution.meter.allocate(Integer.BYTES);
          found.add(hash);
          return false;
        });
    return distinct(found.build().toArray());
  }

  private static int[] distinct(int[] hashes) {
    Arrays.sort(hashes);
    int size = 0;
    for (int hash : hashes) {
      if (size == 0 || hashes[size - 1] != hash) {
        hashes[size++] = hash;
      }
    }
    return size == hashes.length ? hashes : Arrays.copyOf(hashes, size);
  }
}
