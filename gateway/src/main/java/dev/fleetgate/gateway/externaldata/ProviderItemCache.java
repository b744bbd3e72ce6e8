package dev.fleetgate.gateway.externaldata;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.facts.FairCache;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What providers have said of single keys. Safe on any thread. */
final class ProviderItemCache {
  /** An error is often cured at once, as by signing an image. */
  private static final Duration MAX_LIFE_OF_ERROR = Duration.ofSeconds(10);

  private static final int ENTRY_BYTES = 300;

  private record Key(ProviderCaller caller, String key) {}

  private record Kept(ProviderAnswer.Item item, boolean idempotent) {}

  /** What is known of some keys, and the keys that are left to ask for. */
  record Known(ProviderAnswer answer, List<String> missing) {
    ProviderAnswer and(ProviderAnswer rest) {
      return new ProviderAnswer(
          answer.idempotent() && rest.idempotent(),
          Stream.concat(answer.items().stream(), rest.items().stream()).toList());
    }
  }

  private final FairCache<Key, Kept> items;

  ProviderItemCache(long bytes, Ticker ticker) {
    items = new FairCache<>(bytes, ticker);
  }

  Known get(ProviderCaller caller, List<String> keys) {
    List<ProviderAnswer.Item> found = new ArrayList<>();
    List<String> missing = new ArrayList<>();
    boolean idempotent = true;
    for (String key : keys) {
      Kept kept = items.get(new Key(caller, key));
      if (kept == null) {
        missing.add(key);
      } else {
        found.add(kept.item);
        idempotent &= kept.idempotent;
      }
    }
    return new Known(new ProviderAnswer(idempotent, found), missing);
  }

  /**
   * Keeps nothing of an answer that repeats a key or adds one, since its items may then make sense
   * only together. It measures the values, so it is not for an event loop.
   */
  void put(ProviderCaller caller, List<String> asked, ProviderAnswer answer, Duration life) {
    Set<String> unanswered = new HashSet<>(asked);
    if (!answer.items().stream().allMatch(item -> unanswered.remove(item.key()))) {
      return;
    }
    for (ProviderAnswer.Item item : answer.items()) {
      long bytes =
          ENTRY_BYTES
              + 2L * (item.key().length() + item.error().length())
              + ParsedSize.of(Json.bytes(item.value())).kept();
      items.put(
          new Key(caller, item.key()),
          new Kept(item, answer.idempotent()),
          caller.owner(),
          bytes,
          item.error().isEmpty() ? life : Comparators.min(life, MAX_LIFE_OF_ERROR));
    }
  }

  long bytes() {
    return items.weight();
  }
}
