package dev.fleetgate.gateway.admin;

import com.google.common.collect.Comparators;
import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.decisions.search.RecordArchive;
import dev.fleetgate.gateway.decisions.search.RecordFilter;
import dev.fleetgate.gateway.decisions.search.RecordPage;
import dev.fleetgate.gateway.decisions.search.RecordPosition;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.support.Deadline;
import dev.fleetgate.gateway.telemetry.metrics.DroppedRecords;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.Future;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The body of {@code /api/v1/decisions}. */
record DecisionListReport(
    RecordArchive archive, Supplier<Fleet> fleet, DroppedRecords dropped, BlockingPool searches)
    implements ApiReport {
  private static final List<String> PARAMETERS =
      Stream.concat(
              RecordFilter.CRITERIA.stream(), Stream.of("limit", "since", "until", "continue"))
          .toList();
  private static final List<String> VERDICTS =
      Stream.of(Decision.Verdict.values()).map(EnumNames::of).toList();
  private static final List<String> ROUTES = Stream.of(Phase.values()).map(EnumNames::of).toList();
  private static final Duration SEARCH_TIMEOUT = Duration.ofMillis(1500);

  /** A record is timestamped before it is written, so the next poll looks back this far. */
  private static final Duration OVERLAP = Duration.ofSeconds(2);

  @Override
  public Future<MapValue> part(QueryParams query) {
    Deadline deadline = Deadline.in(SEARCH_TIMEOUT);
    return searches.run(() -> search(query, deadline));
  }

  private MapValue search(QueryParams query, Deadline deadline) throws BadQueryException {
    query.requireKnown(PARAMETERS);
    query.requireOneOf("verdict", VERDICTS);
    query.requireOneOf("route", ROUTES);
    query.requireOneOf("effect", DecisionRecord.GRAVEST_FIRST);
    query.requireOneOf("allowed", List.of("true", "false"));
    String before = query.text("continue");
    if (!before.isEmpty() && !RecordPosition.isValid(before)) {
      throw new BadQueryException("continue must be what the previous page gave");
    }
    String latest = DecisionRecord.TIME_FORMAT.format(Instant.now().minus(OVERLAP));
    String until = RecordPosition.above(query.timestamp("until"));
    return describe(
        archive.search(
            new RecordFilter(query.parameters()),
            query.timestamp("since"),
            before.isEmpty() ? until : Comparators.min(before, until),
            limit(query),
            () -> deadline.millisLeft() > 1),
        latest,
        dropped.total());
  }

  @Override
  public MapValue merge(QueryParams query, ReplicaReports reports) throws BadQueryException {
    List<RecordPage> pages = reports.all().stream().map(DecisionListReport::page).toList();
    // Use the slowest clock, and do not advance while a replica fails to answer.
    String latest =
        reports.failed().isEmpty() || query.timestamp("since").isEmpty()
            ? Collections.min(reports.all().stream().map(part -> part.at("latest").text()).toList())
            : query.timestamp("since");
    return describe(
        RecordPage.merge(pages, limit(query)),
        latest,
        reports.all().stream()
            .map(part -> DroppedRecords.Total.read(part.at("dropped")))
            .reduce(DroppedRecords.Total.NONE, DroppedRecords.Total::plus));
  }

  private static RecordPage page(MapValue part) {
    return new RecordPage(
        part.at("decisions").items(),
        part.at("continue").text(),
        part.at("problems").items().stream().map(Value::text).toList());
  }

  private MapValue describe(RecordPage page, String latest, DroppedRecords.Total lost) {
    DecisionSettings settings = fleet.get().compiled().config().decisions();
    return MapValue.builder()
        .put("recording", EnumNames.of(settings.record()))
        .put("sample", new DoubleValue(settings.sample()))
        .put("dropped", lost.describe())
        .put("decisions", ListValue.copyOf(page.decisions()))
        .putUnlessEmpty("continue", page.next())
        .put("latest", latest)
        .put("problems", ListValue.ofStrings(page.problems()))
        .build();
  }

  private static int limit(QueryParams query) throws BadQueryException {
    return query.number("limit", 1, 1000, 100);
  }
}
