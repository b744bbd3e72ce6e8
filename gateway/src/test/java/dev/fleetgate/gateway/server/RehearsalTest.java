package dev.fleetgate.gateway.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RehearsalTest {
  /** Nothing else would notice, as a start goes on without it. */
  @Test
  void itsCallArrives() throws Exception {
    assertThat(Rehearsal.run()).isTrue();
  }
}
