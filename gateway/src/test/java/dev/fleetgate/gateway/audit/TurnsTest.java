package dev.fleetgate.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class TurnsTest {
  @Test
  void anAuditThatWaitsGoesBetweenTwoObjectsOfAnother() {
    Turns turns = new Turns(1);
    AtomicBoolean ran = new AtomicBoolean();
    turns.with(
        () -> {
          new Thread(() -> turns.with(() -> ran.set(true))).start();
          await()
              .pollInSameThread()
              .until(
                  () -> {
                    turns.offer();
                    return ran.get();
                  });
        });
    assertThat(ran).isTrue();
  }
}
