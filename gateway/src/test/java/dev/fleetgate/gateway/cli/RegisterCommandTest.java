package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegisterCommandTest {
  @TempDir private Path folder;

  private Path configure(String auth, String policies) {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/a.yaml", policies);
    workspace.write("secret", "0123456789abcdef0123456789abcdef\n");
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        admission: {url: "https://gate.example.com", namespace: "y", tls: {certFile: a, keyFile: b}}
        policySets: [{name: all, path: policies}]
        clusters: [{name: one, kubeconfig: absent, auth: %s}]
        """
            .formatted(auth));
  }

  private static Ran register(Path config, Object... arguments) {
    return Ran.command(
        "register",
        config,
        Stream.concat(Stream.of("--cluster", "one"), Stream.of(arguments)).toArray());
  }

  @Test
  void namesOnlyThePoliciesThatAnExclusionNarrows() {
    Path config =
        configure(
            "none",
            Ran.policy("pods", "pods", "")
                + Ran.policy("nodes", "nodes", "")
                + Ran.policy("spaces", "namespaces", "")
                + Ran.policy(
                    "shop",
                    "pods",
                    "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}"));
    Ran ran = register(config).expect(0);
    assertThat(ran.err())
        .contains(
            "namespace kube-system is left out, which narrows",
            "all:pods/pods",
            "all:spaces/spaces")
        .doesNotContain("all:nodes", "all:shop", "leases");
    assertThat(ran.out())
        .contains("values: [kube-node-lease, kube-system, \"y\"]")
        .doesNotContain("MutatingWebhookConfiguration", "caBundle");
  }

  @Test
  void namesThePoliciesThatGetEachOthersVersions() {
    String geese = Ran.policy("first", "geese", "").replace("[\"\"]", "[example.com]");
    String second = geese.replace("first", "second").replace("[v1]", "[v2]");
    String onTrial = geese.replace("first", "trial").replace("[Deny]", "[Warn]");
    assertThat(register(configure("none", geese + second)).expect(0).err())
        .contains("changes the versions that reach all:first/first, all:second/second");
    assertThat(register(configure("none", onTrial + second)).expect(0).err().lines())
        .filteredOn(line -> line.contains("changes the versions"))
        .singleElement()
        .asString()
        .endsWith("reach all:trial/trial");
  }

  @Test
  void filesHoldNoPathSecret() throws IOException {
    Path config = configure("{pathSecretFile: secret}", Workspace.TIER_POLICY);
    assertThat(register(config).expect(0).out()).contains("/clusters/one/0123456789abcdef");
    Ran ran = register(config, "--out-dir", folder.resolve("out")).expect(0);
    String file = Files.readString(folder.resolve("out/one/webhooks.yaml"));
    assertThat(file).contains("https://gate.example.com/clusters/one/%PATH_SECRET%/validate");
    assertThat(file + ran.out() + ran.err()).doesNotContain("0123456789abcdef");
  }

  @Test
  void aSecretParamIsGrantedByItsName() {
    Path config = configure("none", Workspace.TIER_POLICY.replace("ConfigMap", "Secret"));
    assertThat(register(config, "--rbac").expect(0).out())
        .containsOnlyOnce("secrets")
        .containsSubsequence(
            "resources: [secrets]", "resourceNames: [tier]", "verbs: [get, list, watch]");
  }

  @Test
  void theRoleHasOnlyWhatThePoliciesUse() {
    Path config = configure("none", Workspace.TIER_POLICY);
    assertThat(register(config, "--rbac").expect(0).out())
        .containsSubsequence("resources: [configmaps, namespaces]", "verbs: [get, list, watch]")
        .doesNotContain("pods", "subjectaccessreviews", "patch", "leases");
    assertThat(register(config, "--rbac", "--with-audit", "--subject", "user:gate").expect(0).out())
        .containsSubsequence("resources: [pods]", "verbs: [list]", "kind: User")
        .doesNotContain("ServiceAccount");
    configure(
        "none",
        Workspace.policy(
            "asks",
            "Deny",
            "validations: [{expression: \"authorizer.path('/').check('get').allowed()\"}]"));
    assertThat(register(config, "--rbac").expect(0).out()).contains("[subjectaccessreviews]");
  }

  @Test
  void theRoleWritesNativePoliciesOnlyIfTheGatewayDoes() {
    Function<String, String> role =
        keys ->
            register(configure("none, " + keys, Workspace.TIER_POLICY), "--rbac").expect(0).out();
    assertThat(role.apply("native: true, register: true"))
        .containsSubsequence(
            "validatingadmissionpolicybindings", "verbs: [create, delete, list, update]")
        .contains("resources: [leases]");
    assertThat(role.apply("native: true"))
        .containsSubsequence("validatingadmissionpolicybindings", "verbs: [list]")
        .doesNotContain("create", "leases");
    assertThat(role.apply("native: true, register: true, observe: true"))
        .doesNotContain("admissionpolic", "leases");
  }

  @Test
  void nativePoliciesAreNotPrintedWithoutTheCluster() {
    Path config = configure("none, native: true", Workspace.TIER_POLICY);
    assertThat(register(config).expect(2).out()).isEmpty();
    assertThat(register(config, "--with-native").expect(2).err()).contains("needs --suspend");
  }

  @Test
  void theApiServerGetsBothPluginsAndAUserForTheHost() {
    Ran ran =
        register(configure("{tokenFile: secret}", "broken: ["), "--admission-config").expect(0);
    assertThat(ran.out())
        .contains(
            "ValidatingAdmissionWebhook", "MutatingAdmissionWebhook", "name: gate.example.com:443")
        .doesNotContain("0123456789abcdef");
  }

  @Test
  void aListedClusterDoesNotWaitForAHub() throws IOException {
    Path config = configure("none", Workspace.TIER_POLICY);
    try (ServerSocket hub = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Files.writeString(
          folder.resolve("hub"),
          """
          current-context: c
          contexts: [{name: c, context: {cluster: c, user: c}}]
          clusters: [{name: c, cluster: {server: 'https://127.0.0.1:%d'}}]
          users: [{name: c, user: {token: t}}]
          """
              .formatted(hub.getLocalPort()));
      Files.writeString(
          config,
          Files.readString(config) + "clusterSources: [{argoCd: {kubeconfig: hub}, auth: none}]");
      assertThat(register(config, "--suspend").expect(2).err()).contains("absent");
      hub.setSoTimeout(1);
      assertThatThrownBy(hub::accept).isInstanceOf(SocketTimeoutException.class);
    }
  }

  @Test
  void refusesWhatCannotBeMeant() {
    Path config = configure("none", Workspace.TIER_POLICY);
    assertThat(register(config, "--apply", "--remove").expect(2).err()).contains("only one of");
    assertThat(register(config, "--all").expect(2).err()).contains("either --cluster");
    new Workspace(folder).configure("{name: one, kubeconfig: absent, auth: none}");
    assertThat(register(config).expect(2).err()).contains("set admission.url");
  }

  @Test
  void startsWithWhatFailsClosedAndKeepsItOutOfTheYaml() {
    String warns = Ran.policy("nodes", "nodes", "").replace("Deny", "Warn");
    Ran ran = register(configure("none", Ran.policy("pods", "pods", "") + warns)).expect(0);
    assertThat(ran.err())
        .startsWith(
            "one: fails closed while the gateway is down: CREATE of pods; but nothing in kube-node-lease, kube-system, y\n");
    assertThat(ran.out()).startsWith("---").doesNotContain("fails closed");
    assertThat(register(configure("none", warns)).expect(0).err())
        .startsWith("one: nothing fails closed");
  }

  @Test
  void namesTheFixForAConstraintWithoutApiGroups() {
    String kinds =
        Constraints.rego(
            "Never", "msg := \"no\"", "match: {kinds: [{kinds: [Deployment, Goose]}]}");
    Ran ran = register(configure("none", kinds)).expect(0);
    List<String> lines = ran.err().lines().toList();
    assertThat(lines.get(0))
        .contains("of the kind Deployment in any group, the kind Goose in any group")
        .doesNotContain("every resource");
    assertThat(lines.get(1))
        .contains(
            "*/* is registered for all:Never/never",
            "apiGroups: [\"apps\"] for Deployment",
            "the CRD for Goose");
    assertThat(ran.out()).contains("request.kind.kind == ");

    lines =
        register(configure("none", Constraints.rego("Never", "msg := \"no\"", "")))
            .expect(0)
            .err()
            .lines()
            .toList();
    assertThat(lines.get(0)).contains("of every resource in any group");
    assertThat(lines.get(1)).contains("*/* is registered", "spec.match.kinds");
  }
}
