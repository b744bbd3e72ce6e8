package dev.fleetgate.gateway.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stores random Pods, audits them, and then sends each through a real API server's admission. */
class AgreementIT {
  private static final int PODS = 120;
  private static final List<String> NAMESPACES =
      List.of("agree-guarded", "agree-open", "agree-exempt");
  private static final String ONLY_PODS =
      "match: {kinds: [{apiGroups: [''], kinds: [Pod]}], namespaces: [agree-*]}";

  @TempDir private Path folder;
  private final LiveCluster cluster = LiveCluster.named("one");

  private record Pod(String namespace, String name, String json) {
    String collection() {
      return "/api/v1/namespaces/" + namespace + "/pods";
    }
  }

  private static Pod pod(Random random, int number) {
    String name = (random.nextInt(5) == 0 ? "agent-" : "web-") + number;
    String json =
        """
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "%s", "labels": {%s}},
         "spec": {"hostPID": %s, "hostNetwork": %s, "containers": [{"name": "main", "image": "%s"}]}}
        """
            .formatted(
                name,
                pick(
                    random,
                    "\"tier\": \"gold\"",
                    "\"tier\": \"gold\"",
                    "\"tier\": \"tin\"",
                    "\"other\": \"x\""),
                random.nextInt(4) == 0,
                random.nextInt(4) == 0,
                pick(
                    random,
                    "example.com/a:1",
                    "example.com/a:1",
                    "example.com/a:latest",
                    "elsewhere.test/a:1"));
    return new Pod(NAMESPACES.get(random.nextInt(NAMESPACES.size())), name, json);
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private Workspace fleet() throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write("policies/tier.yaml", Workspace.TIER_POLICY);
    workspace.write(
        "policies/latest.yaml",
        Constraints.rego(
            "Latest",
            "endswith(input.review.object.spec.containers[_].image, \":latest\"); msg := input.review.name",
            ONLY_PODS));
    workspace.write(
        "policies/config.yml",
        "policies: [{name: pod_no_host_pid, enabled: true}]\nblacklisted_namespaces: [agree-open]");
    workspace.write(
        "policies/exemptions.yaml",
        """
        {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: a}, spec: {policies: [pod_no_host_pid], names: [agent-*], reason: r}}
        ---
        {apiVersion: fleetgate.dev/v1, kind: Exemption, metadata: {name: b}, spec: {policies: [tier, Latest], namespaces: [agree-exempt], reason: r}}
        """);
    workspace.write(
        "trial/network.yaml",
        Constraints.rego(
            "Network", "input.review.object.spec.hostNetwork; msg := \"host network\"", ONLY_PODS));
    Path config =
        workspace.configure(cluster.configured(workspace, cluster.api().admin().kubeconfig(), ""));
    Files.writeString(
        config,
        Files.readString(config)
            .replace("path: policies}", "path: policies}, {name: trial, path: trial, mode: warn}"));
    return workspace;
  }

  @Test
  void auditAndAdmissionSayTheSameOfTheSameObject() throws IOException {
    cluster.guardedNamespace("agree-guarded", "gold");
    cluster.guardedNamespace("agree-exempt", "gold");
    cluster.namespace("agree-open", false);
    Random random = new Random(6);
    List<Pod> pods = IntStream.range(0, PODS).mapToObj(number -> pod(random, number)).toList();
    pods.forEach(pod -> cluster.api().post(pod.collection(), pod.json()).orFail());
    Workspace workspace = fleet();
    Ran audit = Ran.command("audit", workspace.config(), "-o", "json").expect(1);
    try (InProcessGateway served = new InProcessGateway(workspace)) {
      List<Value> violations =
          Json.parse(audit.out()).at("clusters").items().get(0).at("violations").items();
      cluster.register(served.endpoint(), workspace, "v1", "pods");
      try {
        Set<String> outcomes =
            pods.stream().map(pod -> compare(pod, violations)).collect(Collectors.toSet());
        assertThat(outcomes)
            .contains(
                "0 denials, 0 warnings",
                "0 denials, 1 warnings",
                "1 denials, 0 warnings",
                "2 denials, 1 warnings");
      } finally {
        cluster.unregister();
      }
    } finally {
      NAMESPACES.forEach(
          namespace -> cluster.api().delete("/api/v1/namespaces/" + namespace + "/pods"));
    }
  }

  /** Admission comes before storage, so an admitted Pod meets its stored twin with a 409. */
  private String compare(Pod pod, List<Value> violations) {
    Response answer = cluster.api().post(pod.collection() + "?dryRun=All", pod.json());
    List<String> denials =
        answer.status() == 409
            ? List.of()
            : answer
                .json()
                .at("/message")
                .asString()
                .replaceFirst(".*?denied the request: ", "")
                .lines()
                .toList();
    List<String> warnings =
        answer.warnings().stream().map(header -> header.replaceAll("^299 - \"|\"$", "")).toList();
    assertThat(messages(violations, pod, "deny")).as(pod.json()).isEqualTo(denials);
    assertThat(messages(violations, pod, "warn")).as(pod.json()).isEqualTo(warnings);
    return denials.size() + " denials, " + warnings.size() + " warnings";
  }

  private static List<String> messages(List<Value> violations, Pod pod, String action) {
    return violations.stream()
        .filter(
            each ->
                each.at("namespace").text().equals(pod.namespace())
                    && each.at("name").text().equals(pod.name()))
        .filter(each -> each.at("action").text().equals(action))
        .map(each -> each.at("message").text())
        .toList();
  }
}
