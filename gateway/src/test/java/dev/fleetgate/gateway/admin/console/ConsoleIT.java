package dev.fleetgate.gateway.admin.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** The console of the built jar, in a browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@SuppressWarnings("NullAway.Init") // JUnit runs start first.
class ConsoleIT {
  private static final String TOKEN = "console-test-token-0123456789abcdef";
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>";
  private static final String EXEMPTION =
      """
      ---
      apiVersion: fleetgate.dev/v1
      kind: Exemption
      metadata: {name: %s}
      spec: {policies: [tier], namespaces: [old], reason: Moving out, expires: '%s'}
      """;

  @TempDir private static Path folder;
  private static Browser browser;
  private static Jar jar;
  private static Endpoint gateway;
  private static String origin;

  @BeforeAll
  static void start() throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write("admin.token", TOKEN);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write(
        "policies/exemptions.yaml",
        EXEMPTION.formatted("distant", "2999-01-01")
            + EXEMPTION.formatted("lapsed", "2020-01-01")
            + EXEMPTION.formatted("closing", Instant.now().plus(Duration.ofDays(3))));
    workspace.write(
        "clean.yaml",
        Workspace.shop("gold") + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: lab}}");
    workspace.write("locked.token", TOKEN + "-of-a-cluster");
    workspace.write(
        "crowded.yaml",
        Workspace.shop("gold")
            + IntStream.range(0, 1250)
                .mapToObj(
                    i ->
                        "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, namespace: shop}}\n"
                            .formatted(i))
                .collect(Collectors.joining()));
    workspace.write("marked.yaml", Workspace.shop("'" + MARKUP + "message'"));
    workspace.write(
        "partial.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: stray, namespace: gone}}");
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0, tokenFile: admin.token}
        audit: {interval: 10m}
        decisions: {record: all, consoleUrl: "https://console.example.com"}
        policySets: [{name: all, path: policies}]
        clusters:
          - {name: clean, snapshot: clean.yaml, auth: none}
          - {name: crowded, snapshot: crowded.yaml, auth: none, observe: true}
          - {name: locked, snapshot: clean.yaml, auth: {tokenFile: locked.token}}
          - {name: marked, snapshot: marked.yaml, auth: none}
          - {name: partial, snapshot: partial.yaml, auth: none}
        """);
    jar = Jar.serve(workspace);
    browser = new Browser(folder);
    gateway = jar.endpoint(workspace);
    origin = gateway.admin("/healthz").uri().resolve("/").toString();
    await()
        .atMost(Jar.TIMEOUT)
        .until(() -> !admin("/api/v1/violations").body().contains("pending"));
    deny("clean", "web", "developer");
    deny("clean", "worker", "deployer");
    gateway.post("/clusters/locked/validate", Reviews.review(Reviews.request("shop", "gold")));
    gateway.validate("crowded", Reviews.request("shop", "tin"));
    // The browser keeps the password for the tests, as it does after its prompt.
    browser.open(origin.replace("//", "//operator:" + TOKEN + "@"));
    browser.shows("#connection", "Connected");
    assertThat(browser.requests()).isNotEmpty();
    browser.open(origin);
  }

  @AfterAll
  static void stop() {
    try (Jar running = jar;
        Browser open = browser) {
      // Closes whichever of them started.
    }
  }

  @AfterEach
  void nothingLeftTheOriginOrWentWrong() {
    assertThat(browser.requests())
        // The browser's own icon for a date field is a data URL.
        .allMatch(
            url -> url.startsWith(origin) || url.equals("about:blank") || url.startsWith("data:"));
    assertThat(browser.consoleErrors())
        .filteredOn(text -> jar.process().isAlive() || !text.contains("net::ERR_"))
        .isEmpty();
  }

  private static HttpResponse<String> admin(String path) {
    return gateway.admin(path, "Authorization", "Bearer " + TOKEN);
  }

  private static String deny(String cluster, String name, String user) {
    MapValue request =
        Reviews.request("shop", "tin")
            .with("name", new StringValue(name))
            .with("object", Json.parse(Reviews.pod(name, "tin")))
            .with("userInfo", MapValue.builder().put("username", user).build());
    String denial = Endpoint.verdict(gateway.validate(cluster, request));
    assertThat(denial).contains("the tier must be");
    await().until(() -> admin("/api/v1/decisions/" + request.at("uid").text()).statusCode() == 200);
    return denial;
  }

  @Test
  void theKeyboardLeadsFromTheFleetToADenialsExplanation() {
    browser.visit("#/fleet");
    browser.shows("#content", "Healthy clusters", "4 of 5", "Failing", "HTTP 401");
    browser.tabTo("clean");
    browser.press(Keys.ENTER);
    browser.shows("main", "Cluster clean", "shop/web", "the cluster lacks native: true");
    browser.tabTo("shop/web");
    browser.press(Keys.ENTER);
    browser.shows(
        "#content",
        "Denied",
        "Pod shop/web",
        "the tier must be gold",
        "Policies that acted",
        "tier/tier",
        "tier.yaml:10",
        "object.metadata.labels.tier == params.data.tier",
        "object.metadata.labels.tier = \"tin\"",
        "Param ConfigMap shop/tier",
        "Facts",
        "ConfigMap",
        "Request",
        "developer",
        "example.com/main:1");
  }

  @Test
  void theLinkInADenialOpensItsDecision() {
    browser.visit(deny("marked", "linked", "developer").replaceFirst("(?s).*example.com/#", "#"));
    browser.shows("#content", "Denied", "Pod shop/linked", "in marked");
  }

  @Test
  void markupInANameAUserOrAMessageStaysText() {
    deny("marked", MARKUP + "name", MARKUP + "user");
    browser.visit("#/decisions?cluster=marked");
    browser.shows("tbody", MARKUP + "name", MARKUP + "user");
    assertThat(browser.all("main img, main b")).isEmpty();
    browser.all("tbody a").get(0).sendKeys(Keys.ENTER);
    browser.shows(".outcome", MARKUP + "name", MARKUP + "message");
    browser.shows(".columns", MARKUP + "message", MARKUP + "user", MARKUP + "name");
    assertThat(browser.all("main img, main b")).isEmpty();
  }

  @Test
  void aFilterIsALinkThatCanBeSharedAndAStepBack() {
    browser.visit("#/decisions?cluster=clean");
    browser.shows("tbody", "Denied");
    browser.lists("tbody th", "shop/worker", "shop/web");
    browser.tabTo("User");
    browser.press("deploy");
    browser.lists("tbody th", "shop/worker");
    String link = browser.url();

    browser.back();
    browser.lists("tbody th", "shop/worker", "shop/web");
    assertThat(browser.all("[name=user]").get(0).getDomProperty("value")).isEmpty();

    browser.open(link);
    browser.lists("tbody th", "shop/worker");
    assertThat(browser.all("[name=user]").get(0).getDomProperty("value")).isEqualTo("deploy");
  }

  @Test
  void newDecisionsArriveAndLeaveTheFocusAlone() {
    deny("marked", "first", "scaler");
    browser.visit("#/decisions?user=scaler");
    browser.lists("tbody th", "shop/first");
    browser.tabTo("Pause");
    deny("marked", "second", "scaler");
    browser.lists("tbody th", "shop/second", "shop/first");
    assertThat(browser.focused().getText()).isEqualTo("Pause");
    browser.press(Keys.ENTER);
    browser.shows("#feed", "Paused", "Resume");

    deny("marked", "third", "scaler");
    browser.open(browser.url());
    browser.lists("tbody th", "shop/second", "shop/first");
  }

  @Test
  void olderAndNewerPageBothWaysAndBackKeepsThePlace() {
    for (int i = 0; i < 51; i++) {
      gateway.validate(
          "marked", Reviews.request("away", "tin").with("name", new StringValue("pod-" + i)));
    }
    await().until(() -> admin("/api/v1/decisions?name=pod-50").body().contains("away"));
    browser.visit("#/decisions?verdict=denied&name=Away/Pod");
    browser.shows("tbody", "Denied", "away/pod-50", "unknown namespace");
    browser.follow("Older");
    browser.lists("tbody th", "away/pod-0");
    browser.follow("Newer");
    browser.follow("away/pod-1");
    browser.shows(".outcome", "Denied (unknown namespace)");
    browser.back();
    browser.finds("document.activeElement.textContent === 'away/pod-1' && scrollY > 0");

    browser.resize(500, 900);
    try {
      browser.finds("document.activeElement.getBoundingClientRect().right < innerWidth");
      browser.finds("document.documentElement.scrollWidth <= innerWidth");
    } finally {
      browser.resize(1400, 1000);
    }
  }

  @Test
  void aMutationLeadsToTheDenialThatFollowedIt() {
    MapValue request =
        Reviews.request("shop", "tin")
            .with("name", new StringValue("twice"))
            .with("object", Json.parse("{\"metadata\": {\"generation\": 9007199254740993}}"));
    gateway.post("/clusters/marked/mutate", Reviews.review(request));
    deny("marked", "twice", "developer");
    browser.visit("#/decisions/" + request.at("uid").text());
    browser.shows("#content", "Passed mutation", "Then, in validation: Denied", "9007199254740993");
    browser.follow("Open the validation");
    browser.shows(".outcome", "Denied", "shop/twice");
  }

  @Test
  void aPolicyFilterHidesTheClustersThatComply() {
    browser.visit("#/audit?policy=tier");
    browser.lists(".grid tbody th", "crowded", "partial");
    browser.shows("#content", "3 other clusters are not shown");
  }

  @Test
  void anIncompleteAuditDoesNotLookLikeZero() {
    browser.visit("#/audit");
    browser.lists(".grid tbody th", "partial", "crowded", "clean", "locked", "marked");
    browser.lists(".grid td.cell", "?", "?", "1,250", "1,250", "0", "0", "0", "0", "0", "0");
    List<WebElement> cells = browser.all(".grid td.cell");
    assertThat(cells.get(1).getCssValue("background-image")).contains("gradient");
    assertThat(cells.get(5).getCssValue("background-image")).isEqualTo("none");

    browser.tabTo("partial");
    browser.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT);
    assertThat(browser.focused().getAccessibleName()).startsWith("partial, tier/tier: incomplete");
    browser.press(Keys.ENTER);
    browser.shows("#content", "incomplete", "It skipped", "gone/stray");
  }

  @Test
  void policiesHaveTheirActionAndExemptionsTheirExpiry() {
    browser.visit("#/policies");
    browser.shows("tbody", "tier/tier", "all", "deny", "1 observing", "1 observed");
    browser.visit("#/exemptions");
    browser.shows(
        "tbody", "lapsed", "Expired", "namespaces old", "closing", "In 3 days", "distant");
  }

  @Test
  void theSwitchChangesTheTheme() {
    WebElement body = browser.all("body").get(0);
    String light = body.getCssValue("background-color");
    browser.all("#theme").get(0).sendKeys("Dark");
    assertThat(body.getCssValue("background-color")).isNotEqualTo(light);
  }

  @Test
  void theFilesAreBehindTheGuardAndAStrictPolicy() {
    assertThat(gateway.admin("/").statusCode()).isEqualTo(401);
    assertThat(gateway.admin("/console/main.js").statusCode()).isEqualTo(401);
    assertThat(admin("/console/absent.js").statusCode()).isEqualTo(404);
    assertThat(admin("/console/../demo/fleetgate.yaml").statusCode()).isEqualTo(404);
    assertThat(admin("/").headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  @Order(Integer.MAX_VALUE - 2)
  void aHaltedRolloutNamesWhoWouldHaveBeenDenied() throws IOException {
    Workspace workspace = new Workspace(folder);
    String config = Files.readString(folder.resolve("fleetgate.yaml"));
    workspace.write(
        "fleetgate.yaml",
        config.replace("path: policies}", "path: policies, rollout: {stages: [{trial: 1h}]}}"));
    await().atMost(Jar.TIMEOUT).until(() -> admin("/api/v1/rollouts").body().contains("complete"));
    Path strict = workspace.write("policies/strict.yaml", Workspace.denyAll("none at all"));
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () -> {
              gateway.validate("clean", Reviews.request("shop", "gold"));
              return admin("/api/v1/rollouts").body().contains("halted");
            });

    browser.visit("#/rollouts");
    browser.shows(
        "#content", "it would have denied", "developer", "CREATE Pod shop/web", "none at all");
    Files.delete(strict);
    workspace.write("fleetgate.yaml", config);
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () ->
                !admin("/api/v1/rollouts").body().contains("stages")
                    && !admin("/api/v1/policies").body().contains("deny/deny"));
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void brokenSetsAreNamedAndAnUnavailableOneDegradesItsCluster() throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/typo.yaml", "kind: [");
    workspace.write("team/typo.yaml", "kind: [");
    String team = "{name: team, path: team, namespaces: [lab]}";
    workspace.write(
        "fleetgate.yaml",
        Files.readString(folder.resolve("fleetgate.yaml"))
            .replace("path: policies}", "path: policies}, " + team));
    await().until(() -> admin("/api/v1/clusters").body().contains("team/typo.yaml"));

    browser.visit("#/fleet");
    browser.shows(
        "#content",
        "Policy set all has errors",
        "is still in force",
        "policies/typo.yaml",
        "Tenant policy set team has errors",
        "team/typo.yaml",
        "Degraded");
    browser.visit("#/exemptions");
    browser.shows("#content", "A change was refused", "Policy set all is stale");
    browser.visit("#/fleet/clean");
    browser.shows("#content", "Policy set team is unavailable", "Settings", "stale", "unavailable");

    MapValue request = Reviews.request("lab", "gold");
    assertThat(Endpoint.verdict(gateway.validate("clean", request))).startsWith("503");
    await().until(() -> admin("/api/v1/decisions/" + request.at("uid").text()).statusCode() == 200);
    browser.visit("#/decisions?verdict=denied&namespace=lab");
    browser.follow("lab/web");
    browser.shows("#content", "Denied (facts unavailable)", "lab/web", "Code", "503");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aGatewayThatIsGoneDoesNotLookWell() {
    browser.visit("#/fleet");
    browser.shows("#content", "Healthy");
    jar.close();
    browser.shows("#failure", "Cannot read from the gateway", "What is below is from");
    browser.shows("#connection", "Not connected");
  }

  @Nested
  class WithTwoReplicasBehindAProxy extends ConsoleFigures {
    WithTwoReplicasBehindAProxy() {
      super(browser);
    }
  }
}
