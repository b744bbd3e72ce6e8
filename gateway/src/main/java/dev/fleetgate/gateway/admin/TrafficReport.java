package dev.fleetgate.gateway.admin;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import dev.fleetgate.gateway.admin.traffic.ReviewCounts;
import dev.fleetgate.gateway.admin.traffic.Traffic;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Future;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The body of {@code /api/v1/traffic}. */
record TrafficReport(Traffic traffic, BlockingPool pool) implements ApiReport {
  private static final List<String> SERIES =
      List.of("requests", "denials", "unavailable", "observed", "refused");
  private static final String REFUSAL = "lastCallRefusedWith";

  @Override
  public Future<MapValue> part(QueryParams query) {
    return pool.run(() -> own(query));
  }

  private MapValue own(QueryParams query) throws BadQueryException {
    query.requireKnown(List.of("cluster"));
    Traffic.History history = traffic.history();
    for (String name : query.values("cluster")) {
      if (!history.clusters().containsKey(name)) {
        throw new BadQueryException("there is no cluster \"" + name + "\"");
      }
    }
    Map<String, List<ReviewCounts>> chosen =
        Maps.filterKeys(history.clusters(), name -> query.matches("cluster", name));
    return MapValue.builder()
        .put("start", history.start())
        .put("countedFrom", history.countedFrom())
        .put("now", history.now())
        .put("clusters", ListValue.from(chosen.entrySet(), each -> describe(each, history)))
        .build();
  }

  private static MapValue describe(
      Map.Entry<String, List<ReviewCounts>> cluster, Traffic.History history) {
    return MapValue.builder()
        .put("name", cluster.getKey())
        .put("requests", series(cluster.getValue(), ReviewCounts::requests))
        .put("denials", series(cluster.getValue(), ReviewCounts::denials))
        .put("unavailable", series(cluster.getValue(), ReviewCounts::unavailable))
        .put("observed", series(cluster.getValue(), ReviewCounts::observed))
        .put("refused", series(cluster.getValue(), ReviewCounts::refused))
        .put(REFUSAL, history.refusals().getOrDefault(cluster.getKey(), 0))
        .build();
  }

  private static ListValue series(List<ReviewCounts> steps, ToLongFunction<ReviewCounts> count) {
    return ListValue.from(steps, step -> new IntValue(count.applyAsLong(step)));
  }

  @Override
  public MapValue merge(QueryParams query, ReplicaReports reports) {
    long start = ReplicaReports.number(reports.own().at("start"));
    Map<String, Sum> clusters = new LinkedHashMap<>();
    Sum total = new Sum();
    for (MapValue part : reports.all()) {
      long ahead = (ReplicaReports.number(part.at("start")) - start) / Traffic.STEP_SECONDS;
      for (Value cluster : part.at("clusters").items()) {
        clusters.computeIfAbsent(cluster.at("name").text(), name -> new Sum()).add(cluster, ahead);
        total.add(cluster, ahead);
      }
    }
    List<Value> rows = new ArrayList<>();
    clusters.forEach((name, sum) -> rows.add(sum.describeCluster(name)));
    long countedFrom =
        reports.all().stream()
            .mapToLong(part -> ReplicaReports.number(part.at("countedFrom")))
            .min()
            .orElseThrow();
    return MapValue.builder()
        .put("step", Traffic.STEP_SECONDS)
        .put("start", Instant.ofEpochSecond(start).toString())
        .put("countedFrom", Instant.ofEpochSecond(Math.max(start, countedFrom)).toString())
        .put(
            "now", Instant.ofEpochSecond(ReplicaReports.number(reports.own().at("now"))).toString())
        .put("clusters", ListValue.copyOf(rows))
        .put("total", total.describe(MapValue.builder()))
        .build();
  }

  private static final class Sum {
    private final long[][] counts = new long[SERIES.size()][Traffic.STEPS];
    private long refusal;

    /** Counts from a replica whose clock is ahead go into the current step. */
    void add(Value cluster, long ahead) {
      refusal = refusal != 0 ? refusal : ReplicaReports.number(cluster.at(REFUSAL));
      for (int series = 0; series < counts.length; series++) {
        long step = ahead;
        for (Value count : cluster.at(SERIES.get(series)).items()) {
          if (step >= 0) {
            counts[series][(int) Math.min(step, Traffic.STEPS - 1)] += ReplicaReports.number(count);
          }
          step++;
        }
      }
    }

    MapValue describeCluster(String name) {
      MapValue.Builder row = MapValue.builder().put("name", name);
      return describe(refusal == 0 ? row : row.put(REFUSAL, refusal));
    }

    MapValue describe(MapValue.Builder row) {
      for (int series = 0; series < counts.length; series++) {
        row.put(SERIES.get(series), ListValue.from(Longs.asList(counts[series]), IntValue::new));
      }
      return row.build();
    }
  }
}
