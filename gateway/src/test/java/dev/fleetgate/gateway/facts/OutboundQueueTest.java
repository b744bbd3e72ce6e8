package dev.fleetgate.gateway.facts;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutboundQueueTest {
  private final OutboundQueue queue = new OutboundQueue();
  private final List<String> started = new ArrayList<>();
  private final Deque<Promise<Void>> running = new ArrayDeque<>();

  private void submit(String owner, String destination, int count) {
    for (int i = 0; i < count; i++) {
      queue.submit(
          new OutboundQueue.Lane(owner, destination, OutboundQueue.RUNNING_IN_A_LANE),
          () -> {
            started.add(owner + " " + destination);
            running.add(Promise.promise());
            return running.getLast().future();
          });
    }
  }

  @Test
  void aSlowDestinationLeavesRoomForOthersAndItsOwnersTakeTurns() {
    for (int i = 0; i < 4; i++) {
      submit("early" + i, "slow", 100);
    }
    submit("late", "slow", 1);
    submit("late", "fast", 1);
    assertThat(started).hasSize(33).endsWith("late fast");

    for (int i = 0; i < 5; i++) {
      running.remove().fail("timed out");
    }
    assertThat(started).hasSize(38).contains("late slow");
  }

  @Test
  void anOwnerWithEndlessDestinationsLeavesRoomForOthers() {
    for (int i = 0; i < 2000; i++) {
      submit("greedy", "host" + i, 2);
    }
    assertThat(started).hasSize(64);
    submit("other", "host0", 8);
    assertThat(started).hasSize(72);

    while (!running.isEmpty()) {
      running.remove().complete();
    }
    assertThat(started).hasSize(72 + 512);
  }
}
