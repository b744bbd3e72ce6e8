package dev.fleetgate.gateway.telemetry.metrics;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;

/** Counts the decision records that were due but never reached the disk. Safe on any thread. */
public final class DroppedRecords {
  /** How many were dropped since the start, and when the last one was. */
  public record Total(long count, Instant last) {
    public static final Total NONE = new Total(0, Instant.EPOCH);

    /** The inverse of {@link #describe}. A replica of an earlier release reports nothing. */
    public static Total read(Value described) {
      return described.at("count") instanceof IntValue count && count.value() > 0
          ? new Total(count.value(), Instant.parse(described.at("last").text()))
          : NONE;
    }

    public Total plus(Total other) {
      return new Total(count + other.count, last.isAfter(other.last) ? last : other.last);
    }

    public MapValue describe() {
      return MapValue.builder()
          .put("count", count)
          .putUnlessEmpty("last", count == 0 ? "" : last.toString())
          .build();
    }
  }

  private final AtomicReference<Total> total = new AtomicReference<>(Total.NONE);

  public void add(int records) {
    if (records > 0) {
      total.accumulateAndGet(new Total(records, Instant.now()), Total::plus);
    }
  }

  public Total total() {
    return requireNonNull(total.get());
  }
}
