package dev.fleetgate.gateway.security.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.testing.Identity;
import dev.fleetgate.policies.model.source.SourceFile;
import io.vertx.core.net.KeyCertOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import javax.net.ssl.X509KeyManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProviderClientCertificateTest {
  @TempDir private Path folder;
  private Instant now = Instant.now();
  private final ProviderClientCertificate certificate = new ProviderClientCertificate(() -> now);

  private ServerSettings settings(String admission) {
    byte[] text = ("{version: 1, admission: " + admission + "}").getBytes(UTF_8);
    return ServerSettings.readDespiteErrors(
            folder.resolve("fleetgate.yaml"), new SourceFile("fleetgate.yaml", text))
        .orElseThrow();
  }

  private void writeAuthority(Identity authority) throws IOException {
    Files.writeString(folder.resolve("ca.crt"), authority.pem());
    Files.writeString(folder.resolve("ca.key"), authority.keyPem());
  }

  private X509Certificate offered(ServerSettings settings) throws Exception {
    KeyCertOptions options = certificate.current(settings).orElseThrow();
    return ((X509KeyManager) options.getKeyManagerFactory(null).getKeyManagers()[0])
        .getCertificateChain("")[0];
  }

  @Test
  void anIssuedCertificateIsRenewedAndFollowsItsAuthority() throws Exception {
    ServerSettings settings = settings("{ca: {certFile: ca.crt, keyFile: ca.key}}");
    writeAuthority(Identity.authority("first", "EC", Duration.ofDays(3000)));
    X509Certificate first = offered(settings);
    assertThat(offered(settings)).isEqualTo(first);

    now = now.plus(Duration.ofDays(300));
    assertThat(offered(settings).getNotAfter()).isAfter(first.getNotAfter());

    Identity next = Identity.authority("the next one", "EC", Duration.ofDays(3000));
    writeAuthority(next);
    assertThat(CertificateIssuer.issued(next.certificate(), offered(settings))).isTrue();
  }

  @Test
  void withoutTheKeyOfACaThereIsNone() throws Exception {
    assertThat(certificate.current(settings("{}"))).isEmpty();
    assertThat(certificate.current(settings("{tls: {certFile: tls.crt, keyFile: tls.key}}")))
        .isEmpty();
    assertThat(folder).isEmptyDirectory();
  }
}
