package dev.fleetgate.policies.language.rego.eval;

import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The hashes of the keys that a part of a document yields. It mirrors the document's tree and is
 * immutable, so the index of a changed document shares all that did not change.
 */
sealed interface JoinIndex {
  /** The very value that was indexed. */
  Value source();

  /** Those of all its leaves. */
  int[] hashes();

  /** What computing all its keys costs. */
  long work();

  /** The source with only the leaves that have one of these sorted hashes; null if none has. */
  @Nullable Value matching(int[] wanted, Steps steps);

  /** A part that is kept or left out whole. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and one exists for each object.
  record Leaf(Value source, int[] hashes, long work) implements JoinIndex {
    @Override
    public @Nullable Value matching(int[] wanted, Steps steps) {
      steps.take(1L + hashes.length);
      for (int hash : hashes) {
        if (Arrays.binarySearch(wanted, hash) >= 0) {
          return source;
        }
      }
      return null;
    }
  }

  /** An object, with an index for each member that a scan visits. */
  final class Branch implements JoinIndex {
    /** Up to so many children are asked one by one. */
    private static final int FEW = 4;

    private final MapValue source;
    private final String[] keys;
    private final JoinIndex[] children;
    private final int[] hashes;
    private final long work;

    /** A chained hash table over {@link #hashes}. A link is a position plus one. */
    private final int[] buckets;

    private final int[] next;
    private final int[] childOf;

    Branch(MapValue source, String[] keys, JoinIndex[] children, Steps steps) {
      this.source = source;
      this.keys = keys;
      this.children = children;
      this.work = Arrays.stream(children).mapToLong(JoinIndex::work).sum();
      int size = Arrays.stream(children).mapToInt(child -> child.hashes().length).sum();
      boolean tabled = children.length > FEW;
      steps.take(children.length + size / (tabled ? 8 : 64));
      hashes = children.length == 1 ? children[0].hashes() : new int[size];
      buckets = new int[tabled ? Integer.highestOneBit(size + 1) : 0];
      next = new int[tabled ? size : 0];
      childOf = new int[next.length];
      if (children.length > 1) {
        gather();
      }
    }

    private void gather() {
      int start = 0;
      for (int child = 0; child < children.length; child++) {
        int[] own = children[child].hashes();
        System.arraycopy(own, 0, hashes, start, own.length);
        if (next.length > 0) {
          Arrays.fill(childOf, start, start + own.length, child);
        }
        start += own.length;
      }
      for (int i = 0; i < next.length; i++) {
        int bucket = bucketOf(hashes[i]);
        next[i] = buckets[bucket];
        buckets[bucket] = i + 1;
      }
    }

    private int bucketOf(int hash) {
      return (hash ^ (hash >>> 16)) & (buckets.length - 1);
    }

    /** The index of this member, if it has one. */
    @Nullable JoinIndex child(String key) {
      if (children.length < source.size()) {
        return keys.length > 0 && keys[0].equals(key) ? children[0] : null;
      }
      int position = source.positionOf(key);
      return position < 0 ? null : children[position];
    }

    @Override
    public @Nullable Value matching(int[] wanted, Steps steps) {
      BitSet candidates = candidates(wanted, steps);
      MapValue.Builder kept = null;
      for (int i = candidates.nextSetBit(0); i >= 0; i = candidates.nextSetBit(i + 1)) {
        Value part = children[i].matching(wanted, steps);
        if (part != null) {
          kept = (kept == null ? MapValue.builder() : kept).put(keys[i], part);
        }
      }
      return kept == null ? null : kept.build();
    }

    private BitSet candidates(int[] wanted, Steps steps) {
      BitSet candidates = new BitSet();
      steps.take(2L + wanted.length);
      if (buckets.length == 0) {
        candidates.set(0, children.length);
        return candidates;
      }
      for (int hash : wanted) {
        for (int link = buckets[bucketOf(hash)]; link != 0; link = next[link - 1]) {
          steps.take(1);
          if (hashes[link - 1] == hash) {
            candidates.set(childOf[link - 1]);
          }
        }
      }
      return candidates;
    }

    @Override
    public Value source() {
      return source;
    }

    @Override
    public int[] hashes() {
      return hashes;
    }

    @Override
    public long work() {
      return work;
    }
  }
}
