package dev.fleetgate.gateway.history.store;

import static dev.fleetgate.gateway.history.store.Heartbeat.Duty.FIND_REMOVED_CLUSTERS;
import static dev.fleetgate.gateway.history.store.Heartbeat.Duty.PRESUME_SILENT_RUNS_DEAD;
import static dev.fleetgate.gateway.history.store.Heartbeat.Duty.STOP;
import static dev.fleetgate.gateway.history.store.StoredHistory.TIER;
import static dev.fleetgate.gateway.history.store.StoredHistory.at;
import static dev.fleetgate.gateway.history.store.StoredHistory.denial;
import static dev.fleetgate.gateway.history.store.StoredHistory.exempted;
import static dev.fleetgate.gateway.history.store.StoredHistory.pod;
import static dev.fleetgate.gateway.history.store.StoredHistory.rows;
import static dev.fleetgate.gateway.history.store.StoredHistory.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.BaseEncoding;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.history.report.HistoryQuery.Filter;
import dev.fleetgate.gateway.history.report.HistoryReader;
import dev.fleetgate.gateway.history.report.ReportFormat;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.gateway.telemetry.metrics.HourlyHits;
import dev.fleetgate.gateway.testing.Databases;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class StoredReportTest {
  @Parameter Databases kind;
  @TempDir Path folder;
  private StoredHistory history;

  @BeforeEach
  void open() throws Exception {
    history = new StoredHistory(kind.create(), folder);
  }

  @AfterEach
  void close() {
    history.close();
  }

  @Test
  void theTimesThatNoRunAccountsForAreGaps() throws Exception {
    history.serve(history.run, 0, "prod");
    history.beat(history.run, 10, STOP);
    GatewayRun killed = run("gate", "host-a", 20);
    history.serve(killed, 20, "prod");
    history.beat(killed, 30);
    GatewayRun third = run("gate", "host-a", 40);
    GatewayRun replica = run("gate", "host-b", 40);
    history.serve(third, 40, "prod");
    history.open(replica, 40, Span.of(SpanType.SERVED, "prod"));
    for (GatewayRun each : List.of(third, replica)) {
      history.end(each, 46, history.open(each, 44, Span.of(SpanType.SUSPENDED, "prod")));
    }
    history.beat(third, 50);
    history.beat(replica, 55, PRESUME_SILENT_RUNS_DEAD);
    history.beat(replica, 60);
    List<String> earlier =
        List.of("prod no_gateway 10 20", "prod gateway_lost 30 40", "prod suspended 44 46");

    assertThat(history.gaps(60))
        .startsWith(earlier.toArray(String[]::new))
        .endsWith("prod gateway_lost 50 55", "prod not_audited 50 60")
        .hasSize(5);
    // It was only cut off from the database, and has kept all that it saw.
    history.beat(third, 60);
    assertThat(history.gaps(60)).isEqualTo(earlier);
  }

  @Test
  void aShardThatIsDownHasNotRemovedItsClusters() throws Exception {
    GatewayRun other = run("other shard", "host-b", 0);
    history.serve(other, 0, "edge");
    history.beat(other, 10, STOP);
    history.serve(history.run, 0, "prod");
    history.beat(history.run, 20, FIND_REMOVED_CLUSTERS);
    assertThat(history.gaps(20)).containsExactly("edge no_gateway 10 20");

    history.beat(run("other shard", "host-c", 20), 20, FIND_REMOVED_CLUSTERS);
    assertThat(history.gaps(20))
        .containsExactly("edge no_gateway 10 20", "edge cluster_removed 20 20");
  }

  @Test
  void aClusterHasAGapUntilItsFirstAudit() throws Exception {
    history.open(
        history.run, 0, Span.of(SpanType.SERVED, "prod"), Span.of(SpanType.AUDITED, "prod"));
    history.beat(history.run, 5);
    assertThat(history.gaps(5)).containsExactly("prod not_audited 0 5");

    history.audit(7);
    history.beat(history.run, 9);
    assertThat(history.gaps(9)).containsExactly("prod not_audited 0 7");
  }

  @Test
  void aReplicaWithItsOwnFileVouchesOnlyForItself() throws Exception {
    List<Long> leading = history.serve(history.run, 0, "prod").subList(1, 2);
    history.open(history.run, 5, Span.of(SpanType.REPLICATED, ""));
    history.audit(10, denial(pod("a"), "bad"));
    history.end(history.run, 20, leading);
    history.beat(history.run, 30);
    assertThat(history.gaps(30))
        .containsExactly("prod other_replicas 5 30", "prod not_audited 20 30");
    String fields = "resolved untracked resolution";
    assertThat(rows(history.reader(0, 30, Map.of()), ReportSection.VIOLATIONS, fields))
        .containsExactly("- 10 not_audited");

    GatewayRun inTheSameFolder = run("gate", "host-b", 20);
    history.serve(inTheSameFolder, 20, "prod");
    history.beat(inTheSameFolder, 30);
    assertThat(history.gaps(30)).isEmpty();
    assertThat(rows(history.reader(0, 30, Map.of()), ReportSection.VIOLATIONS, fields))
        .containsExactly("- - -");
  }

  @Test
  void twoClustersOfOneNameDoNotResolveEachOthersViolations() throws Exception {
    GatewayRun other = run("other shard", "host-b", 0);
    for (GatewayRun each : List.of(history.run, other)) {
      history.serve(each, 0, "prod");
      history.beat(each, 40);
    }
    history.auditBy(history.run, 10, denial(pod("a"), "bad"), denial(pod("both"), "bad"));
    history.auditBy(other, 9, denial(pod("b"), "bad"), denial(pod("both"), "bad"));
    history.auditBy(history.run, 20, denial(pod("both"), "bad"));
    assertThat(history.violations("name firstSeen resolved"))
        .containsExactly("a 10 20", "both 10 -", "b 9 -");
    assertThat(history.gaps(40)).containsExactly("prod duplicate_name 0 40");

    history.beat(other, 40, STOP);
    history.auditBy(history.run, 50, denial(pod("both"), "bad"));
    assertThat(history.violations("name resolved")).containsExactly("a 20", "both -", "b 50");
  }

  @Test
  void oddAndLongTextsAreStoredWithTheirHits() throws Exception {
    byte[] noise = new byte[3000];
    new Random(1).nextBytes(noise);
    String name = BaseEncoding.base16().encode(noise);
    history.serve(history.run, 0, "prod");
    history.open(history.run, 0, exemption(name, "data", at(99).toString()));
    history.audit(10, exempted(pod("a"), name), denial(pod("b"), "'; --\0"));
    Map<HourlyHits.Key, Long> hits = new HashMap<>();
    for (String namespace : List.of("a\0", "a ", "a\ud800", "a?")) {
      hits.put(
          new HourlyHits.Key(at(0), "prod", namespace, "base", HourlyHits.bounded(name), "", ""),
          1L);
    }
    history.write(history.run, new Heartbeat(at(20), at(20), hits, List.of(), Set.of()));

    assertThat(rows(history.reader(0, 20, Map.of()), ReportSection.EXEMPTIONS, "hits auditHits"))
        .containsExactly("4 1");
    assertThat(history.violations("message")).containsExactly("'; -- ");
  }

  private static Span exemption(String name, String owner, String expires) {
    return new Span(
        SpanType.EXEMPTION,
        "",
        "base",
        name,
        "{\"reason\":\"old\",\"owner\":\"%s\",\"expires\":\"%s\",\"policies\":[\"tier\"]}"
            .formatted(owner, expires));
  }

  private void hit(long hour, String namespace, long count) throws DatabaseException {
    Instant time = at(hour * 60);
    Map<HourlyHits.Key, Long> hits =
        Map.of(
            new HourlyHits.Key(time, "prod", namespace, "base", "", TIER.name(), "exempted"), count,
            new HourlyHits.Key(time, "prod", namespace, "base", "legacy", TIER.name(), ""), count,
            new HourlyHits.Key(time, "prod", namespace, "base", "legacy", "", ""), count);
    history.write(history.run, new Heartbeat(time, time, hits, List.of(), Set.of()));
  }

  private void writeThreeHours() throws Exception {
    history.serve(history.run, 0, "prod");
    history.open(
        history.run,
        0,
        new Span(SpanType.POLICY, "", "base", TIER.name(), ""),
        exemption("unused", "web", at(999).toString()));
    List<Long> first =
        history.open(
            history.run,
            0,
            exemption("legacy", "data", at(60).toString()),
            new Span(SpanType.REVISION, "prod", "base", "enforce", "r1"));
    history.end(history.run, 50, first);
    history.open(
        history.run,
        50,
        exemption("legacy", "data", at(100).toString()),
        new Span(SpanType.REVISION, "prod", "base", "enforce", "r2"));
    hit(0, "shop", 2);
    hit(0, "shop", 3);
    hit(1, "bank", 7);
    history.audit(10, exempted(pod("a"), "legacy"), denial(pod("b"), "=1+1"));
    history.audit(110, denial(pod("a"), "bad"));
    history.beat(history.run, 170);
  }

  private List<String> filtered(Filter filter, String value, ReportSection section, String fields)
      throws Exception {
    return rows(history.reader(0, 170, Map.of(filter, List.of(value))), section, fields);
  }

  @Test
  void exemptionsHitsAndRevisionsFollowThePeriodAndTheFilters() throws Exception {
    writeThreeHours();
    String fields = "name expires expired hits auditHits from to";
    HistoryReader all = history.reader(0, 170, Map.of());
    assertThat(rows(all, ReportSection.EXEMPTIONS, fields))
        .containsExactly("legacy 100 true 12 1 0 -", "unused 999 false 0 0 0 -");
    assertThat(rows(all, ReportSection.POLICIES, "policy effect hits"))
        .containsExactly("tier/everywhere exempted 12");
    assertThat(rows(all, ReportSection.REVISIONS, "revision from to"))
        .containsExactly("r1 0 50", "r2 50 -");
    assertThat(
            rows(
                history.reader(115, 170, Map.of()),
                ReportSection.EXEMPTIONS,
                "name hits auditHits"))
        .containsExactly("legacy 7 0", "unused 0 0");

    assertThat(filtered(Filter.NAMESPACE, "bank", ReportSection.EXEMPTIONS, "name hits"))
        .containsExactly("legacy 7");
    assertThat(filtered(Filter.NAMESPACE, "bank", ReportSection.VIOLATIONS, "name")).isEmpty();
    assertThat(filtered(Filter.POLICY, "everywhere", ReportSection.EXEMPTIONS, "name hits"))
        .containsExactly("legacy 12", "unused 0");
    assertThat(filtered(Filter.POLICY, "tier", ReportSection.VIOLATIONS, "name"))
        .containsExactly("b", "a");
    assertThat(filtered(Filter.CLUSTER, "prod", ReportSection.EXEMPTIONS, "name"))
        .containsExactly("legacy", "unused");
    assertThat(filtered(Filter.OWNER, "web", ReportSection.EXEMPTIONS, "name"))
        .containsExactly("unused");
    assertThat(filtered(Filter.OWNER, "data", ReportSection.VIOLATIONS, "name firstSeen"))
        .containsExactly("a 110");
    assertThat(
            filtered(
                Filter.ACTION, "exempted", ReportSection.VIOLATIONS, "name exemption resolved"))
        .containsExactly("a base/legacy 110");
    assertThatThrownBy(() -> filtered(Filter.POLICY, "teir", ReportSection.VIOLATIONS, "name"))
        .hasMessageStartingWith("the history knows no policy \"teir\"");
  }

  @Test
  void theTrendAndTheCsvShowTheSameHistory() throws Exception {
    writeThreeHours();
    assertThat(history.reader(30, 170, Map.of()).trend(ChronoUnit.HOURS).items())
        .map(point -> StoredHistory.cells(point, "time open opened resolved clustersWithGaps hits"))
        .containsExactly(
            "0 1 0 0 0 {\"exempted\":5}", "60 1 1 1 0 {\"exempted\":7}", "120 1 0 0 0 {}");

    StringWriter csv = new StringWriter();
    ReportFormat.CSV.write(
        history.reader(0, 100, Map.of()), List.of(ReportSection.VIOLATIONS), csv);
    assertThat(csv.toString().split("\r\n"))
        .containsExactly(
            "cluster,set,policy,action,apiVersion,kind,namespace,name,message,firstSeen,resolved,resolution,untracked,exemption",
            "prod,base,tier/everywhere,deny,v1,Pod,shop,b,'=1+1,2020-03-01T00:10:00Z,2020-03-01T01:50:00Z,cleared,,");
  }
}
