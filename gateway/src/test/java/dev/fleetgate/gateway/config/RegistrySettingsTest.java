package dev.fleetgate.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegistrySettingsTest {
  private final Problems problems = new Problems();

  private ServerSettings read(String section) {
    String text = "version: 1\nclusters: [{name: a, snapshot: a.yaml, auth: none}]\nregistries: ";
    SourceFile file = new SourceFile("fleetgate.yaml", (text + section).getBytes(UTF_8));
    return Config.read(Path.of("fleetgate.yaml"), file, problems).server();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {hosts: [{host: "https://reg.test"}]}                      | must be a host in full
          {hosts: [{host: "*.reg.test"}]}                            | must be a host in full
          {hosts: [{host: docker.io}, {host: index.docker.io}]}      | is listed twice
          {hosts: [{host: reg.test, plainHttp: true, caFile: a}]}    | has no use beside plainHttp
          {hosts: [{host: reg.test, mirrors: [m.test/../x]}]}        | must be a host with an optional path
          {credentialHelpers: [ecr-login]}                           | has no use without dockerConfig
          {dockerConfig: a, credentialHelpers: [bin/other]}          | the path of docker-credential-NAME
          {sharedWithTenants: [reg.test/*]}                          | has no use without dockerConfig
          {dockerConfig: a, sharedWithTenants: ["*.test/app"]}       | must be a host in full
          {dockerConfig: a, sharedWithTenants: ["reg.test/app:v1"]}  | without a tag
          {dockerConfig: a, sharedWithTenants: [team/app]}           | must be a host in full
          {proxy: {url: "http://user:hunter2@proxy.test"}}           | go into credentialsFile
          """)
  void refuses(String section, String message) {
    read(section);
    assertThat(problems.errors())
        .singleElement()
        .asString()
        .contains(message)
        .doesNotContain("hunter2");
  }

  @Test
  void onlyLoopbackIsPlainByDefaultAndAChangeNeedsNoRestart() {
    ServerSettings settings =
        read(
            "{hosts: [{host: 'localhost:1', caFile: ca.pem}], dockerConfig: a, credentialHelpers: [gcr]}");
    RegistrySettings registries = settings.providers().registries();
    assertThat(problems.errors()).isEmpty();
    assertThat(registries.host("localhost:1").plainHttp()).isFalse();
    assertThat(registries.host("localhost:2").plainHttp()).isTrue();
    assertThat(registries.host("[::1]").plainHttp()).isTrue();
    assertThat(registries.host("10.0.0.1:5000").plainHttp()).isFalse();
    assertThat(registries.credentialHelpers()).containsEntry("gcr", "docker-credential-gcr");
    assertThat(settings.needsRestartFrom(read("{}"))).isFalse();
  }
}
