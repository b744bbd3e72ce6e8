package dev.fleetgate.gateway.decisions.store;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a long list of objects into chunks, so that a change to one object costs the writing of one
 * chunk. The objects' names decide where a chunk ends, so an insertion moves no other boundary.
 */
final class ListChunks {
  private static final int USUAL_ITEMS = 128;
  private static final int MAX_ITEMS = 4 * USUAL_ITEMS;
  private static final int MAX_ITEMS_REMEMBERED = 500_000;

  record Chunk(String digest, ListValue items, int bytes) {}

  /** By the identity of the first item. A chunk holds its key, so the values must be soft. */
  private final Cache<Value, Chunk> known =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .weakKeys()
          .softValues()
          .maximumWeight(MAX_ITEMS_REMEMBERED)
          .weigher((Value first, Chunk chunk) -> chunk.items.size())
          .build();

  static boolean isLong(Value value) {
    return value instanceof ListValue list && list.size() > MAX_ITEMS;
  }

  /** Null if together they have more than so many bytes. */
  @Nullable List<Chunk> of(List<Value> items, long maxBytes) {
    List<Chunk> chunks = new ArrayList<>();
    long left = maxBytes;
    for (int start = 0; start < items.size(); ) {
      Chunk chunk = known.getIfPresent(items.get(start));
      if (chunk == null || !isAt(items, start, chunk.items)) {
        chunk = cut(items, start, left);
      }
      if (chunk == null || chunk.bytes > left) {
        return null;
      }
      known.put(items.get(start), chunk);
      chunks.add(chunk);
      left -= chunk.bytes;
      start += chunk.items.size();
    }
    return chunks;
  }

  @SuppressWarnings("ReferenceEquality") // A cache keeps an object until the cluster changes it.
  private static boolean isAt(List<Value> items, int start, ListValue chunk) {
    int end = start + chunk.size();
    for (int i = start; i < end; i++) {
      if (i == items.size() || items.get(i) != chunk.get(i - start)) {
        return false;
      }
    }
    return end == items.size() || endsChunk(items.get(end - 1), chunk.size());
  }

  private static @Nullable Chunk cut(List<Value> items, int start, long maxBytes) {
    int end = start;
    long bytes = 0;
    do {
      // Objects share their parts in memory, and as one document may be larger than the heap.
      bytes += Json.bytes(items.get(end++)).length;
      if (bytes > maxBytes) {
        return null;
      }
    } while (end < items.size() && !endsChunk(items.get(end - 1), end - start));
    ListValue chunk = ListValue.copyOf(items.subList(start, end));
    byte[] json = Json.bytes(chunk);
    return new Chunk(Hashing.sha256().hashBytes(json).toString(), chunk, json.length);
  }

  private static boolean endsChunk(Value item, int size) {
    String name = StoredObjects.namespace(item) + "/" + StoredObjects.name(item);
    return size == MAX_ITEMS
        || Hashing.murmur3_32_fixed().hashUnencodedChars(name).asInt() % USUAL_ITEMS == 0;
  }
}
