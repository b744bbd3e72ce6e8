package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
  @TempDir private Path folder;
  private Workspace workspace;
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  @BeforeEach
  void writeFleet() {
    workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write("gold.yaml", Workspace.shop("gold"));
    workspace.configure("{name: one, snapshot: gold.yaml, auth: none}");
  }

  /** An argument that starts with a slash is a path in the workspace. */
  private int run(String line) {
    return Main.run(
        new PrintWriter(out, true),
        new PrintWriter(err, true),
        Stream.of(line.split(" "))
            .map(word -> word.startsWith("/") ? folder + word : word)
            .toArray(String[]::new));
  }

  private String text(StringWriter stream) {
    return stream.toString().replace(folder + "/", "");
  }

  @ParameterizedTest
  @CsvSource({
    "revew,review",
    "check /policies --ouptut=json,--output",
    "upgrade,",
    "check /policies --colour,"
  })
  void suggestsOnlyACommandOrOptionThatResemblesTheUnknownOne(String line, @Nullable String meant) {
    assertThat(run(line)).isEqualTo(2);
    if (meant == null) {
      assertThat(text(err)).contains("Usage: ").doesNotContainIgnoringCase("did you mean");
    } else {
      assertThat(text(err).strip()).endsWith("; did you mean \"" + meant + "\"?");
    }
  }

  @Test
  void checkNamesEveryMistakeOfAConfigurationAndItsPoliciesInOneRun() {
    workspace.write("policies/bad.yaml", "\nkind: [");
    workspace.write(
        "fleetgate.yaml",
        """
        version: 2
        statedir: state
        admission: {port: 70000, url: "http://gate"}
        clusters:
          - {name: a/b, snapshot: s, kubeconfig: k, auth: none}
          - {name: two, kubeconfig: k, maxStaleness: 30, failurePolicy: Open}
          - {name: two, snapshot: s, auth: {tokenfile: t}, observe: "no"}
        policySets:
          - {name: a, path: policies, mode: audit, namespaces: []}
          - {name: b, path: missing}
          - {name: c}
        decisions: {record: some}
        """);
    assertThat(run("check --config /fleetgate.yaml")).isEqualTo(1);
    assertThat(text(out))
        .isEqualTo(
            """
            fleetgate.yaml:1: error: version: must be 1
            fleetgate.yaml:2: error: statedir: unknown key; did you mean "stateDir"?
            fleetgate.yaml:3: error: admission.port: must be a whole number from 0 to 65535
            fleetgate.yaml:3: error: admission.url: must be an https URL without user, query or fragment, such as https://fleetgate.example.com:8443
            fleetgate.yaml:5: error: clusters[0].name: must be letters, digits, '.', '_' and '-', and start with a letter or digit
            fleetgate.yaml:5: error: clusters[0]: needs exactly one of kubeconfig, agent and snapshot
            fleetgate.yaml:6: error: clusters[1].failurePolicy: "Open" is not supported; use one of Fail, Ignore
            fleetgate.yaml:6: error: clusters[1].maxStaleness: must be a duration with a unit, such as 30s or 2m
            fleetgate.yaml:6: error: clusters[1].auth: must have one of tokenFile, pathSecretFile, clientCertificate, or be the word none to accept any caller
            fleetgate.yaml:7: error: clusters[2].name: "two" is used twice
            fleetgate.yaml:7: error: clusters[2].observe: must be true or false
            fleetgate.yaml:7: error: clusters[2].auth.tokenfile: unknown key; did you mean "tokenFile"?
            fleetgate.yaml:7: error: clusters[2].auth: must have one of tokenFile, pathSecretFile, clientCertificate, or be the word none to accept any caller
            fleetgate.yaml:9: error: policySets[0].namespaces: needs at least one item
            fleetgate.yaml:9: error: policySets[0].mode: "audit" is not supported; use one of enforce, warn, shadow
            fleetgate.yaml:11: error: policySets[2].path: is required
            fleetgate.yaml:12: error: decisions.record: "some" is not supported; use one of none, denied, all
            missing: error: cannot be read: no such file or folder
            policies/bad.yaml:2: error: invalid YAML: while parsing a flow node, expected the node content, but found '<stream end>'
            19 errors
            """);
  }

  @Test
  void checkLooksAtTheClustersFilesEvenWhenAPolicyIsBroken() {
    workspace.write("policies/bad.yaml", "password: *hunter2");
    workspace.write("gold.yaml", Workspace.shop("gold").replace("\"true\"", "true"));
    workspace.configure("{name: one, snapshot: gold.yaml, auth: {tokenFile: lost}}");
    assertThat(run("check --config /fleetgate.yaml")).isEqualTo(1);
    assertThat(text(out))
        .isEqualTo(
            """
            gold.yaml:1: error: metadata.labels.guarded: must be a string; put it in quotes
            lost: warning: cannot be read: no such file or folder
            policies/bad.yaml:1: error: invalid YAML: found undefined alias; quote a value that starts with * or !
            2 errors, 1 warning
            """);
  }

  @Test
  void checkRefusesAStateFolderInsideAPolicySet() {
    workspace.write(
        "policies/fleet.conf",
        "version: 1\nclusters: [{name: one, snapshot: ../gold.yaml, auth: none}]\npolicySets: [{name: a, path: .}]");
    assertThat(run("check --config /policies/fleet.conf")).isEqualTo(1);
    assertThat(text(out)).contains("fleet.conf:3: error: stateDir lies inside this policy set");
  }

  @Test
  void checkPassesTheProjectsOwnConfigurations() {
    for (String config : List.of("example.yaml", "demo/fleetgate.yaml")) {
      assertThat(run("check --config ../config/" + config)).as(text(out)).isZero();
    }
  }

  @Test
  void checkReportsInJson() {
    workspace.write("policies/notes.txt", "");
    assertThat(run("check --output json /policies")).isZero();
    assertThat(Json.parse(text(out)))
        .isEqualTo(
            Json.parse(
                """
                {"valid": true, "problems": [{"severity": "warning", "file": "policies/notes.txt", "line": 0,
                  "message": "not used: only .yaml, .yml and .json files are read"}],
                 "summary": {"kinds": [
                   {"kind": "ValidatingAdmissionPolicy", "runs": 1, "refused": 0, "invalid": 0},
                   {"kind": "ValidatingAdmissionPolicyBinding", "runs": 1, "refused": 0, "invalid": 0}],
                  "refusals": [],
                  "policies": [
                   {"kind": "ValidatingAdmissionPolicy", "name": "tier", "file": "policies/tier.yaml", "line": 1,
                    "status": "runs", "repeated": false, "refusals": []},
                   {"kind": "ValidatingAdmissionPolicyBinding", "name": "tier", "file": "policies/tier.yaml", "line": 13,
                    "status": "runs", "repeated": false, "refusals": []}]}}
                """));
  }

  @Test
  void reviewJudgesManifestsAndReviewsByTheSetsThatSelectTheCluster() {
    workspace.write("trial/a.yaml", Workspace.denyAll("on trial"));
    workspace.write("lab/a.yaml", Workspace.denyAll("not here"));
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        clusters: [{name: one, labels: {env: prod}, snapshot: gold.yaml, auth: none}]
        policySets:
          - {name: all, path: policies}
          - {name: trial, path: trial, mode: shadow, clusterSelector: {matchLabels: {env: prod}}}
          - {name: lab, path: lab, clusterSelector: {matchLabels: {env: lab}}}
        """);
    workspace.write(
        "in.json",
        Reviews.pod("good", "gold")
            + Reviews.pod("bad", "tin")
            + Reviews.review(Reviews.request("c", "gold")));
    assertThat(run("review --config /fleetgate.yaml --cluster one -n shop /in.json")).isEqualTo(1);
    assertThat(text(out))
        .isEqualTo(
            """
            in.json:1: Pod shop/good: allowed
              shadow (deny/deny): ValidatingAdmissionPolicy 'deny' with binding 'deny' denied request: on trial
            in.json:3: Pod shop/bad: denied (422)
              ValidatingAdmissionPolicy 'tier' with binding 'tier' denied request: the tier must be gold
              shadow (deny/deny): ValidatingAdmissionPolicy 'deny' with binding 'deny' denied request: on trial
            in.json:5: Pod c/web: denied (403)
              namespace "c" is unknown to cluster "one"

            SET    POLICY     DENY  SHADOW
            all    tier/tier  1     0
            trial  deny/deny  0     2

            3 objects: 1 allowed, 2 denied
            """);
    assertThat(text(err))
        .isEqualTo("fleetgate.yaml:6: warning: not used: policy set \"lab\" selects no cluster\n");
    assertThat(folder.resolve("state")).doesNotExist();
  }

  @Test
  void reviewShowsWhatAnExemptionLifted() {
    workspace.write(
        "policies/e.yaml",
        "apiVersion: fleetgate.dev/v1\nkind: Exemption\nmetadata: {name: lab}\nspec: {policies: [tier], names: [bad], reason: a trial}");
    workspace.write("in.json", Reviews.pod("bad", "tin"));
    assertThat(run("review --config /fleetgate.yaml --cluster one -n shop /in.json")).isZero();
    assertThat(text(out))
        .isEqualTo(
            """
            in.json:1: Pod shop/bad: allowed
              exempted (tier/tier): the tier must be gold
                by lab (policies/e.yaml:1): a trial
            """);
  }

  @Test
  void reviewExplainsBothPhases() {
    workspace.write("policies/maps.yaml", Ran.policy("maps", "configmaps", ""));
    workspace.write(
        "policies/team.yaml",
        "{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: team}, spec: {location: metadata.labels.team, parameters: {assign: {value: a}}}}");
    workspace.write("in.json", Reviews.pod("bad", "tin"));
    String review = "review --config /fleetgate.yaml --cluster one -n shop /in.json";
    assertThat(run(review + " --explain")).isEqualTo(1);
    assertThat(text(out))
        .endsWith(
            """
              explanation:
                the namespace gate read namespace "shop": found
                mutate: AssignMetadata/team (mutator in all) at policies/team.yaml:1
                  policies/team.yaml:1: mutate: changes /metadata/labels/team
                deny: tier/tier (validator in all) at policies/tier.yaml:4
                  policies/tier.yaml:10: deny: ValidatingAdmissionPolicy 'tier' with binding 'tier' denied request: the tier must be gold
                  check at policies/tier.yaml:10, with ConfigMap shop/tier
                    | object.metadata.labels.tier == params.data.tier
                    object.metadata.labels.tier = "tin"
                    params.data.tier = "gold"
                  read namespace "shop": found
                  read the kind v1 ConfigMap: found
                  read ConfigMap "shop/tier": found
                not matched: maps/maps (validator in all): the policy's rules are for CREATE of configmaps in v1, but this is CREATE of pods in v1
            """);

    out.getBuffer().setLength(0);
    assertThat(run(review + " --output json")).isEqualTo(1);
    Value plain = Json.parse(text(out)).at("reviews").items().get(0);
    out.getBuffer().setLength(0);
    assertThat(run(review + " --output json --explain")).isEqualTo(1);
    MapValue explained = (MapValue) Json.parse(text(out)).at("reviews").items().get(0);
    assertThat(explained.without("explanation")).isEqualTo(plain);
    assertThat(explained.at("explanation").at("policies").items())
        .extracting(policy -> policy.at("outcome").text())
        .containsExactly("mutate", "deny", "not_matched");
  }

  @Test
  void theFleetValidatesBeforeATenantAndMutatesAfterIt() {
    String assign =
        "---\n{apiVersion: mutations.gatekeeper.sh/v1, kind: Assign, metadata: {name: m}, spec: {applyTo: [{groups: [''], versions: [v1], kinds: [Pod]}], location: spec.runtimeClassName, parameters: {assign: {value: %s}}}}";
    String echo =
        "validations: [{expression: 'false', messageExpression: \"'%s sees ' + object.spec.runtimeClassName\"}]";
    for (String set : List.of("first", "fleet", "last")) {
      workspace.write(
          set + "/a.yaml",
          Workspace.policy(set, "Deny", echo.formatted(set)) + assign.formatted(set));
    }
    workspace.write(
        "fleetgate.yaml",
        "version: 1\nclusters: [{name: one, snapshot: gold.yaml, auth: none}]\npolicySets: [{name: a, path: first, namespaces: [shop]}, {name: b, path: fleet}, {name: c, path: last, namespaces: [shop]}]");
    workspace.write("in.json", Reviews.pod("web", "gold"));
    assertThat(run("review --config /fleetgate.yaml --cluster one -n shop /in.json")).isEqualTo(1);
    assertThat(text(out))
        .containsSubsequence("fleet sees fleet", "first sees fleet", "last sees fleet");
  }

  @Test
  void checkWarnsOfAKRailExemptionThatReachesTooFarOrNowhere() {
    workspace.write("policies/exemptions.yml", "- {exempt_policies: ['*'], cluster_name: default}");
    assertThat(run("check --config /fleetgate.yaml")).isZero();
    assertThat(text(out))
        .contains(
            "it also lifts policies that are not k-rail's, such as tier/tier",
            "names \"default\", which is no cluster");
  }

  @Test
  void reviewExitsWithZeroWhenAllIsAllowed() {
    workspace.write(
        "policies/aliases.yaml",
        Workspace.policy(
            "aliases", "Deny", "validations: [{expression: '!has(object.spec.hostAliases)'}]"));
    workspace.write(
        "in.json",
        Reviews.pod("good", "gold")
            .replace("\"containers\"", "\"hostAliases\": null, \"containers\""));
    assertThat(run("review --config /fleetgate.yaml --cluster one -n shop -o json /in.json"))
        .isZero();
    assertThat(Json.parse(text(out)).at("reviews").items())
        .singleElement()
        .returns(BoolValue.TRUE, review -> review.at("allowed"));
  }

  @ParameterizedTest
  @CsvSource({
    "check /nowhere,no such file or folder",
    "check,Missing required argument",
    "review --config /fleetgate.yaml --cluster on /gold.yaml,did you mean \"one\"?",
    "review --config /fleetgate.yaml --cluster one /fleetgate.yaml,not a Kubernetes object",
    "serve --config /gold.yaml,no last good state",
    "frobnicate,Unmatched argument"
  })
  void whatCannotBeDoneExitsWithTwo(String line, String cause) {
    assertThat(run(line)).isEqualTo(2);
    assertThat(text(err)).contains(cause).doesNotContain("\tat ");
    assertThat(text(out)).isEmpty();
  }
}
