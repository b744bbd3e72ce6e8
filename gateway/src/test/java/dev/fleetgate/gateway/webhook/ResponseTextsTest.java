package dev.fleetgate.gateway.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problem;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What follows the policies' own words in a denial and in warnings. */
@SuppressWarnings("NullAway.Init") // JUnit sets the fields.
class ResponseTextsTest {
  private static final String SETS =
      """
      - {name: a, path: a, owner: "%s", helpUrl: "https://example.com/a"}
      - {name: b, path: b}
      - {name: c, path: c, namespaces: [shop], helpUrl: "https://example.com/c"}
      - {name: d, path: d, mode: warn, owner: Dee}
      - {name: e, path: e, mode: shadow, owner: Eve}
      """;

  @TempDir private Path folder;
  private Workspace workspace;

  @BeforeEach
  void writeSets() {
    workspace = new Workspace(folder);
    workspace.write("one.yaml", Workspace.shop("gold"));
    for (String set : List.of("a", "b", "c", "d", "e")) {
      workspace.write(set + "/deny.yaml", Workspace.denyAll("says " + set));
    }
  }

  private Path configure(String sets, String more) {
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        clusters: [{name: one, snapshot: one.yaml, auth: none}]
        policySets:
        %s
        %s
        """
            .formatted(sets, more));
  }

  @Test
  void aDenialLinksToItsRecordAndEndsWithTheSetsThatDenied() {
    configure(
        SETS.formatted("Ann"), "decisions: {record: all, consoleUrl: 'https://example.com/gate/'}");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Endpoint gateway = served.endpoint();
      Value response =
          gateway.validate(
              "one", Reviews.request("shop", "gold").with("uid", new StringValue("u/1")));
      String message = response.at("status").at("message").text();

      String route = "/api/v1/decisions/u%2F1?cluster=one";
      await().until(() -> gateway.admin(route).statusCode() == 200);
      String recorded = Json.parse(gateway.admin(route).body()).at("message").text();
      assertThat(recorded).hasLineCount(3).endsWith("says c");
      assertThat(message)
          .isEqualTo(
              recorded
                  + """

                  Decision: https://example.com/gate/#/decisions/u%2F1?cluster=one
                  Policy set "a": owner: Ann; help: https://example.com/a
                  Policy set "c": help: https://example.com/c""");
      assertThat(response.at("warnings").items())
          .map(Value::text)
          .hasSize(2)
          .endsWith("Policy set \"d\": owner: Dee");
    }

    assertThat(Ran.command("replay", configure(SETS.formatted("Bob"), "")).expect(0).out())
        .contains("1 replayed: 0 newly denied, 0 newly allowed");
  }

  @Test
  void aContactNeverGetsAWarningCut() {
    workspace.write("d/deny.yaml", Workspace.denyAll("x".repeat(4010)));
    configure("- {name: d, path: d, mode: warn, owner: Dee}", "");
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      Value response = served.endpoint().validate("one", Reviews.request("shop", "gold"));
      assertThat(response.at("warnings").items())
          .map(Value::text)
          .singleElement()
          .asString()
          .endsWith("x".repeat(4010));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          owner: "a\\nb"                    | decisions: {}                                          | must be one line
          helpUrl: "javascript:alert(1)"    | decisions: {}                                          | must be an http or https URL
          helpUrl: "https://u:p@example.com" | decisions: {}                                         | without a user
          owner: a | decisions: {consoleUrl: "https://example.com?a"}                              | no query
          owner: a | decisions: {consoleUrl: "https://example.com", record: none}                  | no decision to link to
          owner: a | `decisions: {consoleUrl: "https://example.com"}\\nreplicas: {leaseNamespace: a}` | needs replicas.peers
          """)
  void aTextOrLinkThatWouldNotWorkIsRefused(String ofSet, String more, String error)
      throws IOException {
    Path config = configure("- {name: a, path: a, " + ofSet + "}", more.replace("\\n", "\n"));
    Problems problems = new Problems();
    Config.read(config, new SourceFile("fleetgate.yaml", Files.readAllBytes(config)), problems);
    assertThat(problems.errors())
        .singleElement()
        .extracting(Problem::message)
        .asString()
        .contains(error);
  }
}
