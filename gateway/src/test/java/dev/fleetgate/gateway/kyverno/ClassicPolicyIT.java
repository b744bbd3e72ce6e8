package dev.fleetgate.gateway.kyverno;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.LabelledWebhooks;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.EvaluationTrace;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Classic policies behind a real API server, and beside Kyverno's CLI. {@code
 * -Dkyverno.classic.batches=50} is the long form.
 */
class ClassicPolicyIT {
  private static final int BATCHES = Integer.getInteger("kyverno.classic.batches", 1);
  private static final int POLICIES = 40;
  private static final int WORKLOADS = 18;

  private final Workspace workspace;

  ClassicPolicyIT(@TempDir Path folder) {
    this.workspace = new Workspace(folder);
  }

  @Test
  void theApiServerShowsADenialAsItShowsKyvernos() throws Exception {
    workspace.write("state.yaml", LabelledWebhooks.SNAPSHOT);
    workspace.write(
        "policies/owner.yaml",
        """
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: owned}
        spec:
          rules:
            - name: label
              match: {any: [{resources: {kinds: [ConfigMap]}}]}
              validate: {failureAction: Enforce, pattern: {metadata: {labels: {owner: '?*'}}}}
        """);
    try (Gateway running =
            Gateway.start(workspace.configure("{name: one, snapshot: state.yaml, auth: none}"));
        LabelledWebhooks webhooks =
            new LabelledWebhooks(
                LiveCluster.named("one").api(),
                Files.readString(workspace.authority()),
                Map.of(
                    "classic",
                    LabelledWebhooks.url(Endpoint.of(running).url("/clusters/one/validate"))))) {
      assertThat(webhooks.outcome("classic"))
          .startsWith("400 ")
          .endsWith(
              """
              denied the request:\s

              resource ConfigMap/default/probe was blocked due to the following policies\s

              owned:
                label: 'validation error: rule label failed at path /metadata/labels/owner/'
              """);
    }
  }

  @Test
  void generatedPoliciesGiveKyvernosResults() throws Exception {
    Path kyverno = Binaries.find("kyverno");
    for (int seed = 0; seed < BATCHES; seed++) {
      RandomClassicPolicies random = new RandomClassicPolicies(seed);
      String policies =
          documents(IntStream.range(0, POLICIES).mapToObj(i -> random.policy("p" + i)));
      String exceptions =
          documents(IntStream.range(0, POLICIES / 3).mapToObj(i -> random.exception("p" + i)));
      String workloads = documents(IntStream.range(0, WORKLOADS).mapToObj(random::workload));
      Set<String> expected = byKyverno(kyverno, policies, exceptions, workloads);
      Set<String> actual = byFleetgate(policies + exceptions, workloads);
      Set<String> differences = new TreeSet<>();
      Sets.difference(expected, actual).forEach(line -> differences.add(line + " (Kyverno)"));
      Sets.difference(actual, expected).forEach(line -> differences.add(line + " (Fleetgate)"));
      assertThat(differences).as("seed %d%n%s", seed, policies + exceptions + workloads).isEmpty();
      assertThat(String.join("\n", expected))
          .contains(" pass", " fail", " error", "autogen-cronjob-");
    }
  }

  private static String documents(Stream<String> each) {
    return each.map(document -> "---\n" + document).collect(Collectors.joining());
  }

  /** Kyverno reports nothing for some of what Fleetgate calls a skip, so skips are left out. */
  private static Stream<String> line(
      String policyAndRule, String object, String result, String message) {
    return result.equals("skip")
        ? Stream.empty()
        : Stream.of(
            String.join(" ", policyAndRule, object, result, result.equals("fail") ? message : ""));
  }

  private Set<String> byKyverno(Path kyverno, String policies, String exceptions, String workloads)
      throws IOException, InterruptedException {
    Path output = workspace.write("output.txt", "");
    Process process =
        new ProcessBuilder(
                kyverno.toString(),
                "apply",
                workspace.write("policies.yaml", policies).toString(),
                "--exception=" + workspace.write("exceptions.yaml", exceptions),
                "--resource=" + workspace.write("workloads.yaml", workloads),
                "--policy-report",
                "--output-format=json")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("kyverno ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    String text = Files.readString(output);
    String report =
        text.lines()
            .filter(line -> line.startsWith("{\"kind\""))
            .findFirst()
            .orElseThrow(() -> new AssertionError(text));
    return Json.parse(report).at("results").items().stream()
        .flatMap(
            result ->
                line(
                    result.at("policy").text() + "/" + result.at("rule").text(),
                    result.at("resources").items().get(0).at("name").text(),
                    result.at("result").text(),
                    result.at("message").text()))
        .collect(Collectors.toSet());
  }

  private static Set<String> byFleetgate(String policies, String workloads) {
    Problems problems = new Problems();
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(file(policies)), problems);
    PolicyIndex index = Linker.linkAlone(set, LinkContext.Purpose.TEST, Instant.EPOCH, problems);
    assertThat(problems.errors()).isEmpty();
    Engine engine = new Engine("one", MapValue.EMPTY, index, false, false);
    Set<String> lines = new HashSet<>();
    for (Manifest workload : Manifest.readAll(file(workloads), problems)) {
      ObjectType type = workload.type();
      String plural = type.kind().toLowerCase(Locale.ROOT) + "s";
      AdmissionRequest request =
          AdmissionRequest.ofStored(
              workload.stored(), new ApiResource(type.group(), type.version(), plural));
      EvaluationInput input =
          new EvaluationInput(
              Phase.VALIDATE,
              request,
              (key, steps) -> new Fact.Found(MapValue.EMPTY),
              Instant.EPOCH);
      for (PolicyTrace trace :
          EvaluationTrace.of(engine, input, Steps.unlimited()).policyTraces()) {
        String message = trace.results().stream().map(PolicyResult::message).findAny().orElse("");
        trace.rules().values().stream()
            .filter(outcome -> trace.exemption() == null)
            .flatMap(
                outcome ->
                    line(
                        trace.source().policy().name(),
                        workload.name(),
                        EnumNames.of(outcome),
                        message))
            .forEach(lines::add);
      }
    }
    return lines;
  }

  private static SourceFile file(String text) {
    return new SourceFile("generated.yaml", text.getBytes(UTF_8));
  }
}
