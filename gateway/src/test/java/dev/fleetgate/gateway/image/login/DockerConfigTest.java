package dev.fleetgate.gateway.image.login;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DockerConfigTest {
  private static DockerConfig parse(String json) {
    return DockerConfig.parse(json.replace('\'', '"'), "a file").orElseThrow();
  }

  @ParameterizedTest
  @CsvSource({
    "https://index.docker.io/v1/, index.docker.io, library/app, true",
    "docker.io, index.docker.io, library/app, true",
    "registry-1.docker.io, index.docker.io, library/app, true",
    "https://Reg.test:5000/v2/, reg.test:5000, app, true",
    "reg.test, reg.test:5000, app, false",
    "reg.test:5000, reg.test, app, false",
    "reg.test, reg.test.other.test, app, false",
    "reg.test, sub.reg.test, app, false",
    "*.reg.test, eu.reg.test, app, true",
    "*.reg.test, a.eu.reg.test, app, false",
    "reg.*, reg.test:5000, app, false",
    "reg.test/team, reg.test, team/app, true",
    "reg.test/team, reg.test, teams/app, false",
    "[::1]:5000, [::1]:5000, app, true"
  })
  void aKeyCoversOnlyItsOwnRegistry(String key, String host, String repository, boolean covers) {
    DockerConfig config = parse("{'auths': {'" + key + "': {'username': 'u', 'password': 'p'}}}");
    assertThat(config.loginFor(host, repository).isPresent()).isEqualTo(covers);
  }

  @Test
  void theNarrowestKeyWinsAndAnEmptyEntryCountsForNothing() {
    DockerConfig config =
        parse(
            """
            {'*.test': {'username': 'any'}, 'reg.test': {'username': 'host'},
             'reg.test/team': {'auth': 'dGVhbTpwOnEK'}, 'other.test': {}}
            """);
    RegistryLogin team = config.loginFor("reg.test", "team/app").orElseThrow();
    assertThat(team.username() + " " + team.password()).isEqualTo("team p:q");
    assertThat(team).hasToString("a file");
    assertThat(config.loginFor("reg.test", "app").orElseThrow().username()).isEqualTo("host");
    assertThat(config.loginFor("other.test", "app").orElseThrow().username()).isEqualTo("any");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[]", "{", "{\"auths\": {\"reg.test\": {\"auth\": \"bm8=\"}}}"})
  void refusesAMalformedFile(String text) {
    assertThat(DockerConfig.parse(text, "a file")).isEmpty();
  }
}
