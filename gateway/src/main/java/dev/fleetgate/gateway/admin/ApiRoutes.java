package dev.fleetgate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.fleetgate.gateway.admin.peers.Peers;
import dev.fleetgate.gateway.admin.traffic.Traffic;
import dev.fleetgate.gateway.audit.schedule.AuditScheduler;
import dev.fleetgate.gateway.decisions.search.RecordArchive;
import dev.fleetgate.gateway.decisions.store.RecordedRevisions;
import dev.fleetgate.gateway.decisions.store.Segment;
import dev.fleetgate.gateway.fleet.ClusterContext;
import dev.fleetgate.gateway.fleet.Fleet;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.RegistrationReconciler;
import dev.fleetgate.gateway.telemetry.metrics.ClusterMetrics;
import dev.fleetgate.gateway.telemetry.metrics.Metrics;
import dev.fleetgate.policies.engine.PolicyIndex;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The routes under {@code /api/v1}, and the threads that they run on. */
public final class ApiRoutes implements AutoCloseable {
  private static final String DECISIONS = "/api/v1/decisions";
  private static final Pattern ONE_DECISION = Pattern.compile(DECISIONS + "/([^/]+)");

  private final Supplier<Fleet> fleet;
  private final Metrics metrics;
  private final Peers peers;
  private final BlockingPool searches;
  private final BlockingPool explanations;
  private final BlockingPool reports;
  private final RecordArchive archive;
  private final Explainer explainer;
  private final Traffic traffic = new Traffic(this::counters, InstantSource.system());
  private final ReplicaAggregator aggregator;
  private volatile String ownUrl = "";
  private @Nullable CompiledConfig lastConfig;

  /** Takes ownership of {@code peers}, and closes it. */
  public ApiRoutes(
      Vertx vertx,
      Supplier<Fleet> fleet,
      Metrics metrics,
      Peers peers,
      Path configFile,
      Path stateDir) {
    this.fleet = fleet;
    this.metrics = metrics;
    this.peers = peers;
    this.searches = new BlockingPool(vertx, "searches", 2, 16);
    this.explanations = new BlockingPool(vertx, "explanations", 1, 4);
    this.reports = new BlockingPool(vertx, "reports", 2, 64);
    Path records = Segment.folderIn(stateDir);
    this.archive = new RecordArchive(records);
    this.explainer = new Explainer(fleet, new RecordedRevisions(records), configFile, explanations);
    this.aggregator = new ReplicaAggregator(peers, reports, () -> ownUrl);
  }

  /** Sets the URL that responses show for this replica, unless it is among its own peers. */
  public void setOwnUrl(String url) {
    ownUrl = url;
  }

  public void mount(
      Router router,
      AuditScheduler audits,
      RegistrationReconciler registrations,
      ClusterAccessReport access) {
    router.get("/api/v1/clusters").handler(routing -> clusters(routing, registrations, access));
    router
        .get("/api/v1/clusters/:name/native")
        .handler(routing -> nativePolicies(routing, registrations));
    // Matched on the raw path, since normalizing would destroy a uid such as "..".
    router.route().method(HttpMethod.GET).handler(this::oneDecision);
    Map.<String, ApiReport>of(
            DECISIONS,
            new DecisionListReport(archive, fleet, metrics.droppedRecords(), searches),
            "/api/v1/traffic",
            new TrafficReport(traffic, reports),
            "/api/v1/policies",
            new PoliciesReport(fleet, metrics, audits, reports),
            "/api/v1/violations",
            new ViolationsReport(audits, fleet, reports),
            PeerTokens.PATH,
            new PeerTokens(access.tokens(), reports))
        .forEach(
            (path, report) ->
                router.get(path).handler(routing -> aggregator.answer(routing, report)));
  }

  private void clusters(
      RoutingContext routing, RegistrationReconciler registrations, ClusterAccessReport access) {
    QueryParams query = QueryParams.of(routing).without("local");
    Responses.send(
        routing,
        Responses.JSON,
        reports.run(
            () -> {
              query.requireKnown(List.of());
              return Responses.indented(FleetReport.of(fleet.get(), registrations, access));
            }));
  }

  private void nativePolicies(RoutingContext routing, RegistrationReconciler registrations) {
    QueryParams query = QueryParams.of(routing).without("local");
    String name = routing.pathParam("name");
    Responses.send(
        routing,
        Responses.JSON,
        reports.run(
            () -> {
              query.requireKnown(List.of());
              ClusterContext cluster = fleet.get().clusters().get(name);
              if (cluster == null) {
                throw new HttpStatusException(404, "this replica serves no cluster of that name");
              }
              return Responses.indented(
                  registrations
                      .nativeStatus(name)
                      .explained(cluster.policies())
                      .describeWithPolicies());
            }));
  }

  private void oneDecision(RoutingContext routing) {
    Matcher path = ONE_DECISION.matcher(routing.request().path());
    if (!path.matches()) {
      routing.next();
      return;
    }
    String uid;
    try {
      uid = URLDecoder.decode(path.group(1).replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException error) {
      Responses.badRequest(routing, "the uid must be URL-encoded");
      return;
    }
    aggregator.answer(routing, new DecisionReport(uid, archive, searches, explainer));
  }

  private Map<String, ClusterMetrics> counters() {
    return Maps.transformValues(fleet.get().clusters(), cluster -> cluster.quota().metrics());
  }

  /** Samples the traffic, and drops the hits of removed policies. For one thread at a time. */
  public void tick() {
    traffic.sample();
    Fleet current = fleet.get();
    if (!current.compiled().equals(lastConfig)) {
      lastConfig = current.compiled();
      Set<PolicyIndex> indexes = PoliciesReport.indexesOf(current).keySet();
      metrics.policyHits().keepOnly(indexes.stream().flatMap(index -> index.all().stream()));
    }
  }

  @Override
  public void close() {
    peers.close();
    searches.close();
    explanations.close();
    reports.close();
  }
}
