package dev.fleetgate.gateway.parity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.fleetgate.gateway.parity.Answer.Outcome;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import dev.fleetgate.registry.testbed.Rule;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.node.ObjectNode;

/** ValidatingAdmissionPolicies give the same answers in Fleetgate as in an API server. */
class ValidationParityIT {
  private static final Path POLICIES = Trees.RESOURCES.resolve("validating.yaml");
  private static final List<String> NAMESPACES =
      List.of("parity-prod", "parity-lab", "parity-bare");
  private static final Map<String, List<String>> LABELS =
      new TreeMap<>(
          Map.of(
              "tier", List.of("gold", "silver", "tin"),
              "owner", List.of("shop", "bank"),
              "audited", List.of("yes", "no")));
  private static final Map<String, List<String>> DATA =
      new TreeMap<>(
          Map.of(
              "size", List.of("1Gi", "1500M", "0.5", "100m", "2e9", "3Gi", "12", "big"),
              "url",
                  List.of(
                      "https://example.com/a?b=c",
                      "https://example.com:8443/a%20b",
                      "http://example.com",
                      "https://[::1]:80/",
                      "/path",
                      "example"),
              "address",
                  List.of("10.1.2.3", "10.0.0.0", "192.168.0.1", "::1", "2001:DB8::1", "010.0.0.1"),
              "version", List.of("1.2.3", "2.0.0", "2.0.0-rc.1", "v1.2", "1.10.0+build"),
              "host", List.of("web", "Web", "web-1", "-web", "a.b"),
              "ports", List.of("80,443", "443,80", "80,80", "8080", "80,http", ""),
              "wait", List.of("30s", "1.5s", "2h", "-1m", "soon"),
              "verb", List.of("get", "delete", "create")));

  @AutoClose private final ClusterPair pair = new ClusterPair("one", "two");
  private final Random random = new Random(Long.getLong("parity.seed", 1));
  private final Tally workloads = new Tally();
  private final Tally settings = new Tally();
  private final StringBuilder messages = new StringBuilder();

  @Test
  void verdictsMessagesAndWarningsAgree(@TempDir Path folder) throws IOException {
    pair.namespace("parity-prod", "parity: prod, owner: shop");
    pair.namespace("parity-lab", "parity: lab, owner: bank");
    pair.namespace("parity-bare", "parity: lab");
    storeParam("parity-prod", "quota", "{}", "{size: 2Gi}");
    storeParam("parity-prod", "tiers-a", "{parity: tiers}", "{tiers: 'gold,silver'}");
    storeParam("parity-prod", "tiers-b", "{parity: tiers}", "{tiers: gold}");
    storeParam("parity-lab", "quota", "{}", "{size: 1Gi}");
    NAMESPACES.forEach(
        namespace -> storeParam(namespace, "old", "{tier: gold}", "{version: 1.5.0}"));
    Templates templates = new Templates(random, "security.yaml", "hygiene.yaml");
    Calls calls = new Calls(random, templates, pair, "parity-prod");
    Caller ofReference = developer(pair.reference());
    Caller ofGated = developer(pair.gated());
    pair.serve(
        folder,
        "{name: starter, path: '%s', namespaces: ['parity-*', kube-system]}, {name: tests, path: '%s'}"
            .formatted(Trees.LIBRARY, POLICIES),
        "configmaps");
    pair.install(
        List.of(Trees.LIBRARY, POLICIES),
        Call.create(configMaps("parity-lab"), Trees.yaml("metadata: {name: probe}")),
        response -> response.warnings().toString().contains("in force"));

    for (ObjectNode trait : templates.traits()) {
      ObjectNode template = templates.with(List.of(trait));
      compare(
          workloads,
          calls.create(Workload.pick(random), template),
          pair::toReference,
          pair::toGated);
    }
    for (int index = 0; index < Calls.GENERATED; index++) {
      compare(
          workloads,
          index % 10 == 0 ? resize(calls) : calls.any(),
          pair::toReference,
          pair::toGated);
    }
    for (int index = 0; index < Calls.GENERATED; index++) {
      compare(settings, configMapCall(), pair::toReference, pair::toGated);
      compare(settings, configMapCall(), ofReference::send, ofGated::send);
    }

    assertAll(
        () -> workloads.assertAgreement("ALLOWED", "DENIED"),
        () -> settings.assertAgreement("ALLOWED", "DENIED"));
    Stream.of(Trees.LIBRARY, POLICIES)
        .flatMap(path -> Trees.documents(path).stream())
        .filter(object -> object.get("kind").asString().endsWith("Binding"))
        .map(binding -> binding.at("/metadata/name").asString())
        .filter(name -> !name.equals("parity-ready"))
        .forEach(
            name ->
                assertThat(messages.indexOf("binding '" + name + "'"))
                    .as("%s objected", name)
                    .isNotNegative());
  }

  private void compare(
      Tally tally,
      Call call,
      Function<Call, Response> toReference,
      Function<Call, Response> toGated) {
    Answer reference = Answer.of(toReference.apply(call));
    Answer gated = Answer.of(toGated.apply(call));
    messages.append(gated.lines()).append(gated.warnings());
    tally.compare(
        call,
        reference.outcome().name(),
        () -> {
          assertThat(gated.outcome())
              .as("%s against %s", gated, reference)
              .isEqualTo(reference.outcome());
          assertThat(gated.warnings()).isEqualTo(reference.warnings());
          if (reference.outcome() == Outcome.DENIED) {
            // The API server reports any one of the denials. Fleetgate reports all, with the
            // first's code.
            assertThat(gated.lines()).containsAll(reference.lines());
            if (gated.lines().get(0).equals(reference.lines().get(0))) {
              assertThat(gated.code()).isEqualTo(reference.code());
            }
          }
        });
  }

  private Call resize(Calls calls) {
    String limit =
        Trees.pick(random, List.of("cpu: 600m", "cpu: '9'", "memory: 2Gi", "memory: 33Gi"));
    return Call.patch(
        calls.oldPod() + "/resize",
        "strategic-merge",
        Trees.yaml(
            "spec: {containers: [{name: main, resources: {limits: {%1$s}, requests: {%1$s}}}]}"
                .formatted(limit)));
  }

  private Call configMapCall() {
    ObjectNode object = Trees.yaml("{}");
    fill(object.withObject("/metadata/labels"), LABELS);
    fill(object.withObjectProperty("data"), DATA);
    String collection = configMaps(Trees.pick(random, NAMESPACES));
    return switch (random.nextInt(10)) {
      case 0 -> new Call("DELETE", collection + "/old", "application/json", "");
      case 1, 2, 3 -> Call.patch(collection + "/old", "merge", object);
      default -> Call.create(collection, Trees.merge(object, Trees.yaml("metadata: {name: new}")));
    };
  }

  private void fill(ObjectNode map, Map<String, List<String>> choices) {
    choices.forEach(
        (key, values) -> {
          if (random.nextInt(4) == 0) {
            map.put(key, Trees.pick(random, values));
          }
        });
  }

  private Caller developer(ControlPlane api) {
    pair.afterwards(
        () -> {
          api.delete("/api/v1/namespaces/default/serviceaccounts/parity").orFail();
          api.delete("/apis/rbac.authorization.k8s.io/v1/clusterroles/testbed-parity").orFail();
          api.delete("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/testbed-parity")
              .orFail();
        });
    return Caller.of(
        api.user(
            "parity",
            Rule.allow("", "configmaps", "create", "patch", "delete"),
            Rule.allow("apps", "deployments/scale", "get")));
  }

  private void storeParam(String namespace, String name, String labels, String data) {
    pair.store(
        configMaps(namespace),
        Trees.yaml("{metadata: {name: %s, labels: %s}, data: %s}".formatted(name, labels, data)));
  }

  private static String configMaps(String namespace) {
    return "/api/v1/namespaces/" + namespace + "/configmaps";
  }
}
