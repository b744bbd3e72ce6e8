package dev.fleetgate.gateway.decisions.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@link LargeFact}s of one file of records. */
record FactsFile(Path file) {
  private static final Pattern DIGEST = Pattern.compile("\"digest\": ?\"(\\w+)\"");
  private static final int HEAD_BYTES = 128;

  /** Keyed by content digest, so it serves all files. Consecutive records share their facts. */
  private static final Cache<String, Value> FACTS = cacheOf(16);

  /** Those of a few lists. Consecutive versions of a list share most of them. */
  private static final Cache<String, Value> CHUNKS = cacheOf(1024);

  private static Cache<String, Value> cacheOf(int size) {
    return CacheBuilder.newBuilder()
        .maximumSize(size)
        .softValues()
        .expireAfterAccess(Duration.ofMinutes(1))
        .build();
  }

  /** A fact that cannot be read, or not whole, counts as not recorded. */
  @Nullable Value read(String digest) {
    Value known = FACTS.getIfPresent(digest);
    if (known != null || digest.isEmpty()) {
      return known;
    }
    Map<String, byte[]> lines = linesByDigest();
    MapValue line = parse(lines.get(digest));
    Value value =
        line.get(LargeFact.CHUNKS) instanceof ListValue chunks
            ? join(chunks, lines)
            : line.get("value");
    if (value != null) {
      FACTS.put(digest, value);
    }
    return value;
  }

  private static @Nullable Value join(ListValue chunks, Map<String, byte[]> lines) {
    List<Value> items = new ArrayList<>();
    for (Value digest : chunks.items()) {
      Value chunk =
          CHUNKS.asMap().computeIfAbsent(digest.text(), key -> parse(lines.get(key)).get("value"));
      if (chunk == null) {
        return null;
      }
      items.addAll(chunk.items());
    }
    return ListValue.copyOf(items);
  }

  private Map<String, byte[]> linesByDigest() {
    Map<String, byte[]> lines = new HashMap<>();
    try {
      for (byte[] line : Segment.linesOf(file)) {
        Matcher head =
            DIGEST.matcher(new String(line, 0, Math.min(line.length, HEAD_BYTES), UTF_8));
        if (head.find()) {
          lines.put(head.group(1), line);
        }
      }
      return lines;
    } catch (IOException unreadable) {
      return Map.of();
    }
  }

  private static MapValue parse(byte @Nullable [] line) {
    return line != null && Segment.parseOrNull(line) instanceof MapValue map ? map : MapValue.EMPTY;
  }
}
