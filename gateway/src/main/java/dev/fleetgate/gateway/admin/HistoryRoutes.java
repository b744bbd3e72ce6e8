package dev.fleetgate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.history.History;
import dev.fleetgate.gateway.history.report.HistoryQuery;
import dev.fleetgate.gateway.history.report.HistoryReader;
import dev.fleetgate.gateway.history.report.InvalidQueryException;
import dev.fleetgate.gateway.history.report.ReportFormat;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/** The routes under {@code /api/v1/history}. They ask the database, and no other replica. */
public final class HistoryRoutes implements AutoCloseable {
  private static final String PATH = "/api/v1/history";

  /** The period is part of it, as a period that ends now would otherwise move between pages. */
  private record Continuation(String from, String to, HistoryReader.Position position) {
    static Continuation of(QueryParams query) throws BadQueryException {
      if (query.text("continue").isEmpty()) {
        return new Continuation(query.text("from"), query.text("to"), HistoryReader.Position.START);
      }
      try {
        List<String> parts =
            Splitter.on(' ')
                .splitToList(
                    new String(Base64.getUrlDecoder().decode(query.text("continue")), UTF_8));
        if (parts.size() == 4 && Long.parseLong(parts.get(3)) >= 0) {
          return new Continuation(
              parts.get(0),
              parts.get(1),
              new HistoryReader.Position(parts.get(2), Long.parseLong(parts.get(3))));
        }
      } catch (IllegalArgumentException malformed) {
        throw invalid();
      }
      throw invalid();
    }

    private static BadQueryException invalid() {
      return new BadQueryException("continue must be what the previous page gave");
    }

    String encoded() {
      String text = String.join(" ", from, to, position.cluster(), Long.toString(position.row()));
      return Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8));
    }
  }

  @FunctionalInterface
  private interface Job<T> {
    T run() throws HttpStatusException, DatabaseException, InvalidQueryException, IOException;
  }

  private final History history;
  private final BlockingPool pages;

  /** Apart, as an export lasts as long as its client takes to read it. */
  private final BlockingPool exports;

  public HistoryRoutes(Vertx vertx, History history) {
    this.history = history;
    this.pages = new BlockingPool(vertx, "questions to the history", 2, 32);
    this.exports = new BlockingPool(vertx, "exports", 2, 2);
  }

  public void mount(Router router) {
    router.get(PATH).handler(this::status);
    router.get(PATH + "/trend").handler(routing -> answer(routing, () -> trend(queryOf(routing))));
    router.get(PATH + "/export").handler(this::export);
    for (ReportSection section : ReportSection.values()) {
      router
          .get(PATH + "/" + EnumNames.of(section))
          .handler(routing -> answer(routing, () -> page(section, queryOf(routing))));
    }
  }

  private static QueryParams queryOf(RoutingContext routing) {
    return QueryParams.of(routing).without("local");
  }

  /** Not in the pool, which fills up while the database hangs. */
  private void status(RoutingContext routing) {
    Responses.send(
        routing, Responses.JSON, Future.succeededFuture(Responses.indented(history.describe())));
  }

  private void answer(RoutingContext routing, Job<MapValue> job) {
    // The parameters are decoded on first use, which may fail, and belongs on the event loop.
    routing.queryParams();
    Responses.send(routing, Responses.JSON, pages.run(() -> Responses.indented(translated(job))));
  }

  private static <T> T translated(Job<T> job) throws HttpStatusException, IOException {
    try {
      return job.run();
    } catch (InvalidQueryException error) {
      throw new BadQueryException(String.valueOf(error.getMessage()));
    } catch (DatabaseException error) {
      throw new HttpStatusException(503, "cannot read the history: " + error.getMessage());
    }
  }

  private HistoryReader open(QueryParams query, String... more)
      throws BadQueryException, DatabaseException, InvalidQueryException {
    List<HistoryQuery.Filter> filters = List.of(HistoryQuery.Filter.values());
    query.requireKnown(
        Stream.of(Stream.of("from", "to"), filters.stream().map(EnumNames::of), Stream.of(more))
            .flatMap(names -> names)
            .toList());
    Continuation period = Continuation.of(query);
    return history.read(
        HistoryQuery.parse(
            period.from,
            period.to,
            Maps.toMap(filters, filter -> query.values(EnumNames.of(filter))),
            Instant.now()));
  }

  private MapValue page(ReportSection section, QueryParams query)
      throws BadQueryException, DatabaseException, InvalidQueryException {
    int limit = query.number("limit", 1, HistoryReader.MAX_PAGE, 100);
    HistoryReader reader = open(query, "limit", "continue");
    HistoryReader.Page page = reader.page(section, Continuation.of(query).position, limit);
    MapValue.Builder answer = MapValue.builder().putAll(reader.heading());
    if (page.next() != null) {
      answer.put(
          "continue",
          new Continuation(
                  reader.query().from().toString(), reader.query().to().toString(), page.next())
              .encoded());
    }
    return answer.put(EnumNames.of(section), ListValue.copyOf(page.rows())).build();
  }

  private MapValue trend(QueryParams query)
      throws BadQueryException, DatabaseException, InvalidQueryException {
    HistoryReader reader = open(query, "step");
    boolean isShort = Duration.between(reader.query().from(), reader.query().to()).toDays() <= 7;
    String step = query.text("step").isEmpty() ? (isShort ? "hour" : "day") : query.text("step");
    if (!List.of("hour", "day").contains(step)) {
      throw new BadQueryException("step must be hour or day");
    }
    return MapValue.builder()
        .putAll(reader.heading())
        .put("step", step)
        .put("points", reader.trend(step.equals("hour") ? ChronoUnit.HOURS : ChronoUnit.DAYS))
        .build();
  }

  private void export(RoutingContext routing) {
    QueryParams query = queryOf(routing);
    HttpServerResponse response = routing.response();
    exports
        .run(() -> translated(() -> export(query, response)))
        .onSuccess(unused -> response.end())
        .onFailure(
            error -> {
              if (response.headWritten()) {
                // Only a broken connection tells the client that the file is not whole.
                response.reset();
              } else {
                Responses.send(routing, Responses.JSON, Future.failedFuture(error));
              }
            });
  }

  private ReportFormat export(QueryParams query, HttpServerResponse response)
      throws BadQueryException, DatabaseException, InvalidQueryException, IOException {
    ReportFormat format =
        choices(query, "format", List.of(ReportFormat.JSON, ReportFormat.CSV)).stream()
            .findFirst()
            .orElse(ReportFormat.JSON);
    List<ReportSection> sections = choices(query, "section", List.of(ReportSection.values()));
    HistoryReader reader = open(query, "format", "section");
    String type = format == ReportFormat.CSV ? "text/csv; charset=utf-8" : Responses.JSON;
    format.write(
        reader,
        sections,
        new DownloadWriter(response, type, "fleetgate-report." + EnumNames.of(format)));
    return format;
  }

  private static <E extends Enum<E>> List<E> choices(
      QueryParams query, String parameter, List<E> known) throws BadQueryException {
    List<String> names = known.stream().map(EnumNames::of).toList();
    if (!names.containsAll(query.values(parameter))) {
      throw new BadQueryException(parameter + " must be one of " + String.join(", ", names));
    }
    return query.values(parameter).stream().map(name -> known.get(names.indexOf(name))).toList();
  }

  @Override
  public void close() {
    pages.close();
    exports.close();
  }
}
