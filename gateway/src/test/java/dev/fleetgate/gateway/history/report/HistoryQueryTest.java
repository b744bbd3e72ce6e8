package dev.fleetgate.gateway.history.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryQueryTest {
  private static final Instant NOW = Instant.parse("2026-12-15T12:00:00Z");

  @ParameterizedTest
  @CsvSource({
    "2026-11-01,2026-11-30,2026-11-01T00:00:00Z,2026-12-01T00:00:00Z",
    "2026-11-01,2026-11-01,2026-11-01T00:00:00Z,2026-11-02T00:00:00Z",
    "'','',2026-11-15T12:00:00.001Z,2026-12-15T12:00:00.001Z",
    "2026-11-01T08:00:00+02:00,2026-11-01t09:00:00.5z,2026-11-01T06:00:00Z,2026-11-01T09:00:00.500Z",
    "2026-11-01 08:00:00+02:00,2026-11-01T09:00:00 01:00,2026-11-01T06:00:00Z,2026-11-01T08:00:00Z"
  })
  void readsDatesAndTimes(String from, String to, Instant start, Instant end) throws Exception {
    assertThat(HistoryQuery.parse(from, to, Map.of(), NOW))
        .isEqualTo(new HistoryQuery(start, end, Map.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "yesterday,must be a date",
    "2026-02-30,must be a date",
    "2026-11-01T08:00:00,with a zone",
    "+999999999-01-01T00:00:00Z,must be a date",
    "2027-01-01,before to"
  })
  void refusesOtherStarts(String from, String error) {
    assertThatThrownBy(() -> HistoryQuery.parse(from, "2026-12-01", Map.of(), NOW))
        .hasMessageContaining(error);
  }
}
