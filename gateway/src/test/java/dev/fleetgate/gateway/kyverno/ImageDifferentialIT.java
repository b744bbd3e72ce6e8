package dev.fleetgate.gateway.kyverno;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestTufRepository;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Has Fleetgate and Kyverno's CLI judge the same images. Each policy has a namespace of its own.
 * The policies name a registry on loopback and a TUF repository on disk, and need no log.
 */
class ImageDifferentialIT {
  /** By policy. They are few, since the CLI waits for HTTPS before each of its calls. */
  private static final Map<String, String> TAGS =
      Map.of(
          "one", "signed unsigned other tampered index children",
          "all", "signed both",
          "any", "other unsigned",
          "annotated", "signed both",
          "scanned", "clean flawed signed",
          "validated", "clean flawed",
          "data", "signed index other",
          "cel", "signed unsigned other tampered index bundled unmatched");

  private final Workspace workspace;
  private final SignedImages images = new SignedImages();

  ImageDifferentialIT(@TempDir Path folder) {
    workspace = new Workspace(folder);
  }

  @AfterEach
  void stop() {
    images.close();
  }

  private Map<String, String> policies() throws IOException {
    String own = SignedImages.entry(images.signer);
    String other = SignedImages.entry(images.other);
    String scan = "type: '%s', attestors: [{entries: [%s]}]".formatted(SignedImages.SCAN, own);
    Map<String, String> policies = new LinkedHashMap<>();
    Map.of(
            "one",
            "attestors: [{entries: [%s]}]".formatted(own),
            "all",
            "attestors: [{entries: [%s, %s]}]".formatted(own, other),
            "any",
            "attestors: [{count: 1, entries: [%s, {attestor: {entries: [%s]}}]}]"
                .formatted(own, other),
            "annotated",
            "annotations: {env: prod}, attestors: [{entries: [%s]}]".formatted(own),
            "scanned",
            "attestations: [{%s, conditions: [{all: [{key: '{{ critical }}', operator: Equals, value: 0}]}]}]"
                .formatted(scan),
            "validated",
            "attestations: [{%s, name: scan}], validate: {message: flawed, deny: {conditions: {any: [{key: '{{ scan.critical }}', operator: GreaterThan, value: 0}]}}}"
                .formatted(scan))
        .forEach((name, keys) -> policies.put(name, images.verifying(name, keys)));
    policies.put(
        "data",
        SignedImages.policy(
            "data",
            "context: [{name: it, imageRegistry: {reference: '{{ request.object.spec.containers[0].image }}'}}],"
                + " validate: {message: '{{ it.resolvedImage }} {{ it.registry }} {{ it.repository }} {{ it.identifier }}"
                + " {{ it.configData.config.User }} {{ it.manifest.config.digest }} {{ type(it.manifestList) }}',"
                + " deny: {conditions: {all: [{key: '{{ it.identifier }}', operator: NotEquals, value: signed}]}}}"));
    policies.put("cel", imageValidatingPolicy());
    return policies;
  }

  private String imageValidatingPolicy() throws IOException {
    Path mirror = workspace.folder().resolve("tuf");
    TestTufRepository repository = new TestTufRepository(mirror, false);
    repository.publish("{}", Instant.now().plus(Duration.ofDays(1)));
    return """
        ---
        apiVersion: policies.kyverno.io/v1beta1
        kind: ImageValidatingPolicy
        metadata: {name: cel}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          matchConditions: [{name: own, expression: "object.metadata.namespace == 'cel'"}]
          matchImageReferences: [{glob: '%1$s/*:{signed,unsigned,other,tampered,index,bundled}'}]
          attestors:
            - name: own
              cosign:
                key: {data: %2$s}
                tuf: {mirror: 'file://%3$s', root: {path: '%4$s'}}
                ctlog: {url: 'http://%1$s', insecureIgnoreTlog: true, insecureIgnoreSCT: true, rekorPubKey: %2$s, ctLogPubKey: %2$s}
          validations:
            - {expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.own]) > 0)', message: not signed}
        """
        .formatted(
            images.registry.host(),
            Json.text(new StringValue(images.signer.publicKeyPem())),
            mirror,
            repository.firstRoot());
  }

  @Test
  void imagesGetKyvernosVerdicts() throws Exception {
    Map<String, String> policies = policies();
    StringBuilder pods = new StringBuilder();
    StringBuilder namespaces = new StringBuilder();
    for (String name : policies.keySet()) {
      namespaces.append(
          "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n".formatted(name));
      Splitter.on(' ')
          .split(requireNonNull(TAGS.get(name)))
          .forEach(
              tag -> pods.append("---\n").append(SignedImages.pod(name, tag, images.tagged(tag))));
    }
    String bundled = images.push("bundled");
    images.signer.sign(TestSigner.Format.BUNDLE, bundled).attachTo(images.at(bundled));

    workspace.write("state.yaml", namespaces.toString());
    Path policyFile = workspace.write("policies/all.yaml", String.join("", policies.values()));
    Path podFile = workspace.write("pods.yaml", pods.toString());

    Map<String, String> expected = byKyverno(policyFile, podFile);
    Map<String, String> actual = byFleetgate(podFile);

    assertThat(Maps.transformValues(actual, String::isEmpty))
        .as("%s%n%s", expected, actual)
        .isEqualTo(Maps.transformValues(expected, String::isEmpty));
    assertThat(Maps.filterValues(actual, String::isEmpty).keySet())
        .contains("one/signed", "one/index", "all/both", "any/other", "annotated/signed")
        .contains("scanned/clean", "validated/clean", "cel/signed", "cel/bundled")
        .doesNotContain(
            "one/tampered",
            "one/children",
            "annotated/both",
            "scanned/flawed",
            "cel/other",
            "cel/unmatched");
    for (String pod :
        List.of("one/unsigned", "validated/flawed", "data/index", "data/other", "cel/other")) {
      assertThat(actual.get(pod)).as(pod).endsWith(expected.get(pod));
    }
  }

  /** Each Pod's denial; empty if it is allowed. */
  private Map<String, String> byFleetgate(Path pods) {
    Path config = workspace.configure("{name: one, snapshot: state.yaml, auth: none}");
    Ran ran = Ran.command("review", config, "--cluster", "one", "--output", "json", pods).expect(1);
    Map<String, String> denials = new TreeMap<>();
    for (Value review : Json.parse(ran.out()).at("reviews").items()) {
      assertThat(review.at("verdict").text()).as("%s", review).isIn("allowed", "denied");
      denials.put(
          review.at("namespace").text() + "/" + review.at("name").text(),
          review.at("results").items().stream()
              .filter(result -> result.at("effect").text().equals("deny"))
              .map(result -> result.at("message").text())
              .collect(Collectors.joining("; ")));
    }
    return denials;
  }

  private Map<String, String> byKyverno(Path policies, Path pods) throws Exception {
    Path output = workspace.write("output.txt", "");
    ProcessBuilder command =
        new ProcessBuilder(
                Binaries.find("kyverno").toString(),
                "apply",
                policies.toString(),
                "--resource=" + pods,
                "--registry",
                "--policy-report",
                "--output-format=json")
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    // It then finds no login, kubeconfig or proxy of this machine.
    command.environment().clear();
    command.environment().put("HOME", workspace.folder().toString());
    Process process = command.start();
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
    Map<String, String> denials = new TreeMap<>();
    for (Value result : Json.parse(report).at("results").items()) {
      Value pod = result.at("resources").items().get(0);
      if (pod.at("namespace").equals(result.at("policy"))) {
        assertThat(result.at("result").text()).as("%s", result).isIn("pass", "fail");
        denials.merge(
            pod.at("namespace").text() + "/" + pod.at("name").text(),
            result.at("result").text().equals("pass") ? "" : result.at("message").text(),
            // After a failed verification, Kyverno's second check adds a result of its own.
            (first, second) ->
                second.isEmpty() || (!first.isEmpty() && second.startsWith("unverified"))
                    ? first
                    : second);
      }
    }
    return denials;
  }
}
