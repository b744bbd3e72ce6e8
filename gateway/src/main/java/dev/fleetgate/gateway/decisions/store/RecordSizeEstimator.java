package dev.fleetgate.gateway.decisions.store;

import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import java.util.List;

/** Estimates, in bytes of heap, what a waiting decision keeps in memory beside its review. */
public final class RecordSizeEstimator {
  private static final int NODE_BYTES = 64;
  private static final int ITEMS_SAMPLED = 4;

  private RecordSizeEstimator() {}

  /** A cached fact is in memory anyway, but one that was looked up is this request's own. */
  public static long of(List<PolicyResult> results, List<EvaluatedRequest.Read> facts) {
    long bytes = 0;
    for (PolicyResult result : results) {
      bytes += NODE_BYTES + result.message().length();
    }
    for (EvaluatedRequest.Read read : facts) {
      if (read.fetched() && read.fact() instanceof Fact.Found found) {
        bytes += of(found.value());
      }
    }
    return bytes;
  }

  /** A list is sampled, since this runs on an event loop and an inventory can be long. */
  static long of(Value value) {
    long bytes = 0;
    if (value instanceof MapValue map) {
      for (int i = 0; i < map.size(); i++) {
        bytes += map.keyAt(i).length() + of(map.valueAt(i));
      }
    } else if (value instanceof ListValue list) {
      int stride = list.size() / ITEMS_SAMPLED + 1;
      for (int i = 0; i < list.size(); i += stride) {
        bytes += Math.min(stride, list.size() - i) * of(list.get(i));
      }
    } else {
      bytes = value.text().length();
    }
    return NODE_BYTES + bytes;
  }
}
