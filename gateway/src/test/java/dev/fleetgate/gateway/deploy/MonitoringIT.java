package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** {@link ChartIT} compares the same queries with a running gateway's metrics. */
class MonitoringIT {
  @Test
  void theAlertsFireForTroubleAndOnlyThen() throws Exception {
    Programs.run("promtool check rules " + Queries.ALERTS).orFail();
    Programs.run("promtool test rules config/chart/monitoring/alerts.test.yaml").orFail();
  }

  @Test
  void theDashboardsQueriesAreValid(@TempDir Path folder) throws Exception {
    List<Map<String, String>> rules = new ArrayList<>();
    for (String query :
        Programs.document("config/chart/monitoring/dashboard.json").findValuesAsString("expr")) {
      rules.add(
          Map.of(
              "record", "panel" + rules.size(), "expr", query.replace("$__rate_interval", "2m")));
    }
    assertThat(rules).isNotEmpty();
    Path file = folder.resolve("rules.json");
    JsonMapper.shared()
        .writeValue(file, Map.of("groups", List.of(Map.of("name", "panels", "rules", rules))));
    assertThat(Programs.run("promtool check rules " + file).orFail())
        .contains(rules.size() + " rules found");
  }

  @Test
  void aNameThatIsNotExportedIsFound() {
    List<Queries.Query> queries =
        List.of(
            new Queries.Query("sum by (kind) (fleetgate_a{kind=\"x\"})", "{{kind}}"),
            new Queries.Query("fleetgate_b", ""),
            new Queries.Query("fleetgate_a{kind=\"y\", sort=\"x\"}", ""),
            new Queries.Query("sum by (type) (fleetgate_a)", ""),
            new Queries.Query("fleetgate_a", "{{ $labels.form }}"));
    assertThat(Queries.missingFrom("# HELP fleetgate_b\nfleetgate_a{kind=\"x\"} 1", queries))
        .containsExactly(
            "fleetgate_b",
            "fleetgate_a kind=\"y\"",
            "fleetgate_a sort=\"x\"",
            "type in sum by (type) (fleetgate_a)",
            "form in fleetgate_a");
  }
}
