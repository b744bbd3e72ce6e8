package dev.fleetgate.gateway.decisions.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.testing.TestClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionTest {
  private static final Duration YEAR = Duration.ofDays(365);
  private static final DecisionSettings WEEK =
      new DecisionSettings(DecisionSettings.Level.ALL, 1, 1 << 20, Duration.ofDays(7), false, "");

  @TempDir private Path folder;
  private final TestClock clock = new TestClock(Instant.parse("2030-01-01T00:00:00Z"));
  private Retention retention;

  @BeforeEach
  void restart() {
    retention = new Retention(folder, clock, clock);
  }

  private Path write(String name) throws IOException {
    Path file = Files.writeString(folder.resolve(name + Segment.SUFFIX), "{}\n");
    return Files.setLastModifiedTime(file, FileTime.from(clock.instant()));
  }

  private void passHours(int hours) throws IOException {
    retention.apply(WEEK);
    for (int i = 0; i < hours; i++) {
      clock.pass(Duration.ofHours(1));
      retention.apply(WEEK);
    }
  }

  @Test
  void aClockThatJumpsAheadAndBackChangesNoRecordsLife() throws IOException {
    Path before = write("before");
    passHours(1);
    clock.jump(YEAR);
    Path during = write("during");
    passHours(3);
    clock.jump(YEAR.negated());
    passHours(7 * 24 - 4);
    assertThat(before).exists();

    passHours(1);
    assertThat(before).doesNotExist();
    assertThat(during).exists();
    passHours(4);
    assertThat(during).doesNotExist();
  }

  @Test
  void aClockThatJumpsBackAndAheadDeletesNothing() throws IOException {
    Path before = write("before");
    passHours(1);
    clock.jump(YEAR.negated());
    passHours(3);
    clock.jump(YEAR);
    passHours(48);
    assertThat(before).exists();
  }

  @Test
  void aStartLongAfterTheLastRecordBelievesTheClockAfterADay() throws IOException {
    Path before = write("before");
    clock.jump(YEAR);
    restart();
    passHours(23);
    assertThat(before).exists();
    passHours(1);
    assertThat(before).doesNotExist();
  }
}
