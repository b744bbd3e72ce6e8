package dev.fleetgate.gateway.image.sigstore.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transparency log is said to have recorded.
 *
 * @param integratedTime in seconds; only the promise vouches for it
 * @param promise the signed entry timestamp; empty if there is none
 */
@SuppressWarnings("ArrayRecordComponent")
record LogEntry(
    byte[] logId,
    long index,
    long integratedTime,
    byte[] body,
    byte[] promise,
    @Nullable Proof proof) {

  /** The path from the entry to the root of a tree, and the log's signed note of that tree. */
  record Proof(
      long index, long treeSize, byte[] rootHash, List<byte[]> hashes, String checkpoint) {}
}
