package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;

/** The reports of {@code review}, for one cluster and for several. */
class ReviewReportsTest {
  private Workspace workspace;
  private Path input;

  @BeforeEach
  void createFleet(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("gold.yaml", Workspace.shop("gold"));
    workspace.write("tin.yaml", Workspace.shop("tin"));
    workspace.configure(
        "{name: a, snapshot: gold.yaml, auth: none, labels: {env: prod}}",
        "{name: b, snapshot: gold.yaml, auth: none, labels: {env: prod}}",
        "{name: c, snapshot: tin.yaml, auth: none, labels: {env: test}}",
        "{name: down, kubeconfig: missing, auth: none, labels: {env: edge}}");
    input =
        workspace.write(
            "my app.yaml", ReviewBundleTest.port("a", 1) + "\n---\n" + Reviews.pod("web", "gold"));
  }

  private Ran review(Object... options) {
    return Ran.command(
        "review",
        workspace.config(),
        Stream.concat(Stream.of(options), Stream.of("-n=shop", input)).toArray());
  }

  @Test
  void textShowsWhereClustersDifferAndAnUnreadableOneHidesNothing() {
    Ran ran = review("--all").expect(2);
    assertThat(ran.out().replace(input.toString(), "app"))
        .isEqualTo(
            """
            app:1: ConfigMap shop/a: allowed in all 3 clusters that answered
            app:3: Pod shop/web: differs
              allowed in a, b
              denied (422) in c
                ValidatingAdmissionPolicy 'tier' with binding 'tier' denied request: the tier must be tin

            SET  POLICY     DENY
            all  tier/tier  1

            a, b: 2 objects: 2 allowed, 0 denied
            c: 2 objects: 1 allowed, 1 denied
            down: not judged, as it could not be read
            """);
    assertThat(ran.err()).contains("cannot read cluster \"down\"");
  }

  @Test
  void aMessageThatNamesItsClusterIsNoDifference() {
    input = workspace.write("new.yaml", ReviewBundleTest.port("a", 1).replace("shop", "new"));
    assertThat(review("-l", "env in (prod, test)").expect(1).out())
        .contains("denied (403) in all 3 clusters", "is unknown to this cluster");
  }

  @Test
  void jsonForSeveralClustersHasEachDistinctResultOnce() {
    Value report = Json.parse(review("--cluster=a", "--cluster=c", "-o=json").expect(1).out());
    assertThat(report.at("reviews").items())
        .map(
            each ->
                each.at("name").text()
                    + " "
                    + Json.text(each.at("clusters"))
                    + " "
                    + Json.text(each.at("differs")))
        .containsExactly("a [\"a\",\"c\"] false", "web [\"a\"] true", "web [\"c\"] true");
    assertThat(report.at("clusters").items().get(1).at("denied")).isEqualTo(new IntValue(1));
  }

  @Test
  void jsonForOneClusterKeepsItsReleasedFields() {
    Value report = Json.parse(review("--cluster=c", "-o=json").expect(1).out());
    assertThat(report.at("cluster").text()).isEqualTo("c");
    assertThat(((MapValue) report.at("reviews").items().get(1)).keys())
        .contains("file", "line", "kind", "namespace", "name", "allowed", "verdict")
        .contains("code", "reason", "message", "warnings", "results");
    assertThat(report.at("summary").at("policies").items().get(0).at("deny"))
        .isEqualTo(new IntValue(1));
    assertThat(review("--cluster=down", "-o=json").expect(2).out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "--explain, 'exactly one of --cluster, --all and --selector'",
    "--selector=env=none, has no cluster with env=none",
    "--selector=env>1, is not a label selector",
    "--selector=, is not a label selector"
  })
  void aChoiceOfNoClusterIsNoPass(String option, String error) {
    assertThat(review(option).expect(2).err()).contains(error);
  }

  @Test
  void aSnapshotStandsInForACluster() {
    review("--cluster=down", "--snapshot", workspace.folder().resolve("gold.yaml")).expect(0);
    workspace.write("taken/down.json", Reviews.pod("other", "tin"));
    assertThat(
            review("-l=env=edge", "--snapshot", workspace.folder().resolve("taken"))
                .expect(1)
                .out())
        .contains("namespace \"shop\" is unknown");
  }

  @Test
  void sarifNamesTheRuleTheLineAndTheClusters() throws IOException {
    Path file = workspace.folder().resolve("out.sarif");
    review("--all", "--sarif", file).expect(2);
    Value run = Json.parse(Files.readString(file)).at("runs").items().get(0);
    Value result = Iterables.getOnlyElement(run.at("results").items());
    Value place = result.at("locations").items().get(0).at("physicalLocation");
    assertThat(result.at("level").text()).isEqualTo("error");
    assertThat(result.at("message").at("text").text())
        .startsWith("Pod shop/web in c: ")
        .endsWith("must be tin");
    assertThat(URI.create(place.at("artifactLocation").at("uri").text()).getPath())
        .endsWith("/my app.yaml");
    assertThat(place.at("region").at("startLine")).isEqualTo(new IntValue(3));
    assertThat(run.at("tool").at("driver").at("rules").items())
        .map(rule -> rule.at("id").text())
        .containsExactly(result.at("ruleId").text())
        .containsExactly("all/tier/tier");
    assertThat(run.at("invocations").items().get(0).at("executionSuccessful"))
        .isEqualTo(BoolValue.FALSE);
  }

  @Test
  void junitSurvivesAnyText() throws Exception {
    workspace.write("tin.yaml", Workspace.shop("\"<a>&]]>\\u0001\\uFFFF\\U0001F600\""));
    Path file = workspace.folder().resolve("out.xml");
    review("--all", "--junit", file).expect(2);
    Element suites =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(file.toFile())
            .getDocumentElement();
    assertThat(Stream.of("tests", "failures", "errors").map(suites::getAttribute))
        .containsExactly("3", "1", "1");
    Element failure = (Element) suites.getElementsByTagName("failure").item(0);
    assertThat(failure.getTextContent()).contains("the tier must be <a>&]]>  😀");
    assertThat(((Element) failure.getParentNode()).getAttribute("line")).isEqualTo("3");
  }

  @Test
  void aSetsOwnerAndHelpUrlReachEveryFormat() throws IOException {
    String contact = "path: policies, owner: platform, helpUrl: 'https://example.com/tiers'";
    workspace.write(
        "fleetgate.yaml", Files.readString(workspace.config()).replace("path: policies", contact));
    for (String format : List.of("text", "json", "sarif", "junit")) {
      assertThat(review("--cluster=c", "-o", format).expect(1).out())
          .contains("platform", "https://example.com/tiers");
    }
  }
}
