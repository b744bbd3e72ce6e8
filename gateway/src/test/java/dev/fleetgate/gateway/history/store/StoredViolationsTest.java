package dev.fleetgate.gateway.history.store;

import static dev.fleetgate.gateway.audit.ClusterAudit.Coverage.COMPLETE;
import static dev.fleetgate.gateway.audit.ClusterAudit.Coverage.INCOMPLETE;
import static dev.fleetgate.gateway.audit.ClusterAudit.Coverage.NOT_AUDITABLE;
import static dev.fleetgate.gateway.history.store.StoredHistory.TIER;
import static dev.fleetgate.gateway.history.store.StoredHistory.denial;
import static dev.fleetgate.gateway.history.store.StoredHistory.exempted;
import static dev.fleetgate.gateway.history.store.StoredHistory.pod;
import static dev.fleetgate.gateway.history.store.StoredHistory.rows;
import static dev.fleetgate.gateway.history.store.StoredHistory.spool;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.BaseEncoding;
import dev.fleetgate.gateway.audit.AuditViolation;
import dev.fleetgate.gateway.audit.ObjectRef;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.gateway.history.report.ReportSection;
import dev.fleetgate.gateway.testing.Databases;
import dev.fleetgate.gateway.testing.TestClock;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.registry.GroupVersionKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
class StoredViolationsTest {
  private static final String LIFE = "name firstSeen resolved resolution";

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
  void aViolationLastsFromFirstSeenToResolvedAndUnchangedAuditsAddNoRow() throws Exception {
    history.audit(10, denial(pod("a"), "bad"), denial(pod("b"), "one"), denial(pod("b"), "two"));
    history.audit(20, denial(pod("b"), "two"), denial(pod("b"), "one"), denial(pod("a"), "bad"));
    history.audit(30, denial(pod("b"), "two"));
    history.audit(40, denial(pod("b"), "two, reworded"), denial(pod("a"), "bad"));
    history.audit(35);

    assertThat(history.violations(LIFE + " message"))
        .containsExactly(
            "a 10 30 cleared bad", "b 10 30 cleared one", "b 10 - - two, reworded", "a 40 - - bad");
    assertThat(
            rows(history.reader(0, 50, Map.of()), ReportSection.AUDITS, "from to audits complete"))
        .containsExactly("10 40 4 true");
    assertThat(rows(history.reader(31, 39, Map.of()), ReportSection.VIOLATIONS, "name"))
        .containsExactly("b");
  }

  @Test
  void anAuditResolvesOnlyWhatItCouldSee() throws Exception {
    ObjectRef secret = new ObjectRef("v1", "Secret", "shop", "unlisted", "");
    history.audit(
        10,
        Stream.of(pod("mended"), pod("undetermined"), pod("orphan"), secret)
            .map(object -> denial(object, "bad"))
            .toArray(AuditViolation[]::new));
    history.audit(20, INCOMPLETE, Set.of(), spool(List.of()));
    history.audit(25, null, Set.of("base"), spool(List.of()));
    AuditSpool partly = spool(List.of());
    partly.listedAll(new GroupVersionKind("v1", "Pod"), "", List.of(TIER));
    partly.listedAll(new GroupVersionKind("v1", "Secret"), "other", List.of(TIER));
    partly.undetermined(pod("undetermined"), TIER);
    partly.undetermined(pod("orphan"), null);
    history.audit(30, INCOMPLETE, Set.of(), partly);
    AuditSpool orphaned = spool(List.of());
    orphaned.undetermined(pod("orphan"), null);
    history.audit(40, COMPLETE, Set.of(), orphaned);

    assertThat(history.violations(LIFE))
        .containsExactly(
            "mended 10 30 cleared",
            "undetermined 10 40 cleared",
            "orphan 10 - -",
            "unlisted 10 40 cleared");
    assertThat(history.gaps(50))
        .containsExactly("prod audit_incomplete 20 25", "prod audit_incomplete 30 40");
  }

  @Test
  void aViolationThatEndsUnmendedSaysWhy() throws Exception {
    history.audit(10, denial(pod("a"), "bad"), denial(pod("b"), "bad"));
    history.audit(
        20,
        exempted(pod("a"), "legacy"),
        new AuditViolation(TIER, PolicyResult.Effect.WARN, pod("b"), "bad", null));
    history.audit(30, null, Set.of(), spool(List.of()));
    history.audit(40, denial(pod("c"), "bad"));
    history.audit(50, NOT_AUDITABLE, Set.of(), spool(List.of()));

    assertThat(history.violations(LIFE + " action untracked"))
        .containsExactly(
            "a 10 20 exempted deny -",
            "b 10 20 superseded deny -",
            "b 20 30 policy_removed warn -",
            "c 40 - not_auditable deny 50");
  }

  @Test
  void aRemovedClustersViolationsAreNotResolvedAndGoOnIfItReturns() throws Exception {
    List<Long> served = history.serve(history.run, 0, "prod");
    history.audit(10, denial(pod("a"), "bad"));
    history.end(history.run, 20, served);
    history.beat(history.run, 21, Heartbeat.Duty.FIND_REMOVED_CLUSTERS);

    assertThat(history.violations(LIFE + " untracked"))
        .containsExactly("a 10 - cluster_removed 21");
    assertThat(history.gaps(30)).containsExactly("prod cluster_removed 21 30");
    assertThat(rows(history.reader(22, 30, Map.of()), ReportSection.VIOLATIONS, "name")).isEmpty();

    history.serve(StoredHistory.run("other shard", "host-b", 40), 40, "prod");
    assertThat(history.violations(LIFE + " untracked")).containsExactly("a 10 - - -");
    assertThat(history.gaps(40)).containsExactly("prod no_gateway 20 40");
  }

  /** The findings cross batches and pages, and outgrow the spool's memory. */
  @Test
  void theOpenViolationsAreAlwaysThoseOfTheLastAudit() throws Exception {
    Random random = new Random(7);
    for (int round = 1; round <= 3; round++) {
      List<AuditViolation> found = new ArrayList<>();
      for (int i = 0; i < 2500; i++) {
        for (int left = random.nextInt(3); left > 0; left--) {
          byte[] noise = new byte[random.nextInt(2) * 48];
          random.nextBytes(noise);
          found.add(denial(pod("p" + i), "m" + BaseEncoding.base64().encode(noise)));
        }
      }
      history.audit(round * 10, COMPLETE, Set.of(), spool(found));
      assertThat(
              rows(
                      history.reader(round * 10 + 1, 99, Map.of()),
                      ReportSection.VIOLATIONS,
                      "name message")
                  .stream()
                  .sorted()
                  .toList())
          .isEqualTo(
              found.stream()
                  .map(each -> each.object().name() + " " + each.message())
                  .sorted()
                  .toList());
    }
  }

  @Test
  void retentionKeepsWhatStillStandsAndForgetsClustersThatLeft() throws Exception {
    history.serve(history.run, 0, "prod");
    history.audit(
        10, denial(pod("old"), "bad"), denial(pod("open"), "bad"), denial(pod("recent"), "bad"));
    history.audit(20, denial(pod("open"), "bad"), denial(pod("recent"), "bad"));
    history.audit(200, denial(pod("open"), "bad"));
    history.beat(history.run, 200);

    TestClock clock = new TestClock(StoredHistory.at(200));
    HistoryRetention retention =
        new HistoryRetention(
            Duration.ofMinutes(80), clock, clock, StoredHistory.run("gate", "host-a", 200));
    apply(retention);
    assertThat(history.violations("name")).containsExactly("open", "recent");
    // The reader's own configuration has a longer retention.
    assertThat(StoredHistory.cells(history.reader(0, 200, Map.of()).heading(), "recordedSince"))
        .isEqualTo("120");

    clock.jump(Duration.ofDays(1000));
    apply(retention);
    assertThat(history.violations("name")).containsExactly("open", "recent");
    clock.pass(Duration.ofDays(1));
    apply(retention);
    for (String table : List.of("violations", "audits", "spans", "runs", "clusters")) {
      assertThat(history.count(table)).as(table).isZero();
    }
  }

  private void apply(HistoryRetention retention) throws DatabaseException {
    boolean more = true;
    while (more) {
      more = history.database.write(StoredHistory.LIMIT, retention::step);
    }
  }
}
