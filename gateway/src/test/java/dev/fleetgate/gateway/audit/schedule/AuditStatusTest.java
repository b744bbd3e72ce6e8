package dev.fleetgate.gateway.audit.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import dev.fleetgate.gateway.audit.ClusterAudit;
import dev.fleetgate.gateway.fleet.leader.LeaderRole;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditStatusTest {
  @Test
  void aCompleteAuditIsNotTrustedWhileNoReplicaCanRepeatIt() {
    ClusterAudit audit =
        new ClusterAudit("one", Instant.EPOCH, Instant.EPOCH, 1, 0, List.of(), List.of());
    AuditStatus audited =
        AuditStatus.NONE
            .withRole(LeaderRole.LEADER)
            .withResult(
                new AuditStatus.Last(
                    new AuditResult(audit, List.of()),
                    "r",
                    new AuditInputs(List.of(), MapValue.EMPTY, ""),
                    List.of(),
                    HashMultiset.create()));
    AuditStatus blocked = audited.withRole(new LeaderRole.Unknown("no answer"));

    assertThat(audited.complete()).isTrue();
    assertThat(blocked.complete()).isFalse();
    assertThat(blocked.last()).isEqualTo(audited.last());
  }
}
