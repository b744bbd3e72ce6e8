package dev.fleetgate.gateway.kyverno;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.kyverno.RandomMutateRules.Case;
import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.registration.webhooks.WebhookAddress;
import dev.fleetgate.gateway.registration.webhooks.WebhookKind;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.files.FileWatch;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LabelledWebhooks;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.testbed.Binaries;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Mutate rules behind a real API server, and beside Kyverno's CLI. {@code
 * -Dkyverno.mutation.batches=100} is the long form.
 */
class KyvernoMutationIT {
  private static final int BATCHES = Integer.getInteger("kyverno.mutation.batches", 2);
  private static final int CASES_PER_BATCH = 120;

  /** Stands for the result of a rule that has an error. */
  private static final Value ERROR = MapValue.EMPTY;

  private static final String WEBHOOKS =
      "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/kyverno-mutation";
  private static final String WEBHOOK =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: MutatingWebhookConfiguration
      metadata: {name: kyverno-mutation}
      webhooks:
        - name: mutate.fleetgate.dev
          clientConfig: {url: '%s', caBundle: %s}
          objectSelector: {matchLabels: {kyverno-mutation: 'yes'}}
          rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
          admissionReviewVersions: [v1]
          sideEffects: None
          timeoutSeconds: 30
      """;
  private static final String POLICIES =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: append}
      spec:
        rules:
          - name: argument
            match: {any: [{resources: {kinds: [Deployment]}}]}
            mutate:
              patchesJson6902: |
                - op: add
                  path: /spec/template/spec/containers/0/args/-
                  value: {{ request.object.metadata.labels.team }}
      ---
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: sidecar}
      spec:
        rules:
          - name: proxy
            match: {any: [{resources: {kinds: [Pod]}}]}
            mutate: {patchStrategicMerge: {spec: {containers: [{name: proxy, image: proxy}]}}}
      """;

  private static final String ON_CONTAINERS =
      """
      {apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
        {name: r, match: {any: [{resources: {kinds: [Pod]}}]}, mutate: {patchStrategicMerge: {spec: {containers: [{%s}]}}}}]}}
      """;

  @TempDir Path folder;

  @Test
  void theApiServerAppliesEachPatchOnceAndShowsAnError() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("state.yaml", LabelledWebhooks.SNAPSHOT);
    workspace.write("policies/mutate.yaml", POLICIES);
    ControlPlane api = LiveCluster.named("one").api();
    try (Gateway running =
        Gateway.start(workspace.configure("{name: one, snapshot: state.yaml, auth: none}"))) {
      String authority =
          Base64.getEncoder().encodeToString(Files.readAllBytes(workspace.authority()));
      api.apply(
              WEBHOOKS,
              WEBHOOK.formatted(Endpoint.of(running).url("/clusters/one/mutate"), authority))
          .orFail();
      try {
        await().atMost(Jar.TIMEOUT).until(() -> !create(api, "owner").succeeded());
        assertThat(LiveCluster.outcome(create(api, "owner")))
            .startsWith("400 ")
            .contains(
                "denied the request: mutation policy append error: failed to apply policy append"
                    + " rules [argument: variable substitution failed: ");
        assertThat(containers(create(api, "team"))).containsExactly("proxy null", "web [\"shop\"]");
      } finally {
        api.delete(WEBHOOKS).orFail();
      }
    }
  }

  @Test
  void aSidecarThatALaterWebhookInjectsIsMutated() throws Exception {
    Workspace workspace = new Workspace(folder);
    workspace.write("state.yaml", LabelledWebhooks.SNAPSHOT);
    workspace.write("rules.yaml", ON_CONTAINERS.formatted("(name): '*', args: [seen]"));
    workspace.write("mesh.yaml", ON_CONTAINERS.formatted("name: proxy, image: proxy"));
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            stateDir: kept
            admission: {port: 0}
            admin: {port: 0}
            policySets:
              - {name: rules, path: rules.yaml, clusterSelector: {matchLabels: {as: one}}}
              - {name: mesh, path: mesh.yaml, clusterSelector: {matchLabels: {as: mesh}}}
            clusters:
              - {name: one, snapshot: state.yaml, auth: none, labels: {as: one}}
              - {name: mesh, snapshot: state.yaml, auth: none, labels: {as: mesh}}
            """);
    ControlPlane api = LiveCluster.named("one").api();
    try (Gateway running = Gateway.start(config)) {
      String authority =
          Base64.getEncoder().encodeToString(Files.readAllBytes(workspace.authority()));
      Endpoint gateway = Endpoint.of(running);
      String later =
          WEBHOOK
              .substring(WEBHOOK.indexOf("  - name:"))
              .replace("mutate.fleetgate", "mesh.fleetgate");
      api.apply(
              WEBHOOKS,
              WEBHOOK.formatted(gateway.url("/clusters/one/mutate"), authority)
                  + "    reinvocationPolicy: "
                  + registeredReinvocation(config)
                  + "\n"
                  + later.formatted(gateway.url("/clusters/mesh/mutate"), authority))
          .orFail();
      try {
        await()
            .atMost(Jar.TIMEOUT)
            .untilAsserted(
                () ->
                    assertThat(containers(create(api, "team")))
                        .containsExactlyInAnyOrder("proxy [\"seen\"]", "web [\"seen\"]"));
      } finally {
        api.delete(WEBHOOKS).orFail();
      }
    }
  }

  private static String registeredReinvocation(Path config) {
    CompiledConfig compiled =
        requireNonNull(CompiledConfig.load(config, new FileWatch(), new Problems()));
    WebhookAddress address = new WebhookAddress(URI.create("https://gate.example"), "one", "", "");
    CompiledConfig.ClusterPolicies one =
        compiled.clusters().stream()
            .filter(each -> each.config().name().equals("one"))
            .findAny()
            .orElseThrow();
    Value registered =
        new Registration(compiled.server(), one, address)
            .object(WebhookKind.MUTATING)
            .orElseThrow();
    return registered.at("webhooks").items().get(0).at("reinvocationPolicy").text();
  }

  /** Each one's name and arguments; none if the request was refused. */
  private static List<String> containers(Response created) {
    return Json.parse(created.body())
        .at("spec")
        .at("template")
        .at("spec")
        .at("containers")
        .items()
        .stream()
        .map(container -> container.at("name").text() + " " + Json.text(container.at("args")))
        .toList();
  }

  private static Response create(ControlPlane api, String label) {
    return api.post(
        "/apis/apps/v1/namespaces/default/deployments?dryRun=All",
        """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: mutated, labels: {kyverno-mutation: 'yes', %s: shop}}
        spec:
          selector: {matchLabels: {app: web}}
          template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
        """
            .formatted(label));
  }

  @Test
  void generatedRulesGiveKyvernosObjects() throws Exception {
    Path kyverno = Binaries.find("kyverno");
    List<String> differences = new ArrayList<>();
    int changed = 0;
    int errors = 0;
    for (int seed = 0; seed < BATCHES; seed++) {
      RandomMutateRules random = new RandomMutateRules(seed);
      List<Case> cases =
          IntStream.range(0, CASES_PER_BATCH).mapToObj(i -> random.next("case-" + i)).toList();
      List<Value> expected = byKyverno(kyverno, cases);
      for (int i = 0; i < cases.size(); i++) {
        Case each = cases.get(i);
        Value actual = byFleetgate(each);
        errors += actual.equals(ERROR) ? 1 : 0;
        changed += actual.equals(ERROR) || actual.equals(each.object()) ? 0 : 1;
        if (!actual.equals(expected.get(i))) {
          differences.add(
              "%nseed %d%nrules %s%nobject %s%nkyverno %s%nfleetgate %s"
                  .formatted(
                      seed,
                      Json.text(ListValue.copyOf(each.mutations())),
                      Json.text(each.object()),
                      Json.text(expected.get(i)),
                      Json.text(actual)));
        }
      }
    }
    assertThat(differences.stream().limit(3)).as("%d differ", differences.size()).isEmpty();
    assertThat(changed).isGreaterThan(BATCHES * CASES_PER_BATCH / 3);
    assertThat(errors).isPositive();
  }

  /** One policy has the rules of all cases, and each rule names its object. */
  private List<Value> byKyverno(Path kyverno, List<Case> cases) throws Exception {
    Path policy = Files.writeString(folder.resolve("policy.yaml"), Json.text(policy(cases)));
    Path objects =
        Files.writeString(
            folder.resolve("objects.yaml"),
            cases.stream()
                .map(each -> Json.text(each.object()))
                .collect(Collectors.joining("\n---\n")));
    Path log = folder.resolve("log.txt");
    Path output = Files.createTempDirectory(folder, "patched");
    Process process =
        new ProcessBuilder(
                kyverno.toString(),
                "apply",
                policy.toString(),
                "-r",
                objects.toString(),
                "-o",
                output.toString(),
                "--continue-on-fail")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("kyverno ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    List<Value> patched = new ArrayList<>();
    for (Case each : cases) {
      Path file = output.resolve(StoredObjects.name(each.object()) + "-mutated.yaml");
      assertThat(file).as(Files.readString(log).replaceAll("(?m)^(Mutation.*)?\n", "")).exists();
      SourceFile source = new SourceFile("patched.yaml", Files.readAllBytes(file));
      patched.add(Documents.read(source, new Problems()).get(0).value());
    }
    return patched;
  }

  private static Value byFleetgate(Case given) throws InvalidReviewException {
    Problems problems = new Problems();
    SourceFile file = new SourceFile("policy.json", Json.bytes(policy(List.of(given))));
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(file), problems);
    PolicyIndex index =
        Linker.linkAlone(set, LinkContext.Purpose.ADMISSION, Instant.EPOCH, problems);
    assertThat(problems.errors()).isEmpty();
    ObjectType type = ObjectType.of(given.object());
    String review =
        """
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
          "uid": "u", "operation": "CREATE", "namespace": "default", "name": "%1$s", "object": %2$s,
          "kind": {"group": "%3$s", "version": "v1", "kind": "%4$s"},
          "resource": {"group": "%3$s", "version": "v1", "resource": "%5$ss"}}}
        """
            .formatted(
                StoredObjects.name(given.object()),
                Json.text(given.object()),
                type.group(),
                type.kind(),
                type.kind().toLowerCase(Locale.ROOT));
    EvaluationInput input =
        new EvaluationInput(
            Phase.MUTATE,
            AdmissionReview.of(Json.parse(review)).request(),
            (key, steps) -> new Fact.Found(MapValue.EMPTY),
            Instant.EPOCH);
    Decision decision =
        (Decision)
            new Engine("one", MapValue.EMPTY, index, false, false)
                .attempt(input, Steps.unlimited(), Steps.unlimited());
    if (!decision.allowed()) {
      return ERROR;
    }
    return decision.change() == null ? given.object() : decision.change().object();
  }

  private static MapValue policy(List<Case> cases) {
    List<Value> rules = new ArrayList<>();
    for (Case each : cases) {
      String match =
          """
          {"any": [{"resources": {"kinds": ["%s"], "names": ["%s"]}}]}"""
              .formatted(each.object().at("kind").text(), StoredObjects.name(each.object()));
      for (MapValue mutate : each.mutations()) {
        rules.add(
            MapValue.builder()
                .put("name", "rule-" + rules.size())
                .put("match", Json.parse(match))
                .put("mutate", mutate)
                .build());
      }
    }
    return MapValue.builder()
        .put("apiVersion", "kyverno.io/v1")
        .put("kind", "ClusterPolicy")
        .put("metadata", MapValue.builder().put("name", "generated").build())
        .put("spec", MapValue.EMPTY.with("rules", ListValue.copyOf(rules)))
        .build();
  }
}
