package dev.fleetgate.gateway.decisions.store;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.List;

/**
 * A value that is stored once for all the records of a file.
 *
 * @param chunks none unless the value is a long list, which is stored as the list of their digests
 */
record LargeFact(String digest, Value value, List<ListChunks.Chunk> chunks) {
  static final String CHUNKS = "chunks";

  private static final int VERSION_WITH_CHUNKS = 2;

  /** Its line in the file of facts. */
  MapValue encode() {
    MapValue.Builder line =
        MapValue.builder()
            .put("version", chunks.isEmpty() ? DecisionRecord.VERSION : VERSION_WITH_CHUNKS)
            .put("digest", digest);
    return chunks.isEmpty()
        ? line.put("value", value).build()
        : line.put(CHUNKS, ListValue.from(chunks, chunk -> new StringValue(chunk.digest())))
            .build();
  }
}
