package dev.fleetgate.gateway.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.ServerSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerCertificateTest {
  private static final ServerSettings.Listener ANY_PORT =
      new ServerSettings.Listener("127.0.0.1", 0);

  @TempDir private Path folder;

  private String provide(String host, Instant now, ServerSettings.Tls.Given given)
      throws CannotRunException {
    return ServerCertificate.provide(
            new ServerSettings(
                folder,
                new ServerSettings.Admission(
                    new ServerSettings.Listener(host, 0),
                    null,
                    given == null ? new ServerSettings.Tls.Generated() : given,
                    "",
                    Duration.ZERO),
                new ServerSettings.Admin(ANY_PORT, null),
                null),
            now)
        .getCertValue()
        .toString();
  }

  @Test
  void keepsItsAuthorityAndReissuesOnlyForANewHostOrAnOldCertificate() throws Exception {
    Instant now = Instant.now();
    String first = provide("gate.example.com", now, null);
    String authority = Files.readString(folder.resolve("ca.crt"));
    assertThat(provide("gate.example.com", now.plus(Duration.ofDays(30)), null)).isEqualTo(first);
    String moved = provide("192.0.2.1", now, null);
    assertThat(moved).isNotEqualTo(first);
    Path served = folder.resolve("server.pem");
    assertThat(KeyedCertificate.read(served, served).certificate().getSubjectAlternativeNames())
        .contains(List.of(7, "192.0.2.1"));
    assertThat(provide("192.0.2.1", now.plus(Duration.ofDays(500)), null)).isNotEqualTo(moved);
    assertThat(folder.resolve("ca.crt")).hasContent(authority);
    for (Path secret : List.of(served, folder.resolve("ca.key"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void servesGivenFilesAndRefusesAKeyThatIsNotTheirs() throws Exception {
    String issued = provide("localhost", Instant.now(), null);
    Path served = folder.resolve("server.pem");
    assertThat(provide("other", Instant.now(), new ServerSettings.Tls.Given(served, served, null)))
        .isEqualTo(issued);
    assertThatThrownBy(
            () ->
                provide(
                    "other",
                    Instant.now(),
                    new ServerSettings.Tls.Given(served, folder.resolve("ca.key"), null)))
        .hasMessageContaining("ca.key is not the RSA or EC key of");
    assertThatThrownBy(
            () ->
                provide(
                    "other",
                    Instant.now().plus(Duration.ofDays(900)),
                    new ServerSettings.Tls.Given(served, served, null)))
        .hasMessageContaining("server.pem expired at");
  }

  @Test
  void neverReplacesAnAuthorityWhoseKeyIsLost() throws Exception {
    provide("localhost", Instant.now(), null);
    Files.delete(folder.resolve("ca.key"));
    assertThatThrownBy(() -> provide("localhost", Instant.now(), null))
        .hasMessageEndingWith("ca.key: no such file or folder");
  }
}
