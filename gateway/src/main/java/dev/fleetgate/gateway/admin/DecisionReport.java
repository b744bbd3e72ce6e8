package dev.fleetgate.gateway.admin;

import dev.fleetgate.gateway.decisions.search.RecordArchive;
import dev.fleetgate.gateway.decisions.search.RecordFilter;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The body of {@code /api/v1/decisions/{uid}}. A replica that finds no record lists, under {@code
 * doubts}, why it may have missed one.
 */
record DecisionReport(String uid, RecordArchive archive, BlockingPool searches, Explainer explainer)
    implements ApiReport {
  private static final Duration SEARCH_TIMEOUT = Duration.ofSeconds(3);
  private static final String RECORDED = "recorded";

  @Override
  public Future<MapValue> part(QueryParams query) {
    Deadline deadline = Deadline.in(SEARCH_TIMEOUT);
    return searches
        .run(
            () -> {
              query.requireKnown(List.of("cluster", "route", RECORDED));
              RecordFilter filter = new RecordFilter(query.with("uid", uid).parameters());
              return archive.newest(
                  filter, query.timestamp(RECORDED), () -> deadline.millisLeft() > 1);
            })
        .compose(this::describe);
  }

  private Future<MapValue> describe(RecordArchive.Found found) {
    return found.record() != null
        ? explainer.withExplanation(found.record())
        : Future.succeededFuture(
            MapValue.EMPTY.with("doubts", ListValue.ofStrings(found.problems())));
  }

  @Override
  public boolean needsNoPeers(MapValue own) {
    return !own.at(RECORDED).isNull();
  }

  @Override
  public Duration peerTimeout() {
    return SEARCH_TIMEOUT.plus(Explainer.TIMEOUT).plusSeconds(1);
  }

  @Override
  public MapValue merge(QueryParams query, ReplicaReports reports) throws HttpStatusException {
    return reports.all().stream()
        .filter(this::needsNoPeers)
        .max(Comparator.comparing(part -> part.at(RECORDED).text()))
        .orElseThrow(() -> missing(reports));
  }

  private static HttpStatusException missing(ReplicaReports reports) {
    List<String> problems =
        Stream.concat(
                reports.items("doubts").map(Value::text),
                reports.failed().stream().map(replica -> replica.url() + ": " + replica.error()))
            .distinct()
            .toList();
    if (problems.isEmpty()) {
      return new HttpStatusException(404, "there is no record of this uid");
    }
    String message = "no record of this uid was found, but not all were searched:\n";
    return new HttpStatusException(503, message + String.join("\n", problems));
  }
}
