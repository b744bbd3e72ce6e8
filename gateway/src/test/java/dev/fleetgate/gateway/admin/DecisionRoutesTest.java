package dev.fleetgate.gateway.admin;

import static dev.fleetgate.gateway.admin.Client.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What someone on call asks of one morning's decisions. */
@SuppressWarnings("NullAway.Init") // JUnit runs start first.
class DecisionRoutesTest {
  private static final String REGO =
      """
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: owned}
      spec:
        crd: {spec: {names: {kind: Owned}, validation: {openAPIV3Schema: {type: object, properties: {label: {type: string}}}}}}
        targets:
          - target: admission.k8s.gatekeeper.sh
            rego: |
              package owned
              violation[{"msg": "the key is too short"}] { count(input.review.object.data.key) == 8 }
              violation[{"msg": "no host network"}] { input.review.object.spec.hostNetwork }
              violation[{"msg": msg}] {
                not input.review.object.metadata.labels[input.parameters.label] # a } in a comment
                msg := "name an owner"
              }
      ---
      apiVersion: constraints.gatekeeper.sh/v1beta1
      kind: Owned
      metadata: {name: pods}
      spec: {enforcementAction: warn, match: {kinds: [{apiGroups: [""], kinds: [Pod, Secret]}]}, parameters: {label: example.com/owner}}
      ---
      apiVersion: mutations.gatekeeper.sh/v1
      kind: AssignMetadata
      metadata: {name: stamp}
      spec: {location: metadata.labels.seen, parameters: {assign: {value: "yes"}}}
      """;
  private static final String SEVERAL_PARAMS =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: images}
      spec:
        paramKind: {apiVersion: v1, kind: ConfigMap}
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        variables: [{name: images, expression: "object.spec.containers.map(c, c.image)"}]
        validations:
          - expression: object.metadata.name != ''
          - expression: variables.images.all(i, i.startsWith(params.data.prefix))
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: everywhere}
      spec:
        policyName: images
        validationActions: [Audit]
        paramRef: {selector: {matchLabels: {for: images}}, parameterNotFoundAction: Deny}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: loose, labels: {for: images}}, data: {prefix: example.com/}}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: strict, labels: {for: images}}, data: {prefix: signed/}}
      """;
  private static final String ON_SECRETS =
      """
      validations: [
        {expression: "object.data.key != 'c2VzYW1l'", message: choose another key},
        {expression: "object.data.key != 'c2VzYW1l'", messageExpression: "'not ' + object.data.key"}]"""
          .replace("\n", "");
  private static final String PADDING = "x".repeat(20_000);

  @TempDir private static Path folder;
  private static Gateway gateway;
  private static Client api;

  @BeforeAll
  static void start() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("policies/owned.yaml", REGO);
    workspace.write("policies/images.yaml", SEVERAL_PARAMS);
    workspace.write(
        "policies/keys.yaml",
        Workspace.onCreate("keys", "secrets", ON_SECRETS, "").replace("Deny", "Warn"));
    workspace.write(
        "policies/exemption.yaml",
        "{apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: agents}, spec: {policies: [tier], namespaces: [shop], names: [agent], reason: old}}");
    workspace.write("one.yaml", Workspace.shop("gold, padding: " + PADDING));
    workspace.write("locked.token", "a-token-that-no-caller-in-this-test-has");
    gateway =
        Gateway.start(
            Client.configure(
                workspace,
                "port: 0",
                """
                decisions: {record: all}
                clusters:
                  - {name: one, snapshot: one.yaml, auth: none}
                  - {name: watched, snapshot: one.yaml, auth: none, observe: true}
                  - {name: locked, snapshot: one.yaml, auth: {tokenFile: locked.token}}
                """));
    api = new Client(Endpoint.of(gateway));
    send("one/validate", pod("a", "checkout-7", "tin"));
    send("watched/validate", pod("a", "cart", "tin"));
    send("one/validate", pod("b", "agent", "tin"));
    send("one/validate", pod("c", "stray", "gold").with("namespace", new StringValue("gone")));
    send("watched/mutate", pod("d", "cart", "gold"));
    send(
        "one/validate",
        pod("e", "login", "")
            .with("kind", new ObjectType("v1", "Secret").toValue())
            .with("resource", new ApiResource("", "v1", "secrets").toValue())
            .with(
                "object",
                Json.parse(
                    "{\"metadata\": {\"name\": \"login\"}, \"data\": {\"key\": \"c2VzYW1l\"}}")));
    send("one/validate", pod("f", "web", "gold").with("subResource", new StringValue("eviction")));
    send("locked/validate", pod("g", "web", "gold"));
    await().until(() -> found("").size() == 7);
  }

  @AfterAll
  static void stop() {
    gateway.close();
  }

  private static MapValue pod(String uid, String name, String tier) {
    return Reviews.request("shop", tier)
        .with("uid", new StringValue(uid))
        .with("name", new StringValue(name));
  }

  private static void send(String route, MapValue request) {
    api.endpoint().post("/clusters/" + route, Reviews.review(request));
  }

  private static List<String> found(String query) {
    return column(api.get("decisions?" + query).at("decisions"), "name");
  }

  private static Value row(Value rows, String member, String name) {
    return rows.items().get(column(rows, member).indexOf(name));
  }

  private static Value explained(String record, String policy) {
    return row(api.get("decisions/" + record).at("explanation").at("policies"), "policy", policy);
  }

  private static void assertJson(Value actual, String expected) {
    assertThat(actual).isEqualTo(Json.parse(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          name=shop/checkout                   | checkout-7
          name=Checkout                        | checkout-7
          name=SHOP/c                          | cart cart checkout-7
          name=shop                            |
          name=gone/                           | stray
          kind=secret&user=DEVEL               | login
          policy=images&cluster=watched        | cart
          policy=everywhere&cluster=watched    | cart
          policy=owned/PODS&cluster=watched    | cart
          policy=image                         |
          policy=tier&effect=deny              | cart checkout-7
          policy=images&effect=deny            |
          exemption=agents                     | agent
          message=UNKNOWN+to+cluster           | stray
          message=name+an+owner&cluster=watched | cart
          allowed=false                        | stray checkout-7
          allowed=true&verdict=denied          | cart
          route=mutate&operation=create        | cart
          """)
  void aSearchFindsWhatPeopleType(String query, @Nullable String names) {
    assertThat(String.join(" ", found(query))).isEqualTo(Objects.toString(names, ""));
  }

  @Test
  void bothEndsOfAPeriodAreIncludedOnEveryPage() {
    String since = api.get("decisions/b").at("recorded").text();
    String until = api.get("decisions/d").at("recorded").text();
    assertThat(column(api.pages("decisions", "limit=1&since=" + since + "&until=" + until), "uid"))
        .containsExactly("d", "c", "b");
  }

  @Test
  void aRowPairsEachPolicyWithItsOwnEffectAndNamesItsSubresource() {
    Value list = api.get("decisions");
    Value findings = row(list.at("decisions"), "name", "checkout-7").at("findings");
    assertThat(column(findings, "policy"))
        .containsExactly("tier/tier", "Owned/pods", "images/everywhere");
    assertThat(column(findings, "effect")).containsExactly("deny", "warn", "audit");
    assertThat(row(list.at("decisions"), "uid", "f").at("subResource").text())
        .isEqualTo("eviction");
    assertJson(list.at("dropped"), "{\"count\": 0}");
    assertJson(list.at("sample"), "1.0");
  }

  @Test
  void aRowOpensItsOwnRecordAmongThoseWithOneUid() {
    for (Value row : api.get("decisions?uid=a").at("decisions").items()) {
      for (String member : List.of("cluster", "recorded")) {
        assertThat(api.get("decisions/a?" + member + "=" + row.at(member).text()).at("name"))
            .isEqualTo(row.at("name"));
      }
    }
    assertThat(api.call("decisions/a?route=mutate").statusCode()).isEqualTo(404);
  }

  @Test
  void aCheckShowsItsExpressionItsValuesAndALargeParam() {
    Value policy = explained("a?cluster=one", "tier/tier");
    Value check = policy.at("checks").items().get(0);
    assertThat(check.at("source").text())
        .isEqualTo("object.metadata.labels.tier == params.data.tier");
    assertJson(
        check.at("values"),
        """
        [{"path": "object.metadata.labels.tier", "value": "tin"}, {"path": "params.data.tier", "value": "gold"}]""");
    assertThat(
            row(policy.at("params"), "name", "ConfigMap shop/tier")
                .at("value")
                .at("data")
                .at("padding")
                .text())
        .isEqualTo(PADDING);
    assertThat(Json.text(api.get("decisions/a?cluster=one").at("facts"))).contains(PADDING);
    assertThat(column(policy.at("definitions"), "text").get(0))
        .isEqualTo(Workspace.TIER_POLICY.substring(0, Workspace.TIER_POLICY.indexOf("\n---")));
  }

  @Test
  void ofSeveralParamsInTheSetOnlyTheOneThatFailedIsShown() {
    Value policy = explained("a?cluster=one", "images/everywhere");
    assertThat(column(policy.at("params"), "name")).containsExactly("ConfigMap strict");
    assertThat(column(policy.at("checks"), "param")).containsExactly("ConfigMap strict");
    assertThat(column(policy.at("checks").items().get(0).at("values"), "path"))
        .containsExactlyInAnyOrder("object.spec.containers[0].image", "params.data.prefix");
  }

  @Test
  void aRegoRuleShowsItsTextItsParametersAndWhatWasAbsent() {
    Value policy = explained("a?cluster=one", "Owned/pods");
    assertThat(column(policy.at("checks"), "source"))
        .singleElement()
        .asString()
        .startsWith("violation[{\"msg\": msg}] {\n  not input")
        .endsWith("\"name an owner\"\n}");
    assertThat(policy.at("checks").items().get(0).at("values").items())
        .containsExactlyInAnyOrderElementsOf(
            Json.parse(
                    """
            [{"path": "input.review.object.metadata.labels[\\"example.com/owner\\"]", "absent": true},
             {"path": "input.parameters.label", "value": "example.com/owner"}]""")
                .items());
    assertJson(
        policy.at("params"),
        """
        [{"name": "parameters", "value": {"label": "example.com/owner"}}]""");
    assertThat(column(policy.at("definitions"), "name"))
        .containsExactly("ConstraintTemplate \"owned\"", "Owned \"pods\"");
  }

  @Test
  void onlyAComputedMessageAboutASecretIsWithheld() {
    Value record = api.get("decisions/e");
    assertThat(column(record.at("results"), "message"))
        .satisfiesExactlyInAnyOrder(
            rego -> assertThat(rego).endsWith("name an owner"),
            rego -> assertThat(rego).endsWith("the key is too short"),
            fixed -> assertThat(fixed).endsWith("choose another key"),
            computed -> assertThat(computed).isEqualTo(PolicyResult.WITHHELD));
    assertThat(Json.text(record.at("request"))).doesNotContain("c2VzYW1l");
    assertThat(column(explained("e", "keys/keys").at("definitions"), "text").get(0))
        .contains("choose another key");
  }

  @Test
  void aRuleThatReadASecretIsShownThoughItCannotBeRetraced() {
    Value policy = explained("e", "Owned/pods");
    assertThat(column(policy.at("definitions"), "name"))
        .containsExactly("Owned \"pods\"", "ConstraintTemplate \"owned\"");
    assertThat(Json.text(policy)).doesNotContain("c2VzYW1l");
  }

  @Test
  void thePatchThatObserveHeldBackIsShown() {
    Value record = api.get("decisions/d");
    assertThat(record.at("patch").isNull()).isTrue();
    assertJson(
        record.at("explanation").at("observedPatch"),
        """
        [{"op": "add", "path": "/metadata/labels/seen", "value": "yes"}]""");
  }

  @Test
  void policiesSayWhatTheyDoAndWhatWasOnlyObserved() {
    Value report = api.get("policies");
    Value policies = report.at("policies");
    assertThat(
            Stream.of(
                    "tier/tier",
                    "keys/keys",
                    "Owned/pods",
                    "images/everywhere",
                    "AssignMetadata/stamp")
                .map(name -> row(policies, "policy", name).at("action").text()))
        .containsExactly("deny", "warn", "warn", "audit", "mutate");
    Value tier = row(policies, "policy", "tier/tier");
    assertJson(
        ListValue.of(
            tier.at("hits").at("deny"),
            tier.at("observed").at("deny"),
            tier.at("observingClusters")),
        "[2, 1, 1]");
    assertJson(
        report.at("exemptions").items().get(0).at("scope"),
        """
        {"namespaces": ["shop"], "names": ["agent"]}""");
  }

  @Test
  void trafficTellsObservedAndRefusedCallsApartOverOnePeriod() {
    Value traffic = api.get("traffic");
    Value clusters = traffic.at("clusters");
    assertThat(sums(clusters, "denials")).containsExactly(2L, 1L, 0L);
    assertThat(sums(clusters, "observed")).containsExactly(0L, 1L, 0L);
    assertThat(sums(clusters, "refused")).containsExactly(0L, 0L, 1L);
    assertThat(column(clusters, "lastCallRefusedWith")).containsExactly("null", "null", "401");
    assertThat(api.get("traffic?cluster=locked").at("countedFrom"))
        .isEqualTo(traffic.at("countedFrom"));
  }

  private static List<Long> sums(Value clusters, String series) {
    return clusters.items().stream()
        .map(cluster -> cluster.at(series).items().stream().mapToLong(ReplicaReports::number).sum())
        .toList();
  }
}
