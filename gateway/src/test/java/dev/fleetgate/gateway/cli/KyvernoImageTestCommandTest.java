package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code fleetgate test} with policies that would call a registry. */
class KyvernoImageTestCommandTest {
  private final Workspace workspace;

  KyvernoImageTestCommandTest(@TempDir Path folder) {
    workspace = new Workspace(folder);
    workspace.write(
        "policy.yaml",
        """
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: images}
        spec:
          validationFailureAction: Enforce
          rules:
            - name: signed
              match: {any: [{resources: {kinds: [Pod]}}]}
              verifyImages:
                - imageReferences: [registry.example/*]
                  attestors: [{entries: [{keyless: {issuer: 'https://ci.example', subject: build}}]}]
            - name: user
              match: {any: [{resources: {kinds: [Pod]}}]}
              context: [{name: data, imageRegistry: {reference: '{{ request.object.spec.containers[0].image }}'}}]
              validate: {deny: {conditions: [{key: '{{ data.configData.config.User }}', operator: Equals, value: root}]}}
        """);
    workspace.write(
        "pods.yaml",
        Stream.of("signed", "root", "unknown")
            .map(
                name ->
                    "---\n{apiVersion: v1, kind: Pod, metadata: {name: %1$s}, spec: {containers: [{name: a, image: 'registry.example/app:%1$s'}]}}\n"
                        .formatted(name))
            .collect(Collectors.joining()));
    writeContext("signatures");
  }

  private void writeContext(String signatures) {
    workspace.write(
        "context.yaml",
        """
        apiVersion: cli.kyverno.io/v1alpha1
        kind: Context
        spec:
          images: [{image: 'registry.example/app:root', config: {config: {User: root}}}]
          resources:
            - apiVersion: fleetgate.dev/v1alpha1
              kind: ImageFacts
              metadata: {name: signed}
              spec:
                image: registry.example/app:signed
                config: {config: {User: app}}
                %s: [{issuer: 'https://ci.example', subject: build}]
        """
            .formatted(signatures));
  }

  private Ran test(String results) {
    workspace.write(
        "kyverno-test.yaml",
        """
        apiVersion: cli.kyverno.io/v1alpha1
        kind: Test
        metadata: {name: images}
        policies: [policy.yaml]
        resources: [pods.yaml]
        context: context.yaml
        results: [%s]
        """
            .formatted(results));
    return Ran.arguments("test", workspace.folder().toString());
  }

  private static String result(String rule, String pod, String result) {
    return "{policy: images, rule: %s, kind: Pod, resources: [%s], result: %s},"
        .formatted(rule, pod, result);
  }

  @Test
  void statedImagesDecide() {
    test(result("signed", "signed", "pass")
            + result("signed", "root", "fail")
            + result("user", "signed", "pass")
            + result("user", "root", "fail"))
        .expect(0);
    assertThat(test(result("signed", "root", "pass")).expect(1).out())
        .contains("no signatures found");
  }

  @Test
  void anImageThatIsNotStatedIsNotTakenForUnsigned() {
    assertThat(test(result("signed", "unknown", "fail")).expect(1).out())
        .contains("1 refused", "a test calls no registry", "registry.example/app:unknown");
  }

  @Test
  void aMisspeltKeyIsNamed() {
    writeContext("signature");
    assertThat(test(result("signed", "signed", "fail")).expect(1).out())
        .contains("unknown key \"signature\"; did you mean \"signatures\"?");
  }
}
